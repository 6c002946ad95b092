"""TensorFlow judges: batches are those of the generated parser, and tensors have its bytes."""

import random

import numpy as np
import pytest
import tensorflow as tf
from handmade import example, layout, write_export, write_ids
from pyspark.sql import functions as F
from test_agreement import random_table

import spark_tensor as st
from spark_tensor import functions as T


def described(value):
    """The structure, dtypes, shapes and values of a batch, from TensorFlow or from NumPy."""
    if isinstance(value, dict):
        return {name: described(inner) for name, inner in value.items()}
    if isinstance(value, tf.RaggedTensor | st.Ragged):
        return np.asarray(value.row_splits).tolist(), described(value.values)
    array = np.asarray(value)
    array = array.astype(np.float32) if array.dtype.name == "bfloat16" else array
    items = [item.encode() if isinstance(item, str) else item for item in array.ravel().tolist()]
    return array.dtype.name, array.shape, repr(items)


def assert_same_batches(df, path, options):
    st.write(df, path, "overwrite", **options)
    parser = {}
    as_written = options | {"default": "zero", "inheritLayout": True}
    exec(df.select(T.feature_spec(F.struct("*"), as_written)).first()[0], parser)  # noqa: S102
    theirs, export = parser["dataset"](str(path), 25), st.open(path)
    expected = list(map(described, theirs))
    for batch, wanted in zip(export.batches(25, default="zero"), expected, strict=True):
        assert batch.keys() == wanted.keys()
        for name, array in batch.items():
            assert described(array) == wanted[name], name
    dataset = export.to_tf(25, default="zero")
    assert list(map(described, dataset)) == expected
    assert int(dataset.cardinality()) == len(expected)
    for one, other in zip(
        *(tf.nest.flatten(d.element_spec) for d in (dataset, theirs)), strict=True
    ):
        assert (type(one), one.dtype) == (type(other), other.dtype)


@pytest.mark.parametrize(
    "options",
    [
        {"shape.grid": [2, 2]},
        {"recordType": "SequenceExample", "encoding.words": "sequence"},
        {"encoding.grid": "tensor", "dtype.grid": "bfloat16", "encoding.c0": "tensor"},
        {"recordType": "Batch", "rowsPerRecord": 10, "shape.grid": [2, 2], "dtype.grid": "float16"},
    ],
    ids=range(4),
)
def test_batches_are_those_of_the_generated_parser(spark, tmp_path, options):
    df = random_table(spark, random.Random(str(options)))
    assert_same_batches(df.drop("c7", "c8", "c9", "c10", "c11").coalesce(1), tmp_path, options)


def test_serialized_columns(spark, tmp_path):
    df = spark.range(0, 30, 1, 1).selectExpr(
        "IF(id = 3, NULL, to_tensor(array(id, 2), 'quint8')) AS shaped",
        "to_tensor(array(string(id))) AS unshaped",
        "IF(id = 4, NULL, to_ragged(array(array(id), array()))) AS ragged",
        "to_tensor(id) AS inherited",
        "concat(to_tensor(id), X'') AS opaque",
    )
    dtypes = {"shaped": "quint8", "unshaped": "string", "ragged": "int64"}
    options = {"encoding": "serialized", "dtype": dtypes, "shape.shaped": 2, "raggedRank.ragged": 1}
    assert_same_batches(df, tmp_path, options)


def test_to_tf_takes_the_arguments_of_batches(tmp_path):
    export = st.open(write_ids(tmp_path / "f", range(101), per_block=9))
    arguments = (10, True, 7, 3, (1, 2), 2, False, None, "id")
    pairs = zip(export.to_tf(*arguments), export.batches(*arguments), strict=True)
    assert [
        list(map(described, ours)) == list(map(described, theirs)) for ours, theirs in pairs
    ] == [True] * 4


def test_images_of_several_heights_are_ragged_in_every_batch(tmp_path):
    text = layout({"image": "binary"}, {"image": {"encoding": "serialized", "dtype": "uint8"}})
    images = [np.full((height, 2), height, np.uint8) for height in (1, 1, 2, 1)]
    write_export(tmp_path / "f", text, [example({"image": st.from_numpy(one)}) for one in images])
    rows = [row for batch in st.open(tmp_path).to_tf(2) for row in batch["image"].to_list()]
    assert rows == [image.tolist() for image in images]


DTYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()  # noqa: SIM905


@pytest.mark.parametrize("dtype", [*DTYPES, "O"])
def test_tensors_have_tensorflows_bytes(dtype):
    numbers = np.array([[0, 1, -2], [100, -128, 127]])
    whole = (
        np.array([[b"", b"a", b"\0" * 200]] * 2, object) if dtype == "O" else numbers.astype(dtype)
    )
    for array in (whole, whole.T, whole[:0], whole[1, 2:].reshape(())):
        serialized = tf.io.serialize_tensor(
            tf.constant(array, "string" if dtype == "O" else None)
        ).numpy()
        assert st.from_numpy(array) == serialized
        for spelling in (
            serialized,
            tf.make_tensor_proto(array, "string" if dtype == "O" else None).SerializeToString(),
        ):
            assert described(st.to_numpy(spelling)) == described(array)
    ragged = st.Ragged(whole, np.array([0, 0, 2]))
    variant = tf.raw_ops.RaggedTensorToVariant(
        rt_nested_splits=[ragged.row_splits], rt_dense_values=whole, batched_input=False
    )
    assert st.from_numpy(ragged) == tf.io.serialize_tensor(variant).numpy()
    assert described(st.to_numpy(st.from_numpy(ragged))) == described(ragged)


def test_lists_have_sparks_bytes(spark):
    one, two = "to_tensor(array(1))", "to_tensor(array(2, 3))"
    cases = {f"{one}, {one}": [[1], [1]], f"{one}, {two}": [[1], [2, 3]]}
    for elements, expected in cases.items():
        serialized = spark.sql(f"SELECT tensor_list(array({elements}))").first()[0]
        arrays = st.to_numpy(serialized)
        assert [array.tolist() for array in arrays] == expected
        assert st.from_numpy(arrays) == serialized


@pytest.mark.parametrize(
    "value",
    [
        np.array([None]),
        np.array(["2020"], "M8[Y]"),
        [np.zeros(1), np.zeros(1, int)],
        st.Ragged(np.zeros(2), np.array([0, 3])),
    ],
    ids=range(4),
)
def test_what_is_no_tensor_is_refused(value):
    with pytest.raises(st.TensorError):
        st.from_numpy(value)
