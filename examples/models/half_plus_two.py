"""Writes the SavedModel beside this file, which the manual and the tests score with.

Its signature is `serving_default(x: float32 [None]) -> (y: float32 [None])`, and y is x / 2 + 2.
"""

from pathlib import Path

import tensorflow as tf


def main() -> None:
    model = tf.Module()
    model.slope = tf.Variable(0.5)
    model.offset = tf.Variable(2.0)
    serve = tf.function(
        lambda x: {"y": model.slope * x + model.offset},
        input_signature=[tf.TensorSpec([None], tf.float32, name="x")],
    )
    tf.saved_model.save(model, str(Path(__file__).with_suffix("")), signatures=serve)


if __name__ == "__main__":
    main()
