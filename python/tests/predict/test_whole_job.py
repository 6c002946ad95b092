"""The example of docs/whole-job.md runs. It compares its scores with Keras's itself."""

import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples/python"


@pytest.mark.usefixtures("scoring", "tf")
def test_from_a_raw_table_to_its_scores(tmp_path, monkeypatch, capsys):
    trips = tmp_path / "trips.csv"
    runpy.run_path(str(EXAMPLES / "taxi_sample.py"))["write"](trips, 3000)
    monkeypatch.setattr(sys, "argv", ["", str(trips), str(tmp_path / "out")])
    job = runpy.run_path(str(EXAMPLES / "taxi_whole_job.py"), run_name="__main__")

    assert "The 3000 scores equal Keras's." in capsys.readouterr().out
    chance = dict(job["scored"].groupBy("payment_type").avg("tip").collect())
    assert chance["Cash"] < 0.1
    assert chance["Credit Card"] > 0.8
