"""dataset() gives the right rows of whatever files it meets, or names the file and the column."""

import contextlib
import shutil

from exports import (
    RECORD_TYPES,
    ROOT,
    ParserTest,
    columns_of,
    feature_spec,
    load,
    new_folder,
    spark,
)


def rows(query):
    return spark.sql(f"SELECT {query}").coalesce(1)


def append(folder, frame, partition_by=(), **options):
    writer = frame.write.format("tfrecord").options(**options).mode("append")
    writer.partitionBy(*partition_by).save(str(folder))
    return folder


def parser(frame, **options):
    return load(feature_spec(frame, options))


def read(module, path, **arguments):
    return columns_of(list(module.dataset(path, 7, **arguments)))


class Layouts(ParserTest):
    def test_a_column_that_lies_otherwise_is_refused(self):
        grid = "array(array(1, 2), array(3, 4)) AS m"
        for written, options, wanted, wanted_options in [
            (grid, {"shape.m": "2,2"}, grid, {}),
            (grid, {"shape.m": "2,2"}, grid, {"shape.m": "1,4"}),
            (grid, {"encoding.m": "ragged"}, grid, {}),
            (grid, {"recordType": "SequenceExample"}, grid, {}),
            (grid, {"recordType": "Batch"}, grid, {}),
            (
                grid,
                {"encoding": "tensor"},
                grid,
                {"encoding": "tensor", "shape.m": "4,1"},
            ),
            (grid, {}, "array(array(array(1))) AS m", {}),
            ("1 AS m", {"embedSchema": "false"}, "1 AS m", {"recordType": "Batch"}),
            ("1 AS m", {}, "1F AS m", {}),
            ("1 AS M", {}, "1 AS m", {}),
            ("X'00' AS m", {"encoding": "tensor"}, "X'00' AS m", {}),
            ("DATE'2020-01-01' AS m", {}, "TIMESTAMP'2020-01-01' AS m", {}),
            ("named_struct('x', 1) AS m", {}, "1 AS m", {}),
            (
                "array(struct(1 AS x)) AS m",
                {},
                "array(struct(1 AS x, 2 AS y)) AS m",
                {},
            ),
        ]:
            with self.subTest(written, options=options, wanted=wanted_options):
                folder = append(new_folder(), rows(written), **options)
                module = parser(rows(wanted), default="zero", **wanted_options)
                with self.assertRaisesRegex(ValueError, r"part-\S+, column `m"):
                    read(module, folder)

    def test_a_shape_that_only_the_parser_has_makes_a_flat_array_dense(self):
        frame = rows("array(1, 2) AS m")
        module = parser(frame, **{"shape.m": 2})
        self.assertEqual(read(module, append(new_folder(), frame)), {"m": [[1, 2]]})

    def test_a_column_that_an_append_added_is_null_before(self):
        wider = rows(
            "2 AS id, 5F AS f, 'x' AS s, array(array(1)) AS r, array(1, 2) AS p"
        )
        for record_type in RECORD_TYPES:
            with self.subTest(record_type):
                options = {"recordType": record_type, "shape.p": 2}
                folder = append(
                    new_folder() / "a", rows("1 AS id"), recordType=record_type
                ).parent
                append(folder / "b", wider, compression="gzip", **options)
                module = parser(wider, default="zero", **options, **{"default.f": -1})
                self.assertEqual(
                    read(module, folder),
                    {
                        "id": [1, 2],
                        "f": [-1, 5],
                        "s": [b"", b"x"],
                        "r": [[], [[1]]],
                        "p": [[0, 0], [1, 2]],
                    },
                )
                with self.assertRaisesRegex(ValueError, "a/part-.*`f`.*default"):
                    read(parser(wider, **options), folder)

    def test_partition_columns_come_from_the_path(self):
        frame = rows(
            "id, nullif(id, 0) AS n, DATE'1970-01-03' AS dt, 'a/b é%' AS s, true AS b, 0.5F AS f,"
            " TIMESTAMP_NTZ'1970-01-01 00:00:01.5' AS t FROM range(2)"
        )
        expected = {
            "id": [1, 0],
            "n": [1, -1],
            "dt": [2, 2],
            "s": ["a/b é%".encode()] * 2,
            "b": [1, 1],
            "f": [0.5, 0.5],
            "t": [1_500_000] * 2,
        }
        layouts = [{"recordType": t} for t in RECORD_TYPES]
        for options in [*layouts, {"encoding": "tensor"}, {"embedSchema": "false"}]:
            with self.subTest(options):
                folder = append(new_folder(), frame, frame.columns[1:], **options)
                module = parser(frame, **options, **{"default.n": -1})
                self.assertEqual(read(module, folder), expected)


class Paths(ParserTest):
    def test_a_name_is_not_a_pattern(self):
        root, module = new_folder(), parser(rows("1 AS id"))
        for number, name in enumerate(["run2", "run[1]", "_out"]):
            written = append(new_folder(), rows(f"{number} AS id"))
            shutil.copytree(written, root / name)
        self.assertEqual(read(module, root), {"id": [0, 1]})
        self.assertEqual(
            read(module, [root / "_out", f"file:{root}/run2"]), {"id": [2, 0]}
        )
        with contextlib.chdir(root):
            for name, ids in [
                ("run[1]", [1]),
                (".", [0, 1]),
                ("_out", [2]),
                ("r*", [0, 1]),
            ]:
                self.assertEqual(read(module, name), {"id": ids})

    def test_joined_files_are_checked_and_read_whole(self):
        module = parser(rows("1 AS id"))
        for compression in ["none", "gzip", "zlib"]:
            parts = [
                next(
                    append(new_folder(), rows(query), compression=compression).glob(
                        "part-*"
                    )
                ).read_bytes()
                for query in ["1 AS id", "2 AS id", "'x' AS id"]
            ]
            file = new_folder()
            file.write_bytes(b"".join(parts[:2]))
            self.assertEqual(read(module, file), {"id": [1, 2]})
            for content, problem in [(b"".join(parts), "`id`"), (parts[0][:-3], "cut")]:
                file.write_bytes(content)
                with self.assertRaisesRegex(ValueError, f"{file.name}.*{problem}"):
                    read(module, file)

    def test_the_gzip_of_format_1_is_read_whole(self):
        released = ROOT / "connector/src/test/resources/released/0.1.0"
        file = new_folder()
        file.parent.mkdir(exist_ok=True)
        file.write_bytes((released / "example-gzip.tfrecord.gz").read_bytes() * 2)
        self.assertEqual(read(parser(rows("1 AS id")), file), {"id": [0, 1, 2] * 2})

    def test_a_stream_has_only_the_files_in_its_log(self):
        source, sink = append(new_folder(), rows("1 AS id")), new_folder()
        stream = spark.readStream.format("tfrecord").schema("id INT").load(str(source))
        writer = stream.writeStream.format("tfrecord").trigger(availableNow=True)
        writer.option("checkpointLocation", str(new_folder())).start(
            str(sink)
        ).awaitTermination()
        shutil.copy(next(source.glob("part-*")), sink)
        self.assertEqual(read(parser(rows("1 AS id")), sink), {"id": [1]})


class Workers(ParserTest):
    def test_shuffling_mixes_files_and_shards_give_each_row_once(self):
        frame = spark.range(0, 1700, numPartitions=5)
        for options in [{}, {"recordType": "Batch", "rowsPerRecord": 10}]:
            folder = append(new_folder(), frame, **options)
            module = parser(frame, **options)
            for shuffle in [True, 20]:
                ids = read(module, folder, shuffle=shuffle, seed=1)["id"]
                self.assertEqual(sorted(ids), list(range(1700)))
                self.assertGreater(len({n // 340 for n in ids[:100]}), 2)
                self.assertEqual(
                    ids, read(module, folder, shuffle=shuffle, seed=1)["id"]
                )
                self.assertNotEqual(
                    ids, read(module, folder, shuffle=shuffle, seed=2)["id"]
                )
            for count in [4, 7]:
                shards = [
                    read(module, folder, shuffle=500, shard=(w, count))["id"]
                    for w in range(count)
                ]
                self.assertEqual(
                    sorted(n for ids in shards for n in ids), list(range(1700))
                )
        with self.assertRaisesRegex(ValueError, "shard"):
            read(module, folder, shard=(4, 4))
