import numpy as np
import polars as pl
import pytest

from fullcycle.errors import FullcycleError
from fullcycle.inputs.runtime import Runner
from fullcycle.training.export import export
from tests.training.fitting import fit, score, set_up


def awkward(task, rows=900, seed=0):
    """What stock converters get wrong: gaps, a timestamp, and sets of many categories."""
    rng = np.random.default_rng(seed)
    stamp = 1.7e9 + rng.integers(1000, size=rows)
    gappy = rng.normal(size=rows)
    shop = rng.integers(70, size=rows)
    gappy[rng.random(rows) < 0.2] = np.nan
    level = (stamp > 1.7e9 + 500) + np.isnan(gappy) * 1.0 + shop % 2 + rng.normal(0, 0.2, rows)
    labels = {
        "binary": np.where(level > 1.5, "high", "low"),
        "multiclass": level.clip(0, 2).round().astype(str),
        "multilabel": [f"over{int(value > 0.5)}|under{int(value < 1.5)}" for value in level],
        "regression": level * 1e6,
    }
    columns = {"stamp": stamp, "gappy": gappy, "shop": shop.astype(str), "y": labels[task]}
    return pl.DataFrame(columns).fill_nan(None)


EVERYTHING = {"degree": 2, "buckets": 4, "crosses": [["stamp", "shop"]], "pca": 0.99}


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel", "regression"])
@pytest.mark.parametrize(
    ("family", "linear"),
    [
        ("linear", EVERYTHING),
        ("linear", {"penalty": "l1", "strength": 1}),
        ("kernel", {}),
        ("boosting", {}),
        ("forest", {}),
    ],
)
def test_an_export_answers_as_its_model_does(task, family, linear):
    setup = set_up(awkward(task), {"models": [family], "effort": "fast", "linear": linear})
    pool = setup.problem.examples()
    model = setup.learners()[1].fit(pool.take(setup.dev.fit), pool.take(setup.dev.held))
    # Values that training never saw: a missing stamp and a new shop.
    pool.views["dense"][:50, 0], pool.views["dense"][50:100, 2] = np.nan, 70
    exported = Runner(model.export().SerializeToString())(pool)
    assert exported.std(axis=0).max() > 0.1
    np.testing.assert_allclose(exported, model.raw(pool), atol=1e-3)


def test_an_unfaithful_export_is_refused_by_name(monkeypatch):
    setup = set_up(awkward("binary"), {"models": ["linear"]})
    pool = setup.problem.examples()
    model = setup.learners()[1].fit(pool, pool)
    native = model.raw
    monkeypatch.setattr(model, "raw", lambda examples: native(examples) + 0.1)
    with pytest.raises(FullcycleError, match="mine cannot be exported faithfully"):
        export("mine", model, pool)


OWN = """
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

def classifier():
    return RandomForestClassifier(10)

def regressor():
    return RandomForestRegressor(10)

class Homemade(DummyClassifier):
    pass

def network(shape, outputs):
    import keras
    return keras.Sequential([keras.layers.Dense(32, "relu"), keras.layers.Dense(outputs)])

def squashed(shape, outputs):
    import keras
    return keras.Sequential([keras.layers.Dense(outputs, "sigmoid")])
"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    return tmp_path


@pytest.mark.parametrize(
    ("task", "name", "metric"),
    [
        ("binary", "classifier", "roc_auc"),
        ("multiclass", "classifier", "roc_auc"),
        ("multilabel", "classifier", "roc_auc"),
        ("regression", "regressor", "r2"),
        ("binary", "network", "roc_auc"),
    ],
)
def test_the_users_own_model_is_trained_and_shipped(home, task, name, metric):
    outcome = fit(awkward(task), {"models": [f"own.py:{name}"], "mlp": {"epochs": 15}}, home=home)
    assert outcome.report.chosen.name == f"own.py:{name}"
    assert score(outcome, awkward(task, seed=1), metric) > 0.7


@pytest.mark.parametrize(
    ("name", "reason"), [("Homemade", "cannot be exported"), ("squashed", "must end in Dense")]
)
def test_an_own_model_that_cannot_be_shipped_is_refused_by_name(home, name, reason):
    with pytest.raises(FullcycleError, match=f"own.py:{name} {reason}"):
        fit(awkward("binary"), {"models": [f"own.py:{name}"]}, home=home)
