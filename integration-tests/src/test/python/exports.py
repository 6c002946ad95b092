"""Writes DataFrames with PySpark, and reads them back with their generated parsers."""

import itertools
import json
import os
import unittest
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import tensorflow as tf
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

ROOT = Path(__file__).resolve().parents[4]
SCRATCH = Path(os.environ["CI_SCRATCH"]) / "python"
RECORD_TYPES = ["Example", "SequenceExample", "Batch"]

spark = SparkSession.builder.getOrCreate()
_numbers = itertools.count()


def new_folder():
    return SCRATCH / f"export-{next(_numbers)}"


def table(**columns):
    """A DataFrame of one partition. Each column is given as its type and its values."""
    types = ", ".join(f"{name}: {ddl}" for name, (ddl, _) in columns.items())
    rows = zip(*(values for _, values in columns.values()), strict=True)
    text = json.dumps([dict(zip(columns, row, strict=True)) for row in rows])
    parsed = F.from_json(F.lit(text), f"ARRAY<STRUCT<{types}>>", {"mode": "FAILFAST"})
    return spark.range(1, numPartitions=1).select(F.inline(parsed))


def feature_spec(frame, options):
    entries = [F.lit(str(text)) for option in options.items() for text in option]
    call = F.call_function("feature_spec", F.struct("*"), F.create_map(*entries))
    return frame.select(call).first()[0]


def load(source):
    module = ModuleType("generated")
    exec(source, vars(module))  # noqa: S102
    return module


def _plain(tensor):
    if isinstance(tensor, tf.RaggedTensor):
        return tensor.to_list()
    return tensor[tf.newaxis].numpy().tolist()[0]


def columns_of(parts, rows_of=_plain):
    """Parsed batches, joined into one list of Python values for each column."""
    if isinstance(parts[0], dict):
        return {
            name: columns_of([part[name] for part in parts], rows_of)
            for name in parts[0]
        }
    return [row for part in parts for row in rows_of(part)]


@dataclass
class Export:
    folder: Path
    parser: ModuleType
    options: dict

    def files(self):
        return sorted(str(file) for file in self.folder.rglob("part-*"))

    def records(self):
        compression = self.options.get("compression", "").upper()
        return list(tf.data.TFRecordDataset(self.files(), compression))

    def dataset(self, batch_size=2):
        return self.parser.dataset(self.folder, batch_size)


def export(frame, options):
    """Gives the writer and feature_spec the same options. A Batch record has 3 rows."""
    options = {"rowsPerRecord": 3} | options
    folder = new_folder()
    writer = frame.write.format("tfrecord").options(**options)
    if "partitionBy" in options:
        writer = writer.partitionBy(options["partitionBy"].split(","))
    writer.save(str(folder))
    return Export(folder, load(feature_spec(frame, options)), options)


class ParserTest(unittest.TestCase):
    maxDiff = None

    def assert_parses(self, written, expected):
        """Checks dataset, parse_batch and parse; the last inside tf.data, too."""
        parser, records = written.parser, written.records()
        self.assertEqual(columns_of(list(written.dataset())), expected)
        self.assertEqual(columns_of([parser.parse_batch(records)]), expected)

        parsed = tf.data.Dataset.from_tensor_slices(records).map(parser.parse)
        many = written.options.get("recordType") == "Batch"
        rows_of = _plain if many else lambda row: [_plain(row)]
        self.assertEqual(columns_of(list(parsed), rows_of), expected)

    def assert_specs(self, written, expected):
        """Checks the dtypes and static shapes of the batches."""
        found = written.dataset().element_spec
        described = {name: (found[name].dtype, found[name].shape) for name in expected}
        self.assertEqual(described, expected)
