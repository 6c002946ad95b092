"""Exports training data from Apache Spark to TFRecord, and reads it in any trainer.

Importing it loads none of PySpark, TensorFlow, Keras and PyTorch.
"""

from spark_tensor._errors import TensorError
from spark_tensor._spark.jar import jar_path
from spark_tensor._spark.session import session
from spark_tensor._spark.write import write

__all__ = ["TensorError", "jar_path", "session", "write"]
