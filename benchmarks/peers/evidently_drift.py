# /// script
# requires-python = "==3.11.*"
# dependencies = ["evidently==0.7.23", "pandas<3", "pyarrow"]
# ///
"""Evidently's drift preset. Arguments: Parquet files of reference and current rows."""

import json
import sys
import time

import pandas as pd
from evidently import Report
from evidently.presets import DataDriftPreset

reference, current = map(pd.read_parquet, sys.argv[1:])
start = time.perf_counter()
Report([DataDriftPreset()]).run(current, reference)
print(json.dumps({"seconds": time.perf_counter() - start}))
