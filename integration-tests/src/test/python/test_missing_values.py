"""A missing array is an empty row. Any other null fails the parse, or takes its default."""

import math

import tensorflow as tf
from exports import (
    RECORD_TYPES,
    ParserTest,
    columns_of,
    export,
    feature_spec,
    load,
    table,
)

LAYOUTS = [{"recordType": t} for t in RECORD_TYPES] + [{"encoding": "tensor"}]


class MissingValues(ParserTest):
    def test_a_missing_array_is_an_empty_row(self):
        frame = table(
            flat=("ARRAY<INT>", [None, None, None, [1]]),
            nested=("ARRAY<ARRAY<INT>>", [None, None, [[2]], None]),
            outer=("STRUCT<a: ARRAY<INT>>", [None, {"a": [3]}, {"a": None}, None]),
        )
        expected = {
            "flat": [[], [], [], [1]],
            "nested": [[], [], [[2]], []],
            "outer": {"a": [[], [3], [], []]},
        }
        steps = {"recordType": "SequenceExample", "encoding": "sequence"}
        for options in [*LAYOUTS, {"encoding": "ragged"}, steps]:
            with self.subTest(options):
                self.assert_parses(export(frame, options), expected)

    def test_defaults_fill_nulls_and_nothing_else_does(self):
        frame = table(
            label=("BIGINT", [None, 1, 2, 3]),
            flag=("BOOLEAN", [False, None, False, False]),
            word=("STRING", ["a", "", None, "b"]),
            pair=("ARRAY<FLOAT>", [[1, 2], [3, 4], [5, 6], None]),
            user=("STRUCT<age: INT, n: INT>", [None, {"age": 7}, {"n": 8}, {}]),
        )
        defaults = {
            "default.LABEL": "-1",
            "default.flag": "true",
            "default.word": '"é\\\n',
            "default.pair": "-inf",
            "default.user": "5",
            "default.user/n": "6",
        }
        given = {
            "label": [-1, 1, 2, 3],
            "flag": [False, True, False, False],
            "word": [b"a", b"", '"é\\\n'.encode(), b"b"],
            "pair": [[1, 2], [3, 4], [5, 6], [-math.inf] * 2],
            "user": {"age": [5, 7, 5, 5], "n": [6, 6, 8, 6]},
        }
        zeros = {
            "label": [0, 1, 2, 3],
            "flag": [False] * 4,
            "word": [b"a", b"", b"", b"b"],
            "pair": [[1, 2], [3, 4], [5, 6], [0, 0]],
            "user": {"age": [0, 7, 0, 0], "n": [0, 0, 8, 0]},
        }
        for layout in LAYOUTS:
            options = layout | {"shape.pair": 2}
            with self.subTest(layout):
                written = export(frame, options | defaults)
                self.assert_parses(written, given)

                zero = load(feature_spec(frame, options | {"default": "zero"}))
                self.assertEqual(
                    columns_of([zero.parse_batch(written.records())]), zeros
                )

            for name in ["label", "pair", "user"]:
                with self.subTest(layout, without=name):
                    others = {
                        k: v
                        for k, v in defaults.items()
                        if k.lower() != f"default.{name}"
                    }
                    strict = load(feature_spec(frame, options | others))
                    with self.assertRaisesRegex(
                        tf.errors.InvalidArgumentError,
                        f"(?s)(?=.*option.default).*{name}",
                    ):
                        list(strict.dataset(written.folder, 2))

    def test_a_null_serialized_tensor_fails(self):
        frame = table(x=("INT", [1, None])).selectExpr("to_tensor(x) AS label")
        options = {"encoding": "serialized", "dtype.label": "int32"}
        for record_type in ["Example", "Batch"]:
            with self.subTest(record_type):
                written = export(frame, options | {"recordType": record_type})
                with self.assertRaisesRegex(tf.errors.InvalidArgumentError, "label"):
                    written.parser.parse_batch(written.records())
