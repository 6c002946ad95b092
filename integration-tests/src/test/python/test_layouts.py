"""Every form and encoding, in every record type that has it, gives the values written."""

import tensorflow as tf
from exports import (
    RECORD_TYPES,
    ParserTest,
    columns_of,
    export,
    feature_spec,
    load,
    spark,
    table,
)
from pyspark.ml.linalg import Matrices, Vectors

NUMBERS = [1, 0, 127, 3]
PAIRS = [[1, 2], [3, 4], [5, 6], [7, 8]]
FLAT = [[1, 2, 3], [], [4], [5, 6]]
NESTED = [[[1, 2, 3], [], [4, 5]], [], [[]], [[6]]]
DEEP = [[[[1], []], [[2, 3]]], [[]], [], [[[4]]]]
RECTANGLES = [[[1, 2], [3, 4]], [[5, 6, 7]], [], []]


class Layouts(ParserTest):
    def test_scalars(self):
        frame = table(
            flag=("BOOLEAN", [True, False]),
            tiny=("TINYINT", [-128, 127]),
            big=("BIGINT", [-(2**63), 2**63 - 1]),
            real=("DOUBLE", [0.1, -2.5]),
            price=("DECIMAL(10,2)", [12.25, -0.5]),
            whole=("DECIMAL(10,0)", [7, -8]),
            text=("STRING", ["é", ""]),
            raw=("BINARY", ["/wA=", ""]),
            day=("DATE", ["1970-01-03", "1969-12-31"]),
            time=("TIMESTAMP", ["1970-01-01T00:00:01Z", "1970-01-01T00:00:00Z"]),
        ).selectExpr("*", "NULL AS nothing")
        for record_type in RECORD_TYPES:
            with self.subTest(record_type):
                exact = record_type == "Batch"
                written = export(frame, {"recordType": record_type})
                expected = {
                    "flag": [True, False],
                    "tiny": [-128, 127],
                    "big": [-(2**63), 2**63 - 1],
                    "real": [0.1 if exact else 0.10000000149011612, -2.5],
                    "price": [12.25, -0.5],
                    "whole": [7, -8],
                    "text": ["é".encode(), b""],
                    "raw": [b"\xff\x00", b""],
                    "day": [2, -1],
                    "time": [1_000_000, 0],
                }
                self.assert_parses(written, expected)
                self.assert_specs(
                    written,
                    {
                        "flag": (tf.bool if exact else tf.int64, [None]),
                        "real": (tf.float64 if exact else tf.float32, [None]),
                    },
                )

    def test_arrays_structs_and_maps(self):
        frame = table(
            flat=("ARRAY<BIGINT>", FLAT),
            nested=("ARRAY<ARRAY<FLOAT>>", NESTED),
            deep=("ARRAY<ARRAY<ARRAY<INT>>>", DEEP),
            user=("STRUCT<s: STRUCT<n: INT>>", [{"s": {"n": n}} for n in NUMBERS]),
            items=("ARRAY<STRUCT<n: INT>>", [[{"n": n} for n in row] for row in FLAT]),
            tags=("MAP<STRING, ARRAY<INT>>", [{"a": [1], "b": []}, {}, {}, {"c": [2]}]),
        )
        expected = {
            "flat": FLAT,
            "nested": NESTED,
            "deep": DEEP,
            "user": {"s": {"n": NUMBERS}},
            "items": {"n": FLAT},
            "tags": {
                "key": [[b"a", b"b"], [], [], [b"c"]],
                "value": [[[1], []], [], [], [[2]]],
            },
        }
        for record_type in RECORD_TYPES:
            with self.subTest(record_type):
                written = export(frame, {"recordType": record_type})
                self.assert_parses(written, expected)
                self.assert_specs(written, {"nested": (tf.float32, [None] * 3)})

    def test_declared_shapes(self):
        frame = table(
            one=("BIGINT", [1, 2]),
            image=("ARRAY<FLOAT>", [[1, 2, 3, 4], [5, 6, 7, 8]]),
            grid=("ARRAY<ARRAY<BIGINT>>", [[[1], [2]], [[3], [4]]]),
            words=("ARRAY<STRING>", [["a"], ["b", "c", "d"]]),
        )
        shapes = {
            "shape.one": "1",
            "shape.image": "2,2",
            "shape.grid": "2",
            "shape.words": "2",
            "pad.words": "-",
            "truncate.words": "true",
        }
        expected = {
            "one": [[1], [2]],
            "image": [[[1, 2], [3, 4]], [[5, 6], [7, 8]]],
            "grid": [[1, 2], [3, 4]],
            "words": [[b"a", b"-"], [b"b", b"c"]],
        }
        for options in [{"recordType": t} for t in RECORD_TYPES] + [
            {"encoding": "tensor"}
        ]:
            with self.subTest(options):
                written = export(frame, shapes | options)
                self.assert_parses(written, expected)
                self.assert_specs(written, {"image": (tf.float32, [None, 2, 2])})

    def test_feature_lists_with_no_context(self):
        frame = table(steps=("ARRAY<BIGINT>", FLAT))
        written = export(
            frame, {"recordType": "SequenceExample", "encoding": "sequence"}
        )
        self.assert_parses(written, {"steps": FLAT})
        self.assertEqual(written.parser.FEATURE_SPEC, {})
        self.assertEqual(list(written.parser.SEQUENCE_SPEC), ["steps"])

    def test_tensor_and_ragged_encodings(self):
        frame = table(
            scalar=("DOUBLE", [0.1, 0.2, 0.3, 0.4]),
            flat=("ARRAY<INT>", FLAT),
            varying=("ARRAY<ARRAY<INT>>", RECTANGLES),
            deep=("ARRAY<ARRAY<ARRAY<INT>>>", DEEP),
            uniform=("ARRAY<ARRAY<ARRAY<INT>>>", [[r] for r in RECTANGLES]),
            words=("ARRAY<ARRAY<STRING>>", [[["a"], []], [], [["b", ""]], []]),
            z=(
                "STRUCT<real: FLOAT, imag: FLOAT>",
                [{"real": n, "imag": 1} for n in NUMBERS],
            ),
        )
        expected = {
            "scalar": [0.1, 0.2, 0.3, 0.4],
            "flat": FLAT,
            "varying": RECTANGLES,
            "deep": DEEP,
            "uniform": [[r] for r in RECTANGLES],
            "words": [[[b"a"], []], [], [[b"b", b""]], []],
            "z": [complex(n, 1) for n in NUMBERS],
        }
        ragged = {f"encoding.{name}": "ragged" for name in ["deep", "uniform", "words"]}
        written = export(
            frame, {"encoding": "tensor", "raggedRank.uniform": 1} | ragged
        )
        self.assert_parses(written, expected)
        self.assert_specs(written, {"uniform": (tf.int32, [None] * 4)})

    def test_uniform_dimensions_may_differ_between_batch_records(self):
        rows = [[[1, 2]], [], [[3, 4], [5, 6]], [], [], [], [[7]]]
        frame = table(x=("ARRAY<ARRAY<INT>>", rows))
        written = export(frame, {"recordType": "Batch", "raggedRank.x": 1})
        self.assert_parses(written, {"x": rows})

    def test_every_numeric_dtype(self):
        integers = [f"{u}int{bits}" for u in ["", "u"] for bits in [8, 16, 32, 64]]
        reals = ["float16", "bfloat16", "float32", "float64", "complex64", "complex128"]
        dtypes = [*integers, *reals, "qint8", "quint8", "qint16", "quint16", "qint32"]
        columns = {d: ("ARRAY<INT>", [*PAIRS[:3], None]) for d in dtypes}
        options = {"encoding": "tensor"}
        expected = {d: [*PAIRS[:3], [9, 9]] for d in dtypes}
        for d in dtypes:
            options |= {f"dtype.{d}": d, f"shape.{d}": 2, f"default.{d}": 9}
        for d in ["bfloat16", "uint64", "quint16"]:
            columns[f"ragged_{d}"] = ("ARRAY<ARRAY<INT>>", NESTED)
            options |= {f"encoding.ragged_{d}": "ragged", f"dtype.ragged_{d}": d}
            expected[f"ragged_{d}"] = NESTED
        specs = {d: (tf.as_dtype(d.removeprefix("q")), [None, 2]) for d in dtypes}
        for record_type in ["Example", "Batch"]:
            with self.subTest(record_type):
                written = export(
                    table(**columns), options | {"recordType": record_type}
                )
                self.assert_parses(written, expected)
                self.assert_specs(written, specs)

    def test_tensors_that_the_parser_was_not_made_for_fail(self):
        frame = table(x=("ARRAY<INT>", PAIRS))
        options = {"encoding": "tensor", "shape.x": 2}
        parser = export(frame, options).parser
        for other in [{"dtype.x": "float32"}, {"shape.x": 1, "truncate.x": "true"}]:
            with self.subTest(other), self.assertRaises(tf.errors.InvalidArgumentError):
                parser.parse_batch(export(frame, options | other).records())

    def test_serialized_tensors(self):
        frame = table(
            pair=("ARRAY<INT>", PAIRS),
            some=("ARRAY<INT>", [None, *PAIRS[1:]]),
            nested=("ARRAY<ARRAY<INT>>", [*NESTED[:3], None]),
        ).selectExpr(
            "to_tensor(some, 'float16', 'fields') AS shaped",
            "to_tensor(pair) AS unshaped",
            "to_ragged(nested) AS ragged",
            "to_tensor(7) AS opaque",
        )
        options = {
            "encoding": "serialized",
            "dtype.shaped": "float16",
            "shape.shaped": "2",
            "default.shaped": "0.5",
            "dtype.unshaped": "int32",
            "dtype.ragged": "int32",
            "raggedRank.ragged": "1",
        }
        expected = {
            "shaped": [[0.5, 0.5], *PAIRS[1:]],
            "unshaped": PAIRS,
            "ragged": [*NESTED[:3], []],
            "opaque": [tf.io.serialize_tensor(7).numpy()] * 4,
        }
        for record_type in RECORD_TYPES:
            with self.subTest(record_type):
                written = export(frame, options | {"recordType": record_type})
                self.assert_parses(written, expected)
                self.assert_specs(written, {"shaped": (tf.float16, [None, 2])})

    def test_ml_vectors_and_matrices(self):
        vectors = [Vectors.sparse(3, {1: 2.5}), Vectors.sparse(3, {})]
        matrix = Matrices.dense(2, 2, [1, 3, 2, 4])
        rows = [(vector, vector, matrix) for vector in vectors]
        frame = spark.createDataFrame(rows, ["dense", "sparse", "matrix"]).coalesce(1)
        options = {"shape.dense": 3, "encoding.sparse": "sparse"}
        expected = {
            "dense": [[0, 2.5, 0], [0, 0, 0]],
            "sparse": {"indices": [[1], []], "values": [[2.5], []], "size": [3, 3]},
            "matrix": [[[1, 2], [3, 4]]] * 2,
        }
        for record_type in ["Example", "Batch"]:
            with self.subTest(record_type):
                written = export(frame, options | {"recordType": record_type})
                self.assert_parses(written, expected)

    def test_to_example_makes_records_for_the_same_parser(self):
        frame = table(n=("BIGINT", NUMBERS), nested=("ARRAY<ARRAY<BIGINT>>", NESTED))
        records = frame.selectExpr("to_example(struct(*)) AS record")
        parser = load(feature_spec(frame, {}))
        parsed = parser.parse_batch([bytes(row.record) for row in records.collect()])
        self.assertEqual(columns_of([parsed]), {"n": NUMBERS, "nested": NESTED})

        back = records.selectExpr("from_example(record, 'n BIGINT').n")
        self.assertEqual([row[0] for row in back.collect()], NUMBERS)

    def test_byte_array(self):
        frame = table(payload=("BINARY", ["AAE=", "", "/w=="]))
        written = export(frame, {"recordType": "ByteArray"})
        self.assert_parses(written, {"payload": [b"\x00\x01", b"", b"\xff"]})

    def test_column_names_stay_text(self):
        names = [
            'quo"te\'s"""',
            "back\\slash\\",
            "line\nbreak\r\t",
            '"]}; raise SystemExit #',
            "naïve 名前 🙂\u2028",
            "with space:0",
            "^_files/%s {0}",
            "a.b`c",
            "\x00",
        ]
        kinds = [("BIGINT", NUMBERS), ("ARRAY<ARRAY<BIGINT>>", NESTED)]
        for record_type, (ddl, values) in [(t, k) for t in RECORD_TYPES for k in kinds]:
            with self.subTest(record_type, type=ddl):
                frame = table(**{f"c{i}": (ddl, values) for i in range(len(names))})
                options = {"recordType": record_type}
                if ddl == "BIGINT":
                    options |= {f"default.{name}": 5 for name in names[::2]}
                written = export(frame.toDF(*names), options)
                self.assert_parses(written, dict.fromkeys(names, values))
