"""The Python examples run, and do what they say."""

import runpy
import unittest

from exports import ROOT, columns_of

EXAMPLES = ROOT / "examples/python"


def run_example(name):
    return runpy.run_path(str(EXAMPLES / name), run_name="__main__")


class Examples(unittest.TestCase):
    def test_dataframe_to_tf_data(self):
        batches = run_example("dataframe_to_tf_data.py")["batches"]
        expected = {"label": [1, 0], "tokens": [[7, 8, 9], [4]]}
        self.assertEqual(columns_of(list(batches)), expected)

    def test_the_keras_model_learns(self):
        example = run_example("pyspark_to_keras.py")
        self.assertLess(example["accuracy_before"], 0.7)
        self.assertGreater(example["accuracy"], 0.9)
