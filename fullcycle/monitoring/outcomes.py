"""Measures real performance, in the windows whose predictions have gained labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from fullcycle.monitoring.baseline import Subject
from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import LABEL, POSITION, PredictionLog
from fullcycle.monitoring.log.labels import labels_between
from fullcycle.monitoring.log.reading import read_labelled, read_new
from fullcycle.monitoring.progress import Progress
from fullcycle.reports.monitor import Measured
from fullcycle.stats.intervals import POSITIVE, interval
from fullcycle.stats.measure import mean
from fullcycle.tasks import Task


@dataclass(frozen=True)
class Outcomes:
    """Labelled predictions, in the order in which they were made."""

    rows: pl.DataFrame
    truth: np.ndarray
    scores: np.ndarray
    unknown: int
    """How many were left out for naming a class that the model does not have."""

    @classmethod
    def of(cls, task: Task, rows: pl.DataFrame, scores: np.ndarray) -> Self:
        usable = task.knows(rows[LABEL])
        kept = rows.filter(usable)
        truth = task.encode(kept[LABEL].to_frame(task.targets[0]))
        return cls(kept, truth, scores[usable], rows.height - kept.height)

    def measured(self, task: Task, metric: str) -> Measured | None:
        if len(self.truth) < 2:
            return None
        score = task.measure(metric, self.truth, self.scores)
        biases = (self.truth - self.scores).mean(axis=0)
        return Measured(
            labels=len(self.truth),
            score=interval(score, bounds=task.metric(metric).bounds) if score else None,
            loss=interval(mean(task.loss(self.truth, self.scores)), bounds=POSITIVE),
            bias=biases[np.abs(biases).argmax()],
        )


def measure_windows(subject: Subject, log: PredictionLog, history: History, end: int) -> None:
    """Take in the labels up to the cursor `end`."""
    progress = Progress.of(history, subject.version)
    query = """SELECT position, corrected FROM labels
        WHERE version = ? AND sequence > ? AND sequence <= ?"""
    if not (new := log.database.query(query, subject.version, progress.label_cursor, end)):
        return
    positions, corrected = np.array(sorted(new)).T
    query = """SELECT number, first, last FROM windows
        WHERE version = ? AND first BETWEEN 0 AND ? ORDER BY first DESC LIMIT 1"""
    waiting = len(positions)
    while waiting and (found := history.query(query, subject.version, int(positions[waiting - 1]))):
        number, first, last = found[0]
        window, outcomes = history.window(number), _between(subject, log, first, last)
        window.measured = (
            outcomes.measured(subject.bundle.task, window.metric) if outcomes else None
        )
        history.query(
            "UPDATE windows SET summary = ? WHERE number = ?", window.model_dump_json(), number
        )
        waiting = int(np.searchsorted(positions, first))
    progress.label_cursor = end
    progress.labels += int((corrected == 0).sum())
    progress.save(history)


def newest_outcomes(subject: Subject, log: PredictionLog, most: int) -> Outcomes | None:
    """The predictions whose labels came last."""
    query = "SELECT sequence FROM labels WHERE version = ? ORDER BY sequence DESC LIMIT 1 OFFSET ?"
    read = read_labelled(
        log, subject.version, log.database.value(query, subject.version, most) or 0
    )
    return Outcomes.of(subject.bundle.task, read.rows, read.scores) if read.rows.height else None


def _between(subject: Subject, log: PredictionLog, first: int, last: int) -> Outcomes | None:
    labels = labels_between(log, first, last)
    positions, scores, after = [], [], first - 1
    while (
        after < last and (read := read_new(log, subject.version, after, last - after)).rows.height
    ):
        positions.append(read.rows.select(POSITION))
        scores.append(read.scores)
        after = read.cursor
    if not positions:
        return None
    rows = pl.concat(positions).with_row_index().join(labels, POSITION, maintain_order="left")
    return Outcomes.of(subject.bundle.task, rows, np.vstack(scores)[rows["index"].to_numpy()])
