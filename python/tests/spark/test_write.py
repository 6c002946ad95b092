"""`st.write` takes Python's values, and refuses in one short exception."""

import re
from pathlib import Path

import pytest
from pyspark.sql import DataFrameWriter

import spark_tensor as st
from spark_tensor._spark.write import _check_spelling


def rows(spark, path):
    return sorted(map(tuple, spark.read.format("tfrecord").load(str(path)).collect()))


def test_options_modes_and_partitions(spark, tmp_path):
    df = spark.sql("SELECT array(id) AS xs, id AS part FROM range(2)")
    for mode in ("overwrite", "append"):
        st.write(df, tmp_path, mode, "part", compression="gzip", shape={"xs": [2]}, pad={"xs": -1})
    assert rows(spark, tmp_path) == [([0, -1], 0)] * 2 + [([1, -1], 1)] * 2
    assert len(list(tmp_path.glob("part=?/*.tfrecord.gz"))) == 4


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, {"inheritLayout": "true"}), ({"INHERITLAYOUT": False}, {"INHERITLAYOUT": "false"})],
)
def test_layouts_are_inherited_unless_the_user_says(spark, monkeypatch, options, expected):
    given = {}
    monkeypatch.setattr(DataFrameWriter, "options", lambda self, **o: given.update(o) or self)
    monkeypatch.setattr(DataFrameWriter, "save", lambda self, path: None)
    st.write(spark.range(1), "unused", **options)
    assert given == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recordType": "Exemple"}, "recordType"),
        ({"shape": {"nothing": 4}}, "nothing"),
        ({"compresion": "gzip"}, r"Did you mean compression\?"),
        ({"record_type": "Batch"}, r"Did you mean recordType\?"),
        ({"partition_by": ["nothing"]}, "nothing"),
        ({"mode": "error"}, "already exists"),
        ({"mode": "overwite"}, "overwite"),
    ],
)
def test_a_refusal_deletes_nothing(spark, tmp_path, options, message):
    st.write(spark.range(2), tmp_path, "overwrite")
    with pytest.raises(st.TensorError, match=message) as refusal:
        st.write(spark.range(9), tmp_path, **{"mode": "overwrite", **options})
    assert "\tat " not in str(refusal.value)
    assert refusal.value.__cause__ is None
    assert rows(spark, tmp_path) == [(0,), (1,)]


def test_a_row_that_a_task_refuses(spark, tmp_path):
    df = spark.sql("SELECT array(id, NULL) AS holes FROM range(2)")
    with pytest.raises(st.TensorError, match="holes.*nullElements") as refusal:
        st.write(df, tmp_path / "out")
    assert "\n" not in str(refusal.value)


def test_no_documented_option_passes_for_a_misspelling():
    page = (Path(__file__).parents[3] / "docs" / "data-source.md").read_text("utf-8")
    tables = page.partition("## Options")[2].partition("| encoding |")[0]
    names = re.findall(r"^\| `([^`]+)`", tables, re.MULTILINE)
    assert len(names) > 15
    for name in names:
        _check_spelling(name)
