"""A worker that times one way to read a workload in Python, on one thread, in batches.

Its arguments are the reader, the folder, and the column to add up. It answers the same requests as
the Java worker, one a line: `run` and `check`.
"""

import runpy
import struct
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

BATCH_SIZE = 1024

Pass = Callable[[], tuple[int, int]]
"""Reads everything, and returns the number of rows and the sum of one column."""


def with_tf_data(folder: Path, column: str) -> Pass:
    import tensorflow as tf

    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.threading.set_intra_op_parallelism_threads(1)
    parser = runpy.run_path(str(folder / "_parser.py"))
    batches = parser["dataset"](str(folder / "part-*"), BATCH_SIZE)
    options = tf.data.Options()
    options.threading.private_threadpool_size = 1
    batches = batches.with_options(options)

    def add(totals: Any, batch: Any) -> Any:
        values = batch[column]
        return totals[0] + tf.size(values, tf.int64), totals[1] + tf.reduce_sum(values)

    # The loop runs inside TensorFlow, so that Python's cost for each batch is not measured.
    zero = tf.constant(0, tf.int64)
    consume: Pass = tf.function(
        lambda: batches.reduce((zero, zero), add), autograph=False
    )
    return consume


def with_batches(folder: Path, column: str, shuffle: bool = False) -> Pass:
    import spark_tensor as st

    batches = st.open(folder).batches(BATCH_SIZE, shuffle=shuffle, default="zero")
    return lambda: totals(batches, column)


def with_protobuf(folder: Path, column: str) -> Pass:
    import spark_tensor as st

    schema = st.open(folder).schema
    return lambda: totals(parse_each(records(folder), schema), column)


def parse_each(serialized: Iterable[bytes], schema: Any) -> Iterator[dict[str, Any]]:
    """The loop that one writes by hand: an `Example` for each record, and a list for each column."""
    import pyarrow as pa
    from tensorflow.core.example.example_pb2 import Example

    def getter(kind: Any) -> Callable[[Any], Any]:
        if kind == pa.list_(pa.float32()):
            return lambda feature: np.array(feature.float_list.value, np.float32)
        if pa.types.is_list(kind):
            return lambda feature: np.array(feature.int64_list.value, np.int64)
        if kind == pa.string():
            return lambda f: v[0].decode() if (v := f.bytes_list.value) else ""
        if kind == pa.float32():
            return lambda f: v[0] if (v := f.float_list.value) else 0.0
        return lambda f: v[0] if (v := f.int64_list.value) else 0

    def array(values: list[Any]) -> Any:
        if isinstance(values[0], np.ndarray):
            return np.concatenate(values), np.cumsum([len(row) for row in values])
        return np.array(values, object if isinstance(values[0], str) else None)

    getters = [(field.name, getter(field.type)) for field in schema]
    lists: dict[str, list[Any]] = {name: [] for name, _ in getters}
    for count, record in enumerate(serialized, start=1):
        features = Example.FromString(record).features.feature
        for name, get in getters:
            lists[name].append(get(features[name]))
        if count % BATCH_SIZE == 0:
            yield {name: array(values) for name, values in lists.items()}
            lists = {name: [] for name in lists}
    if any(lists.values()):
        yield {name: array(values) for name, values in lists.items()}


def records(folder: Path) -> Iterator[bytes]:
    from crc32c import crc32c

    def checked(data: bytes, checksum: bytes) -> bytes:
        crc = crc32c(data)
        masked = ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF
        if struct.pack("<I", masked) != checksum:
            raise ValueError("A checksum is wrong.")
        return data

    for path in sorted(folder.glob("part-*")):
        with path.open("rb") as file:
            while length := file.read(8):
                (size,) = struct.unpack("<Q", checked(length, file.read(4)))
                yield checked(file.read(size), file.read(4))


def totals(batches: Iterable[dict[str, Any]], column: str) -> tuple[int, int]:
    rows = checksum = 0
    for batch in batches:
        rows, checksum = rows + len(batch[column]), checksum + int(batch[column].sum())
    return rows, checksum


READERS: dict[str, Callable[[Path, str], Pass]] = {
    "tf.data": with_tf_data,
    "protobuf": with_protobuf,
    "batches": with_batches,
    "shuffled": lambda folder, column: with_batches(folder, column, shuffle=True),
}


def main(reader: str, folder: str, column: str) -> None:
    read = READERS[reader](Path(folder), column)
    print("ready", flush=True)
    for request in sys.stdin:
        cpu, wall = time.process_time_ns(), time.perf_counter_ns()
        rows, checksum = read()
        cpu, wall = time.process_time_ns() - cpu, time.perf_counter_ns() - wall
        if request.startswith("check"):
            print(f"{int(rows)} rows, checksum {int(checksum)}", flush=True)
        else:
            print(cpu, wall, 0, 0, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
