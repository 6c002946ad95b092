"""A session that started without the jar gets it from ADD JAR, as in a notebook."""

import sys

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[1]").getOrCreate()
spark.sql(f"ADD JAR '{sys.argv[1]}'")
spark.range(3).write.format("tfrecord").option("compresion", "gzip").save("added")
try:
    writer = spark.range(9).write.format("tfrecord").option("recordType", "Exemple")
    writer.mode("overwrite").save("added")
except Py4JJavaError as refusal:
    assert "recordType" in str(refusal)
assert spark.read.format("tfrecord").load("added").count() == 3
