# /// script
# requires-python = "==3.11.*"
# dependencies = [
#   "bentoml==1.4.40", "lightgbm", "pandas", "scikit-learn",
#   "filelock", "onnxruntime", "polars", "python-dateutil", "ruamel.yaml",
# ]
# ///
"""BentoML with one worker and no access log, plain or with adaptive batching.

`fit TRAIN TARGET` saves a pandas and LightGBM pipeline in the working folder, and prints where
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


def fit(train, target):
    import pandas as pd
    from lightgbm import LGBMClassifier
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder

    rows = pd.read_csv(train)
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    encode = make_column_transformer(
        (codes, make_column_selector(dtype_exclude="number")), remainder="passthrough"
    )
    pipeline = make_pipeline(encode, LGBMClassifier(verbose=-1, n_jobs=1))
    SAVED.write_bytes(pickle.dumps(pipeline.fit(rows.drop(columns=target), rows[target])))
    print(json.dumps({"python": sys.executable}))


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
    fit(*sys.argv[2:])
