# /// script
# requires-python = "==3.14.*"
# dependencies = ["autogluon.tabular[lightgbm,catboost,xgboost]==1.6.3"]
# ///
"""AutoGluon's default preset with a 60 s limit. Arguments: train, test, target, metric."""

import json
import sys
import tempfile
import time

import pandas as pd
from autogluon.tabular import TabularPredictor

train, test, target, metric = sys.argv[1:]
kind = "regression" if metric == "rmse" else None
with tempfile.TemporaryDirectory() as folder:
    predictor = TabularPredictor(target, kind, metric, path=folder, verbosity=0)
    rows = pd.read_csv(train)
    start = time.perf_counter()
    predictor.fit(rows, time_limit=60)
    seconds = time.perf_counter() - start
    loss = -predictor.evaluate(pd.read_csv(test))[predictor.eval_metric.name]
    print(json.dumps({"seconds": seconds, "loss": loss, "models": predictor.model_names()}))
