"""A worker that times TensorFlow, on one thread, reading ctr with a generated parser.

It answers the same requests as the Java worker, one a line: `run` and `check`.
"""

import runpy
import sys
import time
from pathlib import Path

import tensorflow as tf

BATCH_SIZE = 1024


def main(folder: Path) -> None:
    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.threading.set_intra_op_parallelism_threads(1)
    parser = runpy.run_path(str(folder / "_parser.py"))
    batches = parser["dataset"](str(folder / "part-*"), BATCH_SIZE)
    options = tf.data.Options()
    options.threading.private_threadpool_size = 1
    batches = batches.with_options(options)

    def add(
        totals: tuple[tf.Tensor, tf.Tensor], batch: dict[str, tf.Tensor]
    ) -> tuple[tf.Tensor, tf.Tensor]:
        rows, checksum = totals
        return rows + tf.size(batch["c1"], tf.int64), checksum + tf.reduce_sum(
            batch["c1"]
        )

    # The loop runs inside TensorFlow, so that Python's cost for each batch is not measured.
    zero = tf.constant(0, tf.int64)
    consume = tf.function(lambda: batches.reduce((zero, zero), add))

    print("ready", flush=True)
    for request in sys.stdin:
        cpu, wall = time.process_time_ns(), time.perf_counter_ns()
        rows, checksum = consume()
        if request.startswith("check"):
            print(f"{int(rows)} rows, checksum {int(checksum)}", flush=True)
        else:
            print(
                time.process_time_ns() - cpu,
                time.perf_counter_ns() - wall,
                0,
                0,
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
