"""Makes columns of parsed features."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

_NO_NULLS = tf.make_tensor_proto(True).SerializeToString()

_NULL_ADVICE = (
    "(for a NULL, give feature_spec the option default=zero, or default.<column>)"
)

# For a SequenceExample, an error quotes nothing of ours but the name of the op.
_NULL_SCOPE = "for_a_NULL_give_feature_spec_the_option_default"


def _filled(value: object, dtype: tf.DType, shape: list[int]) -> Any:
    """A serialized tensor that holds `value` everywhere."""
    proto = tf.make_tensor_proto(value, dtype.name.removeprefix("q"), shape)
    if dtype != tf.string:
        proto.tensor_content = tf.make_ndarray(proto).tobytes()
    proto.dtype = dtype.as_datatype_enum
    return proto.SerializeToString()


def _as_stored(tensor: tf.Tensor) -> tf.Tensor:
    """Quantized values as the integers that store them, which TensorFlow can batch."""
    if tensor.dtype.is_quantized:
        return tf.bitcast(tensor, tensor.dtype.name.removeprefix("q"))
    return tensor


def _dense(
    serialized: tf.Tensor, dtype: tf.DType, shape: list[int] | None
) -> tf.Tensor:
    """Decodes one dense tensor."""
    return tf.ensure_shape(_as_stored(tf.io.parse_tensor(serialized, dtype)), shape)


def _all_ragged(values: tf.Tensor, rank: int) -> Any:
    """Makes inner dimensions ragged, since their sizes differ from record to record."""
    values = tf.ensure_shape(values, [None] * rank)
    if rank == 1:
        return values
    return tf.RaggedTensor.from_tensor(values, ragged_rank=rank - 1)


def _ragged(
    serialized: tf.Tensor, dtype: tf.DType, ragged_rank: int, rank: int | None = None
) -> tf.RaggedTensor:
    """Decodes one ragged tensor."""
    splits, values = tf.raw_ops.RaggedTensorFromVariant(
        encoded_ragged=tf.ensure_shape(tf.io.parse_tensor(serialized, tf.variant), []),
        input_ragged_rank=ragged_rank,
        output_ragged_rank=ragged_rank,
        Tvalues=dtype,
    )
    values = _as_stored(values)
    if rank is not None:
        values = _all_ragged(values, rank - ragged_rank)
    return tf.RaggedTensor.from_nested_row_splits(values, splits, validate=False)


def _stack_ragged(decode: Callable[[tf.Tensor], Any], serialized: tf.Tensor) -> Any:
    """Decodes each element of a vector, and stacks the results as rows of any length."""
    function = tf.function(decode, autograph=False)
    traced = function.get_concrete_function(tf.TensorSpec([], tf.string))
    signature = tf.nest.map_structure(
        lambda t: tf.RaggedTensorSpec(t.shape, t.dtype, getattr(t, "ragged_rank", 0)),
        traced.structured_outputs,
    )
    return tf.map_fn(traced, serialized, fn_output_signature=signature)


def _stack_present(
    decode: Callable[[tf.Tensor], Any], serialized: tf.Tensor
) -> tf.RaggedTensor:
    """Stacks rows of any length. A missing tensor is an empty row."""
    present = tf.not_equal(serialized, b"")
    rows = _stack_ragged(decode, tf.boolean_mask(serialized, present))
    splits = tf.concat([[0], tf.cumsum(tf.cast(present, tf.int64))], 0)
    return tf.RaggedTensor.from_row_splits(
        rows.values, tf.gather(rows.row_splits, splits), validate=False
    )


def _dense_rows(
    serialized: tf.Tensor, dtype: tf.DType, shape: list[int] | None
) -> tf.Tensor:
    """Decodes a dense tensor for each row, all of one shape."""
    row = tf.TensorSpec(shape, dtype.name.removeprefix("q"))
    return tf.map_fn(
        lambda one: _dense(one, dtype, shape), serialized, fn_output_signature=row
    )


def _raw_rows(serialized: tf.Tensor, dtype: tf.DType, shape: list[int]) -> tf.Tensor:
    """Decodes a dense tensor for each row, all at once, from their raw elements."""
    fields, types = ["dtype", "tensor_content"], [tf.int32, tf.string]
    _, (found, raw) = tf.io.decode_proto(
        serialized, "tensorflow.TensorProto", fields, types
    )
    agree = tf.reduce_all(found == dtype.as_datatype_enum)
    with tf.control_dependencies([tf.Assert(agree, ["A tensor is not", dtype.name])]):
        values = tf.io.decode_raw(raw, dtype.name.removeprefix("q"))
    return tf.reshape(values, [tf.size(serialized), *shape])


def _varying_rows(serialized: tf.Tensor, dtype: tf.DType, rank: int) -> tf.RaggedTensor:
    """Decodes a dense tensor for each row, whose shapes may differ."""
    return _stack_present(
        lambda one: _all_ragged(_dense(one, dtype, None), rank), serialized
    )


def _ragged_rows(
    serialized: tf.Tensor, dtype: tf.DType, ragged_rank: int, rank: int | None = None
) -> tf.RaggedTensor:
    """Decodes a ragged tensor for each row."""
    return _stack_present(
        lambda one: _ragged(one, dtype, ragged_rank, rank), serialized
    )


def _names(serialized: tf.Tensor) -> tf.Tensor:
    """What TensorFlow calls each record when it lacks a feature: here, the way out."""
    return tf.fill(tf.shape(serialized), _NULL_ADVICE)


def _without_nulls(serialized: tf.Tensor, valid_keys: list[str]) -> tf.Tensor:
    """Passes a Batch record on, unless one of these columns has a null.

    It is one check for all, since TensorFlow orders each check before every output.
    """
    spec = dict.fromkeys(valid_keys, tf.io.FixedLenFeature([], tf.string, _NO_NULLS))
    masks = tf.io.parse_example(serialized, spec)
    nulls = tf.boolean_mask(list(masks), tf.stack(list(masks.values())) != _NO_NULLS)
    problem = f"A row is NULL {_NULL_ADVICE}. See the features"
    check = tf.raw_ops.Assert(condition=tf.size(nulls) == 0, data=[problem, nulls])
    with tf.control_dependencies([check]):
        return tf.identity(serialized)


def _or_default(
    values: tf.Tensor, features: dict[str, tf.Tensor], valid_key: str, default: object
) -> tf.Tensor:
    """Puts `default` in the rows that are null."""
    valid = tf.io.parse_tensor(features[valid_key], tf.bool)
    valid = tf.reshape(valid, [-1] + [1] * (values.shape.rank - 1))
    chosen = tf.where(valid, values, tf.constant(default, values.dtype))
    return tf.ensure_shape(chosen, values.shape)
