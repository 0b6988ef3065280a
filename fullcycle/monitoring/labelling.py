"""Chooses the predictions whose labels would be the most useful."""

from pathlib import Path

import numpy as np
import polars as pl

from fullcycle.data.inert_text import inert
from fullcycle.errors import FullcycleError
from fullcycle.monitoring.baseline import Subject, row_by_row
from fullcycle.monitoring.drift.reference import Reference
from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import ID, POSITION, PredictionLog
from fullcycle.monitoring.log.labels import labels_between
from fullcycle.monitoring.log.reading import Logged
from fullcycle.monitoring.progress import Progress
from fullcycle.monitoring.windows import recent_rows
from fullcycle.release.registry import Registry
from fullcycle.storage import replacing
from fullcycle.workspace import Workspace


def write_rows_to_label(workspace: Workspace, path: Path) -> int:
    """A file for `fullcycle feedback`, with the target left blank. Returns its number of rows."""
    if path.exists():
        raise FullcycleError(f"{path} exists, and may hold labels. Name a new file.")
    subject = Subject(workspace, Registry(workspace.registry).live())
    log = PredictionLog.of(workspace)
    with History.of(workspace) as history:
        progress = Progress.of(history, subject.version)
        if not progress.newest or (recent := recent_rows(log, history, progress)).rows.is_empty():
            raise FullcycleError(f"v{subject.version} has no logged predictions to label.")
    rows = most_useful(subject, log, recent)
    inputs = [each for each in rows if not each.name.startswith("__") and each.dtype != pl.Binary]
    blank = pl.Series(subject.bundle.task.targets[0], [None] * rows.height, pl.String)
    with replacing(path) as scratch:
        pl.DataFrame([rows[ID].alias("prediction_id"), blank, *map(inert, inputs)]).write_csv(
            scratch
        )
    return rows.height


def most_useful(subject: Subject, log: PredictionLog, recent: Logged) -> pl.DataFrame:
    """Unlabelled rows that are typical of the change, drawn at random with that weight.

    One comes from each level of the model's doubt. Were the doubtful ones favoured, their labels
    would show harm that is not there.
    """
    whole = row_by_row(subject.columns(recent.rows, recent.scores))
    task, scores = subject.bundle.task, recent.scores
    keys = _novelty(subject.baseline.reference, whole)
    keys += np.random.default_rng(0).gumbel(size=len(keys))
    positions = recent.rows[POSITION]
    known = labels_between(log, positions[0], positions[-1])[POSITION].to_numpy()
    by_doubt = np.argsort(task.loss(task.decide(scores), scores), kind="stable")
    unlabelled = by_doubt[~np.isin(positions.to_numpy()[by_doubt], known)]
    levels = np.array_split(unlabelled, subject.workspace.params.retrain.min_labels)
    drawn = np.array([level[keys[level].argmax()] for level in levels if len(level)], dtype=int)
    return recent.rows[drawn[np.argsort(-keys[drawn])]]


def _novelty(reference: Reference, columns: dict[str, pl.Series]) -> np.ndarray:
    """For each row, the log of how much commoner its most changed bin is now."""
    ratios = []
    for name, codes in reference.codes(columns).items():
        before = np.array(reference.columns[name].bins.counts)
        now = np.bincount(codes, minlength=len(before)) / len(codes)
        ratios.append(np.log((now + 0.02) / (before / before.sum() + 0.02))[codes])
    return np.max(ratios, axis=0)
