# /// script
# requires-python = "==3.14.*"
# dependencies = ["fairlearn==0.15.*"]
# ///
"""MetricFrame with intervals. Arguments: a table with `label` and `prediction`, then resamples."""

import json
import sys
import time

import pandas as pd
from fairlearn import metrics
from sklearn.metrics import precision_score

rows, resamples = pd.read_csv(sys.argv[1]), int(sys.argv[2])
rates = {
    "selection_rate": metrics.selection_rate,
    "true_positive_rate": metrics.true_positive_rate,
    "false_positive_rate": metrics.false_positive_rate,
    "precision": precision_score,
}
start = time.perf_counter()
frame = metrics.MetricFrame(
    metrics=rates,
    y_true=rows.pop("label"),
    y_pred=rows.pop("prediction"),
    sensitive_features=rows,
    n_boot=resamples,
    ci_quantiles=[0.025, 0.975],
    random_state=0,
)
seconds = time.perf_counter() - start
groups = {" & ".join(name): dict(found) for name, found in frame.by_group.iterrows()}
print(json.dumps({"seconds": seconds, "groups": groups}))
