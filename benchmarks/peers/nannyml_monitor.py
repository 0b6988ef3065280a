# /// script
# requires-python = "==3.14.*"
# dependencies = ["nannyml==0.13.1", "statsmodels", "scikit-learn<1.8", "pyarrow"]
# ///
"""NannyML. Arguments: `drift` or `estimate`, then Parquet files of reference and current rows."""

import json
import sys
import time

import nannyml
import pandas as pd


def drift(reference, current):
    start = time.perf_counter()
    calculator = nannyml.UnivariateDriftCalculator(list(reference.columns), chunk_number=1)
    calculator.fit(reference).calculate(current)
    return {"seconds": time.perf_counter() - start}


def estimate(reference, current):
    """CBPE, for each value of the columns `data` and `window`."""
    found = {}
    for name, rows in current.groupby("data"):
        metrics = ["accuracy", "f1", "roc_auc"]
        estimator = nannyml.CBPE(
            metrics=metrics,
            y_pred="decided",
            y_pred_proba="score",
            y_true="truth",
            problem_type="classification_binary",
            chunk_size=int((rows.window == 0).sum()),
        ).fit(reference[reference.data == name].reset_index(drop=True))
        result = estimator.estimate(rows.drop(columns="truth").reset_index(drop=True))
        table = result.filter(period="analysis").to_df()
        found[name] = {metric: table[metric]["value"].tolist() for metric in metrics}
    return found


job = {"drift": drift, "estimate": estimate}[sys.argv[1]]
print(json.dumps(job(*map(pd.read_parquet, sys.argv[2:]))))
