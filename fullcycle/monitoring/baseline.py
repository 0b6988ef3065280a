"""What a version's traffic is compared with. It is learnt once, from the held-out rows."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from fullcycle.bundle import Bundle
from fullcycle.errors import FullcycleError
from fullcycle.monitoring.drift.reference import Reference
from fullcycle.monitoring.estimation import Estimator
from fullcycle.monitoring.features import SCORE, Features, output_columns
from fullcycle.monitoring.performance import Standard
from fullcycle.release.evidence import REFERENCE, REFERENCE_SCORES, USUAL_SCORES
from fullcycle.release.registry import Registry
from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.reports.drift import Status
from fullcycle.stats.estimate import Estimate
from fullcycle.storage import Document, damage_named
from fullcycle.workspace import Workspace

_ESTIMATED_ROWS = 10_000


class Baseline(Document):
    features: Features
    reference: Reference
    estimator: Estimator
    standard: Standard
    importance: dict[str, float]


@dataclass
class Subject:
    """One version under watch."""

    workspace: Workspace
    version: int

    @classmethod
    def if_kept(cls, workspace: Workspace, version: int | None) -> Self | None:
        """None if there is no such version, or it has been pruned."""
        kept = version and Registry(workspace.registry).folder(version).exists()
        return cls(workspace, version) if version and kept else None

    @cached_property
    def bundle(self) -> Bundle:
        # No cache: it would keep what was made from a row after the row is erased.
        return Bundle.load(self.folder / "bundle")

    @property
    def folder(self) -> Path:
        return Registry(self.workspace.registry).folder(self.version)

    @cached_property
    def baseline(self) -> Baseline:
        digest = Registry(self.workspace.registry).version(self.version).digest
        name = hashlib.sha256(f"{digest} {version('fullcycle')}".encode()).hexdigest()[:20]
        path = self.workspace.cache / "baselines" / f"{name}.json"
        with suppress(FullcycleError):  # not learnt yet, or damaged
            return Baseline.read(path)
        self._learn().write(path)
        return Baseline.read(path)

    def __getstate__(self) -> dict[str, object]:
        """A worker has none of the project's files."""
        return {"bundle": self.bundle, "baseline": self.baseline} | vars(self)

    def columns(self, rows: pl.DataFrame, scores: np.ndarray) -> dict[str, pl.Series]:
        inputs = self.baseline.features.columns(self.bundle, rows)
        return inputs | output_columns(self.bundle.task, scores)

    def estimate(self, columns: dict[str, pl.Series], scores: np.ndarray) -> Estimate | None:
        codes = self.baseline.reference.codes(row_by_row(columns), _ESTIMATED_ROWS)
        sample = scores[:: 1 + (len(scores) - 1) // _ESTIMATED_ROWS]
        return self.baseline.estimator.estimate(
            self.bundle.task, self.bundle.manifest.metric, sample, codes
        )

    def _scores(self, name: str) -> np.ndarray:
        with damage_named(self.folder / name):
            return np.load(self.folder / name)

    def _learn(self) -> Baseline:
        bundle, task, metric = self.bundle, self.bundle.task, self.bundle.manifest.metric
        with damage_named(path := self.folder / REFERENCE):
            rows = pl.read_parquet(path, glob=False)
        scores = self._scores(REFERENCE_SCORES)
        if time := bundle.schema.time:
            order = np.argsort(rows[time].to_physical().to_numpy(), kind="stable")
            rows, scores = rows[order], scores[order]
        features, inputs = Features.fit(bundle, rows)
        diagnosis = AnalyzeReport.kept_in(self.folder)
        reliance = diagnosis.importance
        weights = {name: each.loss.value for each in reliance for name in each.columns}
        importance = {
            name: weights[key]
            for name in inputs
            for key in (features.sources.get(name), name)
            if key in weights
        }
        ranked = {
            name: inputs[name] for name in sorted(inputs, key=lambda n: -importance.get(n, 0))
        }
        columns = output_columns(task, scores) | ranked
        dates = {c.name for c in bundle.schema.features if c.kind == "date" or c.name == time}
        timed: dict[str, Status] = {n: "time" for n, c in features.sources.items() if c in dates}
        reference = Reference.fit(columns, timed, in_time_order=time is not None)
        # The held-out scores are other fits', whose spread is not quite this model's.
        usual = output_columns(task, self._scores(USUAL_SCORES))
        reference.columns |= Reference.fit(usual, in_time_order=time is not None).columns
        truth, codes = task.encode(rows), reference.codes(row_by_row(columns))
        sizes = {name: len(reference.columns[name].bins.counts) for name in codes}
        return Baseline(
            features=features,
            reference=reference,
            estimator=Estimator.fit(task, metric, truth, scores, codes, sizes),
            standard=Standard.of(task, metric, truth, scores),
            importance=importance,
        )


def row_by_row(columns: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """Without the columns that come from a sample of the rows."""
    return {name: each for name, each in columns.items() if len(each) == len(columns[SCORE])}
