"""Protobuf's wire format, a field at a time."""

from collections.abc import Iterator
from typing import TypeAlias

from spark_tensor._errors import Malformed

Data: TypeAlias = bytes | memoryview

VARINT, FIXED64, DELIMITED, GROUP, GROUP_END, FIXED32 = range(6)
FIRST, SECOND, THIRD = 0x0A, 0x12, 0x1A
"""The tags of fields 1 to 3, where they are delimited."""

_MAX_GROUP_DEPTH = 100


def varint(data: Data, at: int = 0) -> tuple[int, int]:
    """The unsigned number at `at`, and where it ends."""
    value = 0
    for count, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value & 0xFFFF_FFFF_FFFF_FFFF, at + count + 1
    raise Malformed("a number does not end.")


def spans(data: Data) -> Iterator[tuple[int, int, int, int]]:
    """For each field: its tag, where it starts, where its value starts, and where it ends."""
    at, size = 0, len(data)
    groups: list[int] = []
    while at < size:
        field, tag = at, data[at]
        tag, at = (tag, at + 1) if tag < 0x80 else varint(data, at)
        start, wire = at, tag & 7
        if wire == DELIMITED:
            length, start = (
                (data[at], at + 1) if at < size and data[at] < 0x80 else varint(data, at)
            )
            at = start + length
        elif wire == VARINT:
            at = at + 1 if at < size and data[at] < 0x80 else varint(data, at)[1]
        elif wire in (FIXED32, FIXED64):
            at += 4 if wire == FIXED32 else 8
        elif wire == GROUP and len(groups) < _MAX_GROUP_DEPTH:
            groups.append(tag + 1)
        elif not groups or groups.pop() != tag:
            raise Malformed("a field has no valid tag.")
        if at > size or not 8 <= tag < 1 << 32:
            raise Malformed("a field has no valid tag, or runs past its message.")
        if not groups and wire != GROUP_END:
            yield tag, field, start, at
    if groups:
        raise Malformed("a group does not end.")


def fields(data: Data) -> list[tuple[int, Data]]:
    """Each field's tag, and the bytes of its value."""
    return [(tag, data[start:end]) for tag, _, start, end in spans(data)]


def encode_varint(value: int) -> bytes:
    value &= 0xFFFF_FFFF_FFFF_FFFF
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def delimited(tag: int, value: Data) -> bytes:
    return b"".join((encode_varint(tag), encode_varint(len(value)), value))
