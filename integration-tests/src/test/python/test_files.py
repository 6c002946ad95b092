"""dataset() finds the files, decompresses them and batches their rows."""

import subprocess

import tensorflow as tf
from exports import ROOT, ParserTest, columns_of, export, load, new_folder, spark


def ids_in(batches):
    return columns_of(list(batches))["id"]


class Files(ParserTest):
    def test_batches_have_the_size_asked_for_across_records_and_files(self):
        frame = spark.range(0, 23, numPartitions=2).selectExpr(
            "id", "sequence(0, id) AS s"
        )
        expected = {"id": list(range(23)), "s": [list(range(n + 1)) for n in range(23)]}
        for record_type, compression in [
            ("Example", "gzip"),
            ("SequenceExample", "zlib"),
            ("Batch", "gzip"),
            ("Batch", "zlib"),
        ]:
            with self.subTest(record_type, compression=compression):
                written = export(
                    frame, {"recordType": record_type, "compression": compression}
                )
                batches = list(written.dataset(5))
                self.assertEqual([len(b["id"]) for b in batches], [5, 5, 5, 5, 3])
                self.assertEqual(columns_of(batches), expected)

    def test_gzip_of_many_blocks_is_ordinary_gzip(self):
        frame = spark.range(0, 3000, numPartitions=1).selectExpr(
            "id", "repeat('x', 4000) AS x"
        )
        written = export(frame, {"compression": "gzip"})
        [file] = written.folder.glob("part-*")
        subprocess.run(["gzip", "-t", file], check=True)
        self.assertEqual(ids_in(written.dataset(500)), list(range(3000)))

    def test_folders_globs_partitions_and_shuffling(self):
        frame = spark.range(0, 100, numPartitions=1).selectExpr(
            "id", "id DIV 50 AS _half"
        )
        written = export(frame, {"partitionBy": "_half", "compression": "gzip"})
        dataset, ids = written.parser.dataset, list(range(100))
        self.assertEqual(columns_of(list(written.dataset())), {"id": ids})
        self.assertEqual(ids_in(dataset(f"{written.folder}/", 9)), ids)
        self.assertEqual(ids_in(dataset(f"{written.folder}/_half=1/*", 9)), ids[50:])

        shuffled = ids_in(dataset(written.folder, 9, shuffle=100))
        self.assertNotEqual(shuffled, ids)
        self.assertEqual(sorted(shuffled), ids)
        with self.assertRaisesRegex(FileNotFoundError, "No data file matches"):
            dataset(new_folder(), 9)

    def test_the_spec_alone_works_with_tensorflows_parser(self):
        written = export(spark.range(0, 2, numPartitions=1), {})
        parsed = tf.io.parse_example(written.records(), written.parser.FEATURE_SPEC)
        self.assertEqual(ids_in([parsed]), [0, 1])

    def test_the_spec_command_needs_only_the_folder(self):
        frame = spark.range(0, 4, numPartitions=1).selectExpr(
            "nullif(id, 2) AS id", "id % 2 AS p"
        )
        options = {"recordType": "Batch", "compression": "zlib", "partitionBy": "p"}
        folder = export(frame, options).folder
        command = [ROOT / "examples/run", "spec", folder, "--option", "default.id=-1"]
        parser = load(subprocess.check_output(command, text=True))
        self.assertEqual(ids_in(parser.dataset(folder, 3)), [0, -1, 1, 3])
