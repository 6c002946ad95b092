"""Reads a saved encoder without Spark, and checks that it is whole."""

import hashlib
import os
import struct
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from spark_tensor._encoder import FORMAT_VERSION, Header
from spark_tensor._errors import TensorError


class Stored(NamedTuple):
    """An encoder's two JSON texts, and each vocabulary as text, by index."""

    spec: str
    statistics: str
    tokens: dict[str, list[str]]


class _Damage(Exception):
    pass


def read(path: str | os.PathLike[str]) -> Stored:
    try:
        table = pq.read_table(os.fspath(path))
        return _checked(table, _header_row(table, path))
    except FileNotFoundError:
        raise
    except (_Damage, pa.ArrowException, OSError, KeyError, UnicodeError) as error:
        raise TensorError(
            f"The encoder {path} is damaged or cannot be read. {str(error).rstrip('.')}."
            " Use a whole copy of it, or fit it again."
        ) from error


def _header_row(table: pa.Table, path: object) -> dict[str, Any]:
    """The version is checked first, since a later one may have other columns."""
    if "format_version" not in table.column_names:
        raise _Damage("It has no column `format_version`, so it may not be an encoder")
    rows: list[dict[str, Any]]
    rows = table.filter(pc.field("format_version").is_valid()).slice(0, 2).to_pylist()
    for row in rows:
        if row["format_version"] != FORMAT_VERSION:
            raise TensorError(
                f"The encoder {path} has format version {row['format_version']}, and"
                f" this spark-tensor reads version {FORMAT_VERSION}. Upgrade"
                " spark-tensor, or fit the encoder again."
            )
    if len(rows) != 1:
        raise _Damage("It holds several encoders" if rows else "Its header row is missing")
    return rows[0]


def _checked(table: pa.Table, first: dict[str, Any]) -> Stored:
    try:
        header = Header(first["spec"], first["statistics"])
        sizes = {n: header.size(n) for n in header.spec if header.has_vocabulary(n)}
    except (TypeError, ValueError) as error:
        raise _Damage(f"Its header makes no sense: {error}") from error

    digest = hashlib.sha256()

    def add(text: str, count: int | None) -> None:
        data = text.encode()
        digest.update(struct.pack(">qi", -1 if count is None else count, len(data)))
        digest.update(data)

    add(first["spec"], None)
    add(first["statistics"], None)
    tokens = {}
    for name, size in sizes.items():
        rows = table.filter(pc.field("feature") == name).sort_by("index")
        if not _has_each_index(rows, size) or rows["token"].null_count:
            raise _Damage(f"The tokens of `{name}` are not those that its header counts")
        tokens[name] = rows["token"].to_pylist()
        for token, count in zip(tokens[name], rows["count"].to_pylist()):
            add(token, count)

    if table.num_rows != 1 + sum(sizes.values()):
        raise _Damage("A row is no token of any of its features")
    if digest.hexdigest() != first["checksum"]:
        raise _Damage("Its contents do not match its checksum")
    return Stored(first["spec"], first["statistics"], tokens)


def _has_each_index(rows: pa.Table, size: int) -> bool:
    return bool(rows.num_rows == size and rows["index"].to_pylist() == [*range(size)])
