"""Finds flipped labels among scikit-learn's digits, beside cleanlab."""

import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks import fitting, harness
from benchmarks.comparison import Comparison
from fullcycle.analysis.labels import wrong_label_chances
from fullcycle.params.train import Train
from fullcycle.schema.columns import ROW
from fullcycle.training.outcome import train
from fullcycle.training.setup import Setup

RUNS = 5


def run(seed):
    """The task and, for each model: which labels were flipped, the labels, and its scores."""
    rng, frame = np.random.default_rng(seed), load_digits(as_frame=True).frame
    flipped = rng.permutation(len(frame)) < len(frame) // 10
    frame["target"] = (frame["target"] + flipped * rng.integers(1, 10, len(frame))) % 10
    labels, pixels = frame["target"].to_numpy(), frame.drop(columns="target")
    forest = ExtraTreesClassifier(200, random_state=seed)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    of_forest = cross_val_predict(forest, pixels, labels, cv=folds, method="predict_proba")
    schema, sides = fitting.sides(frame, "target", seed)
    setup = Setup.prepare(sides["train"], sides["dev"], schema, Train())
    held = train(setup).held_out
    rows = setup.rows[ROW].to_numpy()[held.positions]
    return schema.task, {
        "extra trees": (flipped, labels, of_forest),
        "the train stage": (flipped[rows], labels[rows], held.scores),
    }


def versus(data):
    results = {}
    for task, models in map(run, range(RUNS)):
        for model, (flipped, labels, scores) in models.items():
            with tempfile.TemporaryDirectory() as folder:
                np.savez(path := Path(folder, "run.npz"), labels=labels, scores=scores)
                theirs = harness.run_peer("cleanlab_labels.py", path)
            ours = wrong_label_chances(task, np.eye(10)[labels], scores) > 0.5
            results.setdefault(model, []).append([f1_score(flipped, e) for e in (ours, theirs)])
    for model, marks in results.items():
        job = f"Wrong labels, by the scores of {model}"
        yield Comparison(job, "cleanlab 2.9", "F1", *np.mean(marks, axis=0), more_is_better=True)
