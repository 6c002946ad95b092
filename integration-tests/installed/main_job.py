"""The main job, for a Spark that was started with the jar and the extension, or a Connect client."""

import tempfile

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
df = spark.createDataFrame(
    [(1, [0.5, 1.5], [[7, 8], []])], "id INT, xs ARRAY<FLOAT>, words ARRAY<ARRAY<INT>>"
)

with tempfile.TemporaryDirectory() as scratch:
    path = f"{scratch}/export"

    encoded = df.select("id", F.call_function("to_tensor", "xs").alias("xs"), "words")
    encoded.write.format("tfrecord").save(path)

    stored = spark.read.format("tfrecord").load(path)
    decoded = stored.selectExpr("id", "from_tensor(xs, 'ARRAY<FLOAT>') AS xs", "words")
    assert decoded.collect() == df.collect(), decoded.collect()

try:
    df.selectExpr("to_tensor(xs, 'float99')").collect()
except AnalysisException as refusal:
    assert "float99" in str(refusal), refusal
else:
    raise AssertionError("An unknown dtype was accepted")

print("The main job works")
