"""The example of docs/features.md runs, and its served model agrees with the trained one."""

import runpy
import sys

import numpy as np
import pytest
import tensorflow as tf


@pytest.mark.usefixtures("spark", "exportable")
def test_from_raw_columns_to_a_served_model(root, tmp_path, monkeypatch):
    examples, trips = root / "examples/python", tmp_path / "trips.csv"
    runpy.run_path(str(examples / "taxi_sample.py"))["write"](trips, 3000)
    monkeypatch.setattr(sys, "argv", ["", str(trips), str(tmp_path / "out")])
    example = runpy.run_path(str(examples / "taxi_features.py"), run_name="__main__")

    assert example["accuracy"] > 0.9
    assert example["in_cash"] < 0.2
    assert example["by_card"] > 0.8

    rows = example["trips"].fillna("")
    raw, encoded = rows.toArrow(), example["fitted"].transform(rows).toArrow()
    inputs = {
        name: tf.constant(raw[name].to_pylist(), one.dtype) for name, one in example["raw"].items()
    }
    trained = example["model"]({name: encoded[name].to_numpy() for name in example["spec"]})
    np.testing.assert_allclose(example["served"].serve(inputs), trained, atol=1e-6)
