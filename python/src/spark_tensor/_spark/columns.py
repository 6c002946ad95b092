"""What the generated `functions` are made of: Python arguments as columns."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from pyspark.sql import Column
from pyspark.sql import functions as F

from spark_tensor._spark.options import option_texts

Value: TypeAlias = Column | str | bytes | bool | int | float | Sequence["Value"]
Shape: TypeAlias = Column | str | Sequence[Column | str | int]
Options: TypeAlias = Column | Mapping[str, object]


def call(name: str, *arguments: Column | None) -> Column:
    """`None` stands for an optional argument's default."""
    given = list(arguments)
    while given and given[-1] is None:
        given.pop()
    return F.call_function(name, *(F.lit(None) if one is None else one for one in given))


def column(value: Value | None) -> Column | None:
    """A `str` is a column's name, also inside a list, which is an array."""
    if value is None or isinstance(value, Column):
        return value
    if isinstance(value, str):
        return F.col(value)
    if isinstance(value, list | tuple):
        return F.array(*(F.lit(column(element)) for element in value))
    return F.lit(bytearray(value) if isinstance(value, bytes) else value)


def constant(value: object) -> Column | None:
    return None if value is None else F.lit(value)


def option_map(options: Options | None) -> Column | None:
    if options is None or isinstance(options, Column):
        return options
    texts = [F.lit(text) for pair in option_texts(options).items() for text in pair]
    return F.create_map(*texts) if texts else None
