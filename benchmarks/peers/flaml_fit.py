# /// script
# requires-python = "==3.14.*"
# dependencies = ["flaml[automl]==2.8.*", "pandas<3", "scikit-learn<1.10"]
# ///
"""FLAML's defaults for 60 s on a classification. Arguments: train, test, target."""

import json
import sys
import time

import pandas as pd
from flaml import AutoML
from sklearn.metrics import log_loss

train, test = map(pd.read_csv, sys.argv[1:3])
labels, truth = train.pop(sys.argv[3]), test.pop(sys.argv[3])
start, search = time.perf_counter(), AutoML()
search.fit(train, labels, task="classification", metric="log_loss", time_budget=60, verbose=0)
seconds = time.perf_counter() - start
print(json.dumps({"seconds": seconds, "loss": log_loss(truth, search.predict_proba(test))}))
