"""Protobuf, and the tensors that TensorFlow serializes with it."""
