"""A worker that times PySpark, on one core, encoding ctr with a saved encoder.

It answers the same requests as the Java worker, one a line: `run` and `check`.
"""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import sessions
from pyspark.sql import DataFrame
from pyspark.sql import functions as F


def keras_layers(encoder: str) -> dict[str, Any]:
    """Returns Keras's own layer for each feature."""
    import tensorflow as tf
    from keras import layers

    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.threading.set_intra_op_parallelism_threads(1)
    table = pq.read_table(encoder).to_pandas()
    tokens = {name: rows.token.to_numpy() for name, rows in table.groupby("feature")}
    made = {}
    for name, fitted in json.loads(table.statistics[0]).items():
        if "mean" in fitted:
            made[name] = layers.Normalization(None, fitted["mean"], fitted["variance"])
        elif "boundaries" in fitted:
            made[name] = layers.Discretization(fitted["boundaries"])
        elif fitted["inputs"][0]["type"] == "string":
            made[name] = layers.StringLookup(vocabulary=tokens[name])
        else:
            made[name] = layers.IntegerLookup(vocabulary=tokens[name].astype(np.int64))
    return made


def with_keras(rows: DataFrame, encoder: str, schema: Any) -> DataFrame:
    def encode(batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        import tensorflow as tf

        # Spark reuses its Python worker, so the layers are built once, unmeasured.
        kept = vars(sys.modules["pyspark"])
        if "layers" not in kept:
            kept["layers"] = keras_layers(encoder)
        for batch in batches:
            yield pd.DataFrame(
                {
                    name: kept["layers"][name](tf.constant(column.to_numpy())).numpy()
                    for name, column in batch.items()
                }
            )

    return rows.fillna(0).fillna("").mapInPandas(encode, schema)


def main(way: str, folder: str, encoder: str) -> None:
    spark = sessions.start(1, "2g")
    rows = spark.read.parquet(folder)
    rows.createTempView("ctr")
    spark.read.parquet(encoder).createTempView("encoder")
    encoded = spark.sql("SELECT * FROM feature_transform('ctr', 'encoder')")
    if way == "keras":
        encoded = with_keras(rows, encoder, encoded.schema)

    print("ready", flush=True)
    for request in sys.stdin:
        if request.startswith("check"):
            tokens = spark.table("encoder").where("feature = 'c1'")
            decoded = encoded.join(tokens, encoded["c1"] == tokens["index"])
            count, checksum = decoded.select(
                F.count("*"), F.sum(tokens["token"].cast("long"))
            ).collect()[0]
            print(f"{count} rows, checksum {checksum}", flush=True)
        else:
            start = time.perf_counter_ns()
            encoded.write.format("noop").mode("append").save()
            print(0, time.perf_counter_ns() - start, 0, 0, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
