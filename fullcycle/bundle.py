"""A fitted input, a task and exported models, with the one `predict`.

On disk a bundle is a folder of JSON, arrays and ONNX. Loading it runs none of its content.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from fullcycle.errors import FullcycleError
from fullcycle.inputs import AnyInput, Views
from fullcycle.inputs.runtime import Runner
from fullcycle.schema.columns import Schema
from fullcycle.schema.conform import conform
from fullcycle.schema.frames import as_polars
from fullcycle.schema.grouping import Roster
from fullcycle.storage import Document, replacing

MANIFEST = "bundle.json"
GROUPS = "groups"
"""The view that marks each row's groups, for a model with per-group thresholds."""


class Manifest(Document):
    name: str
    data: Schema
    input: AnyInput
    metric: str
    weights: dict[str, float]
    """The raw output is the weighted sum of these ONNX files' outputs, plus the bias."""
    bias: list[float]
    baseline: list[float]
    """The scores that the trivial baseline gives every row."""
    corrected: list[str] = []
    """The sensitive attributes for which a correction is among the ONNX files."""
    rosters: list[Roster] = []
    """The groups that have thresholds of their own."""
    files: dict[str, str] = {}
    """The SHA-256 of every other file in the bundle."""

    @property
    def requested(self) -> Schema:
        """The schema whose features a request must have: the model's own, and the rosters'."""
        needed = {grouping.column for roster in self.rosters for grouping in roster.groupings}
        columns = [
            column.model_copy(update={"left_out": None}) if column.name in needed else column
            for column in self.data.columns
        ]
        return self.data.model_copy(update={"columns": columns})


@dataclass(frozen=True)
class Scored:
    rows: pl.DataFrame
    """The features, typed as in training."""
    scores: np.ndarray
    warnings: list[list[str]]


class Bundle:
    def __init__(self, manifest: Manifest, files: dict[str, bytes]) -> None:
        self.manifest, self.files = manifest, files
        self.schema, self.input, self.task = manifest.requested, manifest.input, manifest.data.task
        self.input.attach({n: files[n] for n in files if n not in manifest.weights})
        self._members = [(Runner(files[name]), weight) for name, weight in manifest.weights.items()]
        self._features = self.schema.features
        self._bias = np.array(manifest.bias)

    @classmethod
    def load(cls, folder: Path, cache: Path | None = None) -> Self:
        manifest = Manifest.read(folder / MANIFEST)
        manifest.input.cache_in(cache)
        files = {}
        for name, expected in manifest.files.items():
            path = folder / Path(name).name
            files[name] = path.read_bytes() if path.is_file() else b""
            if _sha256(files[name]) != expected:
                raise FullcycleError(
                    f"{path} is missing or damaged. Restore it, or run `dvc repro` to train again."
                )
        return cls(manifest, files)

    def save(self, folder: Path) -> None:
        self.manifest.files = {name: _sha256(content) for name, content in self.files.items()}
        with replacing(folder) as scratch:
            self.manifest.write(scratch / MANIFEST)
            for name, content in self.files.items():
                (scratch / name).write_bytes(content)

    def predict(self, frame: Any) -> Any:
        """`prediction` and a `probability_<class>` for each class, in the same kind of frame."""
        answers = self.answers(self.scores(self.input.with_files(as_polars(frame))))
        if isinstance(frame, pl.DataFrame | pl.LazyFrame):
            return answers
        return answers.to_pandas().set_axis(frame.index)

    def answers(self, scores: np.ndarray) -> pl.DataFrame:
        chances = {f"probability_{name}": p for name, p in self.task.probabilities(scores).items()}
        return pl.DataFrame({"prediction": self.task.decode(self.task.decide(scores)), **chances})

    def scores(self, rows: pl.DataFrame) -> np.ndarray:
        """Calibrated probabilities, or predicted values: a column for each output of the task."""
        typed = conform(rows, self.schema, self._features)
        return self._stack(
            [self.score_views(views, part.height) for part, views in self._encode(typed)]
        )

    def score_with_warnings(self, rows: pl.DataFrame) -> Scored:
        typed = conform(rows, self.schema, self._features)
        scores, warnings = [], []
        for part, views in self._encode(typed):
            scores.append(self.score_views(views, part.height))
            warnings += self.input.warnings(part, views)
        return Scored(typed, self._stack(scores), warnings)

    def score_views(self, views: Views, rows: int) -> np.ndarray:
        raw = np.tile(self._bias, (rows, 1))
        for member, weight in self._members:
            raw += weight * member(views).astype(np.float64)
        return self.task.link.activate(raw)

    def baseline_scores(self, rows: int) -> np.ndarray:
        return np.tile(self.manifest.baseline, (rows, 1))

    def _encode(self, typed: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, Views]]:
        for part in typed.iter_slices(self.input.batch_rows):
            views = self.input.encode(part)
            if rosters := self.manifest.rosters:
                views[GROUPS] = np.hstack([roster.marks(part) for roster in rosters])
            yield part, views

    def _stack(self, chunks: list[np.ndarray]) -> np.ndarray:
        return np.vstack(chunks) if chunks else np.empty((0, len(self._bias)))


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
