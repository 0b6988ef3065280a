# /// script
# requires-python = "==3.14.*"
# dependencies = ["evidently==0.7.23", "pandas<3", "pyarrow"]
# ///
"""Evidently's drift preset. Arguments: Parquet files of the reference, and of each window."""

import json
import sys
import time

import pandas as pd
from evidently import Report
from evidently.presets import DataDriftPreset

reference, *windows = map(pd.read_parquet, sys.argv[1:])
start = time.perf_counter()
reports = [Report([DataDriftPreset()]).run(window, reference) for window in windows]
seconds = time.perf_counter() - start
# The preset's first metric counts the drifted columns.
flagged = [each.dict()["metrics"][0]["value"]["count"] > 0 for each in reports]
print(json.dumps({"seconds": seconds, "flagged": flagged}))
