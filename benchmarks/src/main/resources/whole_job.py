"""A worker that times the whole job on ctr, with today's stack or with ours, on two cores.

It answers the same requests as the Java worker, one a line, and `note` with the time of each step.
"""

import json
import random
import shutil
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import parse
import predict
import sessions
import spark_tensor as st
from pyspark.ml import feature as mllib
from pyspark.ml.functions import vector_to_array
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from spark_tensor.ml import FeatureEncoder

STAND_IN = "io.sparktensor.benchmarks.baseline.StandInFormat"
SHUFFLE_BUFFER = 10_000

T = TypeVar("T")
Spec = dict[str, dict[str, Any]]
Encoder = Callable[[DataFrame], DataFrame]


class Ours:
    way = "ours"

    def fit(self, rows: DataFrame, spec: Spec) -> Encoder:
        encode: Encoder = FeatureEncoder(features=spec).fit(rows).transform
        return encode

    def export(self, rows: DataFrame, folder: Path) -> None:
        st.write(rows, str(folder))

    def epoch(self, folder: Path, like: DataFrame) -> Iterable[Any]:
        batches: Iterable[Any] = st.open(folder).batches(parse.BATCH_SIZE, shuffle=True)
        return batches


class Today:
    """MLlib, the stand-in, a loop over protobuf's `Example`, and `predict_batch_udf`."""

    way = "udf"

    def fit(self, rows: DataFrame, spec: Spec) -> Encoder:
        lookups, bucketed, numbers = (
            [name for name in spec if spec[name]["op"] == op]
            for op in ("lookup", "bucketize", "normalize")
        )
        filled = rows.fillna(0).fillna("")
        assembler = mllib.VectorAssembler(inputCols=numbers, outputCol="numbers")
        indexer = mllib.StringIndexer(
            inputCols=lookups,
            outputCols=[f"{name}_out" for name in lookups],
            handleInvalid="keep",
        )
        discretizer = mllib.QuantileDiscretizer(
            inputCols=bucketed,
            outputCols=[f"{name}_out" for name in bucketed],
            numBucketsArray=[spec[name]["num_bins"] for name in bucketed],
        )
        scaler = mllib.StandardScaler(
            inputCol="numbers", outputCol="scaled", withMean=True
        )
        stages: list[Any] = [
            indexer.fit(filled),
            discretizer.fit(filled),
            assembler,
            scaler.fit(assembler.transform(filled)),
        ]

        def encode(table: DataFrame) -> DataFrame:
            table = table.fillna(0).fillna("")
            for stage in stages:
                table = stage.transform(table)
            table = table.withColumn(
                "floats", vector_to_array(F.col("scaled"), "float32")
            )
            return table.select(
                "label",
                *(
                    F.col(f"{name}_out").cast("long").alias(name)
                    for name in lookups + bucketed
                ),
                *(F.col("floats")[at].alias(name) for at, name in enumerate(numbers)),
            )

        return encode

    def export(self, rows: DataFrame, folder: Path) -> None:
        rows.write.format(STAND_IN).save(str(folder))

    def epoch(self, folder: Path, like: DataFrame) -> Iterable[Any]:
        records = shuffled(parse.records(folder))
        return parse.parse_each(records, to_arrow_schema(like.schema))


def shuffled(records: Iterable[bytes]) -> Iterator[bytes]:
    buffer: list[bytes] = []
    for record in records:
        if len(buffer) < SHUFFLE_BUFFER:
            buffer.append(record)
        else:
            at = random.randrange(SHUFFLE_BUFFER)
            yield buffer[at]
            buffer[at] = record
    yield from buffer


def export_network(spec: Spec, folder: Path) -> None:
    """Embeds each index, folded to 1,000 rows, before dense layers of 64, 32 and 1."""
    import keras
    from keras import layers

    inputs, parts = {}, []
    for name, feature in spec.items():
        if feature["op"] == "normalize":
            inputs[name] = keras.Input((), name=name)
            parts.append(layers.Reshape([1])(inputs[name]))
        else:
            inputs[name] = keras.Input((), dtype="int64", name=name)
            parts.append(layers.Embedding(1000, 4)(inputs[name] % 1000))
    predict.save(keras.Model(inputs, predict.head(parts)), folder)


def main(stack: Ours | Today, spec: Spec, scratch: Path, folders: list[str]) -> None:
    model, export = scratch / "model", scratch / "export"
    predict.apart(export_network, spec, model)
    rows = sessions.start(2, "4g").read.parquet(*folders)
    seconds: dict[str, list[float]] = defaultdict(list)

    def timed(step: str, work: Callable[[], T]) -> T:
        start = time.perf_counter()
        result = work()
        seconds[step].append(time.perf_counter() - start)
        return result

    def score(encoded: DataFrame) -> int:
        scores: Column = predict.scores(stack.way, model, list(spec))
        return int(
            encoded.select(F.count(F.when(scores.between(0, 1), 1))).collect()[0][0]
        )

    def run() -> tuple[DataFrame, str]:
        encode = timed("fit", lambda: stack.fit(rows, spec))
        encoded = timed("plan", lambda: encode(rows))
        timed("encode and export", lambda: stack.export(encoded, export))
        count, labels = timed(
            "read", lambda: parse.totals(stack.epoch(export, encoded), "label")
        )
        if timed("encode and score", lambda: score(encoded)) != count:
            raise AssertionError("Not every row has a score.")
        return encoded, f"{count} rows, checksum {labels}"

    print("ready", flush=True)
    for request in sys.stdin:
        if request.startswith("run"):
            shutil.rmtree(export, ignore_errors=True)
            start = time.perf_counter_ns()
            encoded, checksum = run()
            print(0, time.perf_counter_ns() - start, 0, 0, flush=True)
        elif request.startswith("note"):
            timed("encode alone", encoded.write.format("noop").mode("append").save)
            # The first two runs are the warm-up.
            medians = {
                step: statistics.median(times[2:] or times)
                for step, times in seconds.items()
            }
            print(
                ", ".join(f"{step} {s:.2f} s" for step, s in medians.items()),
                flush=True,
            )
        else:
            print(checksum, flush=True)


if __name__ == "__main__":
    name, spec_json, scratch_folder, *inputs = sys.argv[1:]
    main(
        Ours() if name == "ours" else Today(),
        json.loads(spec_json),
        Path(scratch_folder),
        inputs,
    )
