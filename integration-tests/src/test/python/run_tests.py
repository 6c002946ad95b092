"""Runs the tests in this folder. `.ci/run python` submits this file to Spark."""

import sys
import unittest
from pathlib import Path

if __name__ == "__main__":
    arguments = ["tests", "discover", "-v", "-s", str(Path(__file__).parent)]
    # PySpark leaves a socket to the garbage collector for each result, with a warning.
    unittest.main(module=None, argv=arguments + sys.argv[1:], warnings="ignore")
