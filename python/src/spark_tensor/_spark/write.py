"""Writes a DataFrame as an export."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from spark_tensor._errors import TensorError
from spark_tensor._spark.options import option_texts
from spark_tensor._spark.refusals import refusals

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_SPELLINGS = {
    name.lower(): name
    for name in (
        *("recordType", "compression", "codec", "compressionLevel", "nullElements"),
        *("rowsPerRecord", "embedSchema", "maxRecordBytes", "maxRecordsPerFile", "inheritLayout"),
        *("encoding", "shape", "pad", "truncate", "dtype", "raggedRank"),
    )
}


def write(
    df: DataFrame,
    path: str | os.PathLike[str],
    mode: str | None = None,
    partition_by: str | Sequence[str] = (),
    **options: object,
) -> None:
    """Writes `df` in the format `tfrecord`.

    Args:
        df: the rows. Columns keep the shapes and dtypes that their metadata gives.
        path: the folder, on any of Spark's file systems.
        mode: Spark's save mode, such as `"overwrite"` or `"append"`.
        partition_by: the columns that become folders.
        options: the data source's, such as `compression="gzip"`. An option of columns is a dict
            by column: `shape={"image": [28, 28]}`.

    Raises:
        TensorError: if the write is refused. Options are checked before anything is deleted.
    """
    texts = option_texts(options)
    for key in texts:
        _check_spelling(key)
    if "inheritlayout" not in map(str.lower, texts):
        texts["inheritLayout"] = "true"
    columns = [partition_by] if isinstance(partition_by, str) else list(partition_by)
    with refusals():
        writer = df.write.format("tfrecord").options(**texts).mode(mode)
        (writer.partitionBy(*columns) if columns else writer).save(os.fspath(path))


def _check_spelling(key: str) -> None:
    """Other keys may be Spark's or Hadoop's. The JVM only logs a near miss, unseen in a notebook."""
    name, dot, column = key.partition(".")
    if name.lower() not in _SPELLINGS:
        for near in difflib.get_close_matches(name.lower(), _SPELLINGS, n=1, cutoff=0.85):
            raise TensorError(
                f"There is no option {key}. Did you mean {_SPELLINGS[near]}{dot}{column}?"
            )
