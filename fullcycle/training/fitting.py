"""Fits entries on folds, side by side on a cluster or where their learners allow it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from fullcycle import cluster
from fullcycle.training.entries import Entry
from fullcycle.training.folds import Fold
from fullcycle.training.problem import Examples, Model
from fullcycle.training.threads import one_thread


@dataclass(frozen=True)
class Job:
    entry: Entry
    pool: Examples
    rows: np.ndarray
    """The real rows to learn from."""
    dev: Examples | None

    def __call__(self) -> tuple[Model, float]:
        start, entry = time.perf_counter(), self.entry
        train = entry.training_rows(self.pool, self.rows)
        return entry.learner.fit(train, self.dev, entry.models), time.perf_counter() - start


def run(jobs: Sequence[Job]) -> list[Model]:
    """Each job's model. Its time is added to its entry's."""
    if jobs and "embedding" in jobs[0].pool and cluster.is_in_use():
        _ = jobs[0].pool.views["embedding"]  # by all workers together, not by each for itself
    done = cluster.together(jobs) if cluster.is_in_use() else _here(jobs)
    for job, (_, seconds) in zip(jobs, done, strict=True):
        job.entry.seconds += seconds
    return [model for model, _ in done]


def _here(jobs: Sequence[Job]) -> list[tuple[Model, float]]:
    together = [at for at, job in enumerate(jobs) if job.entry.learner.takes_one_core]
    done = {at: job() for at, job in enumerate(jobs) if at not in together}
    threads = Parallel(-1 if together[1:] else 1, prefer="threads")
    with one_thread():  # around them all, since the first to end would lift its own limit
        done.update(zip(together, threads(delayed(jobs[at])() for at in together), strict=True))
    return [done[at] for at in range(len(jobs))]


def fit_folds(entries: Sequence[Entry], pool: Examples, folds: Sequence[Fold]) -> None:
    """Fit what is not fitted yet. The first fold goes ahead, since the others reuse its choices."""
    behind = [entry for entry in entries if len(entry.models) < len(folds)]
    for wave in (folds[:1], folds):
        jobs = [
            Job(entry, pool, fold.fit, pool.take(fold.held))
            for entry in behind
            for fold in wave[len(entry.models) :]
        ]
        for job, model in zip(jobs, run(jobs), strict=True):
            job.entry.models.append(model)
    for entry in behind:
        entry.learner.settle(entry.models)
        pairs = zip(entry.models, folds, strict=True)
        entry.raws = [model.raw(pool.take(fold.held)) for model, fold in pairs]
