"""Serialized tensors as NumPy arrays, and the reverse."""

from typing import Any

from spark_tensor._errors import Malformed, TensorError
from spark_tensor._ragged import nest
from spark_tensor._wire.parse import MAX_BYTES, Parsed, parse
from spark_tensor._wire.serialize import serialize


def to_numpy(tensor: bytes | bytearray | memoryview, *, max_bytes: int = MAX_BYTES) -> Any:
    """Returns a serialized tensor as an array, a ragged one as a `Ragged`, and a list as a list.

    Strings are `bytes`, quantized values the integers that store them, and bfloat16 is float32.

    Raises:
        TensorError: if it is no tensor, or its elements take more than `max_bytes`.
    """
    try:
        return as_numpy(parse(memoryview(tensor).cast("B"), max_bytes))
    except Malformed as problem:
        reason = str(problem).replace("max_record_bytes", "max_bytes")
        raise TensorError(f"Cannot read these bytes as a tensor: {reason}") from None


def from_numpy(array: Any) -> bytes:
    """Returns an array or a scalar as a serialized tensor, as `tf.io.serialize_tensor` would.

    A `Ragged` becomes a ragged tensor, and a `list` a tensor list of its elements.
    """
    return serialize(array)


def as_numpy(parsed: Parsed) -> Any:
    if isinstance(parsed, list):
        return [as_numpy(element) for element in parsed]
    is_text = parsed.dtype.stored.hasobject
    values = parsed.values.to_numpy(zero_copy_only=False) if is_text else parsed.values.copy()
    try:
        return nest(values.reshape(parsed.shape), parsed.splits)
    except ValueError as problem:
        raise Malformed(f"NumPy cannot hold its shape: {problem}.") from None
