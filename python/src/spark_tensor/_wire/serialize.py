"""Writes the bytes that `tf.io.serialize_tensor` would."""

from typing import Any

import numpy as np

from spark_tensor._errors import TensorError
from spark_tensor._ragged import Ragged, unnest
from spark_tensor._wire.dtypes import DTYPES, STRING, VARIANT, DType
from spark_tensor._wire.parse import CONTENT, LIST_NAME, RAGGED_NAME
from spark_tensor._wire.proto import DELIMITED, FIRST, SECOND, THIRD, delimited, encode_varint
from spark_tensor._wire.vectors import Array

_UNKNOWN_RANK = b"\x18\x01"


def serialize(value: Any, inner: bool = False) -> bytes:
    """Tensors that are `inner`, inside a variant, are written with typed fields."""
    if isinstance(value, Ragged):
        return _variant(RAGGED_NAME, b"", _ragged_parts(value), inner)
    if isinstance(value, list):
        return _variant(LIST_NAME, _list_metadata(value), value, inner)
    array, dtype = _typed(value)
    head = _head(dtype, array.shape)
    typed_field = dtype.field << 3 | DELIMITED
    if array.size == 0:
        return head
    if dtype is STRING:
        return head + b"".join(delimited(typed_field, _bytes(text)) for text in array.flat)
    if not inner:
        return head + delimited(CONTENT, array.tobytes())
    if not dtype.is_varint:
        return head + delimited(typed_field, array.tobytes())
    numbers = array.view(dtype.stored.str.replace("f", "u")).ravel().tolist()
    return head + delimited(typed_field, b"".join(map(encode_varint, numbers)))


def _typed(value: Any) -> tuple[Array, DType]:
    array = np.asarray(value, object if isinstance(value, bytes | str) else None)
    dtype = STRING if array.dtype.kind in "OSUT" else DTYPES.get(array.dtype.name)
    if dtype is None:
        raise TensorError(f"A tensor cannot hold {array.dtype}. Convert it to numbers or strings.")
    return array.astype(array.dtype.newbyteorder("<")) if dtype is not STRING else array, dtype


def _bytes(text: object) -> bytes:
    if not isinstance(text, str | bytes):
        raise TensorError(f"An array of objects must hold str or bytes, not {type(text).__name__}.")
    return text.encode() if isinstance(text, str) else text


def _shape(shape: tuple[int, ...]) -> bytes:
    return b"".join(delimited(SECOND, b"\x08" + encode_varint(n) if n else b"") for n in shape)


def _head(dtype: DType, shape: tuple[int, ...]) -> bytes:
    return b"\x08" + encode_varint(dtype.number) + delimited(SECOND, _shape(shape))


def _variant(name: bytes, metadata: bytes, tensors: list[Any], inner: bool) -> bytes:
    message = delimited(FIRST, name) + (delimited(SECOND, metadata) if metadata else b"")
    message += b"".join(delimited(THIRD, serialize(tensor, inner=True)) for tensor in tensors)
    if inner:
        return _head(VARIANT, ()) + delimited(VARIANT.field << 3 | DELIMITED, message)
    return _head(VARIANT, ()) + delimited(CONTENT, encode_varint(len(message)) + message)


def _ragged_parts(ragged: Ragged) -> list[Array]:
    values, levels = unnest(ragged)
    parts = [np.asarray(level) for level in levels]
    totals = [len(inner) - 1 for inner in parts[1:]] + [len(values)]
    for splits, total in zip(parts, totals, strict=True):
        is_vector = splits.dtype.name in ("int32", "int64") and splits.ndim == 1 and len(splits)
        if not is_vector or splits[0] != 0 or splits[-1] != total or (np.diff(splits) < 0).any():
            raise TensorError(f"row_splits must be int32 or int64, and rise from 0 to {total}.")
    return [*parts, np.asarray(values)]


def _list_metadata(elements: list[Any]) -> bytes:
    """No unset slots, the elements' dtype, no maximum, and the elements' shape."""
    dtypes, shapes = set(), set()
    for element in elements:
        array, dtype = (
            (np.empty(()), VARIANT) if isinstance(element, Ragged | list) else _typed(element)
        )
        dtypes.add(dtype)
        shapes.add(array.shape)
    if len(dtypes) > 1:
        names = " and ".join(sorted(dtype.name for dtype in dtypes))
        raise TensorError(f"A list has elements of {names}. Convert them to one dtype.")
    numbers = (0, (dtypes.pop() if dtypes else VARIANT).number, -1)
    shape = _shape(shapes.pop()) if len(shapes) == 1 else _UNKNOWN_RANK
    return b"".join(map(encode_varint, numbers)) + shape
