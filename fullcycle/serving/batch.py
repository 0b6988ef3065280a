"""Scores a source of any size in flat memory, and writes the answers whole or not at all."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from fullcycle.cluster import spread
from fullcycle.errors import FullcycleError
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.writing import Ids, append
from fullcycle.schema.columns import PATH
from fullcycle.schema.frames import require_column
from fullcycle.serving.model import Model, Outcome
from fullcycle.serving.outputs import writer_for
from fullcycle.storage import scratch_beside

_MOST_EXAMPLES = 5
_LEAST_STEP = 1024


@dataclass
class Batch:
    model: Model
    keep: Sequence[str] = ()
    """Columns that are copied to the output."""
    progress: Callable[[int], None] = lambda rows: None
    rows: int = 0
    warned: int = 0
    warnings: list[str] = field(default_factory=list)
    """The first few."""

    def run(self, parts: Iterator[pl.DataFrame], out: Path, log: PredictionLog | None) -> None:
        write, scored = writer_for(out), self._scored(parts)
        if log is None:
            token = Ids.fresh(1, 0).token
            write(
                answers.insert_column(0, Ids(token, first, answers.height).to_series())
                for first, answers, _ in scored
            )
            return
        # Nothing is logged until every row is scored, so a run that stops at a bad row and is
        # made again does not count its traffic twice.
        with scratch_beside(out) as folder:
            held = [
                _hold(folder / str(first), answers, outcome) for first, answers, outcome in scored
            ]
            now = datetime.now(UTC)  # rows with one time are one batch to the monitor
            write(self._logged(log, each, now) for each in held)

    def _scored(self, parts: Iterator[pl.DataFrame]) -> Iterator[tuple[int, pl.DataFrame, Outcome]]:
        for part, outcome in self._outcomes(parts):
            warned = [row for row, found in enumerate(outcome.warnings) if found]
            for row in warned[: _MOST_EXAMPLES - len(self.warnings)]:
                self.warnings.append(f"Row {self.rows + row + 1:,}, {outcome.warnings[row][0]}")
            answers = self.model.bundle.answers(outcome.scores)
            answers = pl.DataFrame([*self._kept(part, answers), *answers])
            yield self.rows + 1, answers, outcome
            self.rows, self.warned = self.rows + part.height, self.warned + len(warned)
            self.progress(self.rows)
        if not self.rows:
            raise FullcycleError("The source has no rows to score.")

    def _outcomes(self, parts: Iterator[pl.DataFrame]) -> Iterator[tuple[pl.DataFrame, Outcome]]:
        """Two steps are under way at once, so no core idles while the files are read and written.

        Steps are short, so that progress shows and Ctrl-C is heard with a slow model too.
        """
        size = max(self.model.bundle.input.batch_rows, _LEAST_STEP)
        steps = (step for part in parts for step in part.iter_slices(size))
        for step, outcome in spread(partial(_attempt, self.model), steps, threads=2):
            if isinstance(outcome, FullcycleError):
                raise self._located(step, outcome)
            yield step, outcome

    def _kept(self, part: pl.DataFrame, answers: pl.DataFrame) -> Iterator[pl.Series]:
        paths = [PATH] if self.model.files and PATH in part.columns else []
        for name in dict.fromkeys([*paths, *self.keep]):
            if name in ("prediction_id", *answers.columns):
                raise FullcycleError(f"--keep: the output has a column {name!r} of its own.")
            yield require_column(part, name, "--keep").alias(name)

    def _located(self, part: pl.DataFrame, error: FullcycleError) -> FullcycleError:
        """The error of the first row at fault, counted from the start of the source."""
        first = self.rows + 1
        while part.height > 1 and str(error).startswith("Row "):
            half = part.head(part.height // 2)
            try:
                self.model.score(half)
                first, part = first + half.height, part.slice(half.height)
            except FullcycleError as earlier:
                part, error = half, earlier
        return FullcycleError(re.sub(r"^Row \d+", f"Row {first}", str(error)))

    def _logged(self, log: PredictionLog, held: Path, at: datetime) -> pl.DataFrame:
        answers, rows = (pl.read_parquet(held / name, glob=False) for name in ("answers", "rows"))
        scores = np.load(held / "scores.npy")
        ids = append(log, self.model.version, rows, scores, answers=answers["prediction"], at=at)
        return answers.insert_column(0, ids.to_series())


def _attempt(model: Model, step: pl.DataFrame) -> Outcome | FullcycleError:
    try:
        return model.score(step)
    except FullcycleError as error:
        return error


def _hold(folder: Path, answers: pl.DataFrame, outcome: Outcome) -> Path:
    folder.mkdir(parents=True)
    answers.write_parquet(folder / "answers", compression="lz4", statistics=False)
    outcome.rows.write_parquet(folder / "rows", compression="lz4", statistics=False)
    np.save(folder / "scores.npy", outcome.scores)
    return folder
