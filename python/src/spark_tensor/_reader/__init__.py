"""The half of the package that reads exports, with no JVM and no TensorFlow."""
