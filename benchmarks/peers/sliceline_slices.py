# /// script
# requires-python = "==3.14.*"
# dependencies = ["sliceline==0.3.*", "pandas<3", "pyarrow"]
# ///
"""sliceline on ten bins of each number, with up to three conditions. Argument: a Parquet file."""

import json
import resource
import sys
import time

import pandas as pd
from sliceline.slicefinder import Slicefinder

rows = pd.read_parquet(sys.argv[1])
errors = rows.pop("error").to_numpy(float)
start = time.perf_counter()
for name in rows.select_dtypes("number"):
    rows[name] = pd.qcut(rows[name], 10, duplicates="drop")
finder = Slicefinder(alpha=0.95, k=5, max_l=3, min_sup=20, verbose=False)
finder.fit(rows.astype(str), errors)
seconds = time.perf_counter() - start
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(json.dumps({"seconds": seconds, "megabytes": megabytes}))
