"""The live model on the candidate's test rows, if it is fit to be compared with."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from fullcycle.bundle import Bundle, Manifest
from fullcycle.data.hashing import hash_rows
from fullcycle.data.roles import GROUP, SENSITIVE, TARGET, TIME
from fullcycle.errors import FullcycleError, listing
from fullcycle.release.evidence import Footprint, latest_time
from fullcycle.release.gate.exam import Exam
from fullcycle.schema.columns import IGNORED, KEY, UNIT, Schema
from fullcycle.schema.conform import conform
from fullcycle.tasks import Task
from fullcycle.workspace import FOOTPRINT

# The user's own reasons for keeping a column from the model.
_BARRED = (IGNORED, SENSITIVE, GROUP, TIME, TARGET)


class NoYardstickError(Exception):
    """The message completes a sentence whose subject is the live model."""


@dataclass(frozen=True)
class Yardstick:
    own: Exam
    """With its own classes and thresholds."""
    aligned: Exam
    """With the candidate's classes, where they differ."""
    baseline: list[float]
    unseen: np.ndarray
    """For each test row, whether it learnt neither from that row nor from one of its unit."""
    added: np.ndarray
    """For each test row, whether its data lacked that row."""
    older: bool
    """Whether the candidate learnt from newer data."""

    @classmethod
    def of(
        cls, folder: Path, candidate: Manifest, exam: Exam, rows: pl.DataFrame, cache: Path
    ) -> Self:
        """`rows` are all of the candidate's, and end with those of the exam."""
        try:
            live, past = Bundle.load(folder / "bundle", cache), Footprint.read(folder / FOOTPRINT)
            _require_same_job(live.manifest.data, candidate.data)
            scores = live.scores(rows.tail(exam.rows))
            then, now = _identities(past, live.manifest.data, candidate.data, rows)
        except (FullcycleError, OSError) as error:
            raise NoYardstickError(f"cannot answer these rows ({error})") from None
        is_test, learnt = np.arange(rows.height) >= rows.height - exam.rows, then[past.learnt]
        seen, units = np.isin(now, learnt), rows[UNIT].to_numpy()
        seen_units = np.append(units[seen], past.units[past.learnt])
        newer = not np.isin(now, then).all() and not seen[~is_test].all()
        if live.manifest.data.time == candidate.data.time:
            latest = latest_time(rows.filter(~is_test), candidate.data)
            newer &= not (len(latest) and (latest < past.latest).any())
        truth = _by_name(exam.task, exam.truth, live.task, np.zeros(len(live.task.outputs)))
        own = aligned = replace(exam, task=live.task, truth=truth, scores=scores)
        if live.task.outputs != exam.task.outputs:
            aligned = exam.answered(_aligned(live.task, scores, candidate))
        return cls(
            own=own,
            aligned=aligned,
            baseline=live.manifest.baseline,
            unseen=~np.isin(units[is_test], seen_units),
            added=~np.isin(now[is_test], then),
            older=newer,
        )


def _require_same_job(live: Schema, now: Schema) -> None:
    classes = [getattr(schema.task, "classes", None) for schema in (live, now)]
    unrelated = classes[0] and classes[1] and len({*classes[0]} & {*classes[1]}) < 2
    if type(live.task) is not type(now.task) or live.task.targets != now.task.targets or unrelated:
        raise NoYardstickError("predicts another target")
    roles, used = {c.name: c.left_out for c in now.columns}, [c.name for c in live.features]
    if barred := [name for name in used if roles.get(name) in _BARRED]:
        raise NoYardstickError(f"uses {listing(barred)}, which models may no longer see")
    if gone := [name for name in used if name not in roles]:
        raise NoYardstickError(f"needs {listing(gone)}, which the data no longer has")


def _identities(
    past: Footprint, live: Schema, now: Schema, rows: pl.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """Hashes of the live model's rows and of the candidate's, made in the same way."""
    made_from = [{(c.name, c.kind) for c in s.columns if c.name in s.identity} for s in (live, now)]
    if made_from[0] == made_from[1]:
        return past.keys, rows[KEY].to_numpy()
    return past.features, hash_rows(conform(rows, live, live.features), rows.height)


def _aligned(live: Task, scores: np.ndarray, candidate: Manifest) -> np.ndarray:
    """Of a class that it has never met, the live model knows as much as the trivial baseline."""
    task = candidate.data.task
    filled = _by_name(live, scores, task, np.array(candidate.baseline))
    return task.link.activate(task.link.invert(filled))


def _by_name(source: Task, matrix: np.ndarray, target: Task, absent: np.ndarray) -> np.ndarray:
    """A matrix of one task with the columns of another."""
    columns = source.probabilities(matrix) or dict(zip(source.outputs, matrix.T, strict=True))
    pairs = zip(target.outputs, absent, strict=True)
    return np.column_stack([columns.get(name, np.full(len(matrix), fill)) for name, fill in pairs])
