"""Rows of different lengths."""

from __future__ import annotations

import itertools
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Ragged:
    """Rows of different lengths: row `i` is `values[row_splits[i]:row_splits[i + 1]]`.

    `values` is an array, or for one more ragged dimension another `Ragged`.
    """

    values: Any
    row_splits: Any

    def __len__(self) -> int:
        return len(self.row_splits) - 1

    def __getitem__(self, rows: int | slice) -> Any:
        """One row, or a `Ragged` of a range of them."""
        if not isinstance(rows, slice):
            row = range(len(self))[operator.index(rows)]
            return self.values[self.row_splits[row] : self.row_splits[row + 1]]
        start, stop, step = rows.indices(len(self))
        if step != 1:
            raise IndexError("A slice of a Ragged cannot have a step.")
        splits = self.row_splits[start : max(start, stop) + 1]
        return Ragged(self.values[splits[0] : splits[-1]], splits - splits[0])

    def to_list(self) -> list[Any]:
        """The rows as nested lists."""
        inner = self.values
        values = inner.to_list() if isinstance(inner, Ragged) else inner.tolist()
        return [values[start:end] for start, end in itertools.pairwise(self.row_splits.tolist())]

    def to_padded(self, length: int | None = None, value: Any = 0) -> Any:
        """A dense array, in which `value` fills the rows that are short.

        Args:
            length: of each row; longer ones are cut. By default, and in inner dimensions, it is
                that of the longest.
            value: among text or bytes, 0 stands for the empty string.
        """
        values = self.values
        if isinstance(values, Ragged):
            values = values.to_padded(value=value)
        splits = np.asarray(self.row_splits, np.int64)
        lengths = np.diff(splits)
        places = np.arange(lengths.max(initial=0) if length is None else length)
        shape = (len(self), len(places), *values.shape[1:])
        if hasattr(values, "new_full"):  # A PyTorch tensor.
            padded = values.new_full(shape, value)
        else:
            values = np.asarray(values)
            if values.dtype == object and isinstance(value, int) and value == 0:
                value = b"" if values.size and isinstance(values.flat[0], bytes) else ""
            padded = np.empty(shape, values.dtype)
            padded.fill(value)
        filled = places < lengths[:, None]
        padded[filled] = values[(splits[:-1, None] + places)[filled]]
        return padded


def nest(values: Any, splits: Any) -> Any:
    """Values inside levels of row splits, outermost first."""
    for level in reversed(splits):
        values = Ragged(values, level)
    return values


def unnest(array: Any) -> tuple[Any, list[Any]]:
    splits = []
    while isinstance(array, Ragged):
        splits.append(array.row_splits)
        array = array.values
    return array, splits
