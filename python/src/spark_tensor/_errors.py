"""The package's exceptions."""

from typing import Any


class TensorError(ValueError):
    """Options, values or files were refused. The message says why, and the way out."""


class DamagedFileError(TensorError):
    """A file cannot be read. `offset` is that of the record, in uncompressed bytes."""

    def __init__(self, path: str, offset: int, problem: str) -> None:
        super().__init__(f"Cannot read the record at byte {offset} of {path}: {problem}")
        self.path, self.offset, self.problem = path, offset, problem

    def __reduce__(self) -> tuple[Any, ...]:
        return DamagedFileError, (self.path, self.offset, self.problem)


class Malformed(TensorError):
    """Bytes that do not parse, raised where their file and offset are not known."""


RESTORE = "Restore the file, or read it in Spark with mode=DROPMALFORMED and write it again."


def too_large(what: str, size: int, limit: int) -> Malformed:
    return Malformed(
        f"{what} takes {size} bytes, and the limit is {limit}. If that is right, raise"
        " max_record_bytes."
    )
