# /// script
# requires-python = "==3.14.*"
# dependencies = [
#   "bentoml==1.4.40", "lightgbm", "pandas", "scikit-learn",
#   "filelock", "onnxruntime", "polars", "python-dateutil", "ruamel.yaml",
# ]
# ///
"""BentoML with one worker and no access log, plain or with adaptive batching.

Run with TRAIN and TARGET, it saves the pipeline in the working folder, and prints where
the environment's Python is. `bentoml serve` then imports this file, with BENTO_MODEL set to
`pipeline` or to a folder that `fullcycle models export` wrote.
"""

import json
import os
import pickle
import sys
from pathlib import Path

import bentoml

OPTIONS = {"workers": 1, "logging": {"access": {"enabled": False}}}
SAVED = Path("pipeline.pickle")


def scorer():
    if (model := os.environ["BENTO_MODEL"]) == "pipeline":
        import pandas as pd

        pipeline = pickle.loads(SAVED.read_bytes())
        return lambda rows: pipeline.predict_proba(pd.DataFrame(rows))[:, 1].tolist()
    sys.path.insert(0, model)
    import polars as pl

    import fullcycle

    bundle = fullcycle.load(model)
    return lambda rows: bundle.scores(pl.DataFrame(rows))[:, 0].tolist()


@bentoml.service(**OPTIONS)
class Plain:
    def __init__(self):
        self.score = scorer()

    @bentoml.api
    def predict(self, rows: list[dict]) -> list[float]:
        return self.score(rows)


@bentoml.service(**OPTIONS)
class Batched:
    def __init__(self):
        self.score = scorer()

    @bentoml.api(batchable=True, max_batch_size=64)
    def predict(self, rows: list[dict]) -> list[float]:
        return self.score(rows)


if __name__ == "__main__":
    from pipeline import fitted

    SAVED.write_bytes(pickle.dumps(fitted(*sys.argv[1:])))
    print(json.dumps({"python": sys.executable}))
