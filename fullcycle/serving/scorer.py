"""Scores and logs together the requests that are waiting at the same moment."""

import asyncio
import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import polars as pl

from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.database import LogError
from fullcycle.monitoring.log.writing import Rival, append
from fullcycle.serving.metrics import TRIAL_FAILURES, WARNED, predictions_by
from fullcycle.serving.model import Model, Outcome
from fullcycle.serving.models import Lineup, Models
from fullcycle.serving.rows import Row, as_frame

_QUICK_SECONDS = 0.02
_SMALL_BYTES = 2**16


@dataclass(slots=True)
class Answer:
    version: int
    ids: list[str]
    predictions: list[Any]
    probabilities: dict[str, list[float]]
    warnings: list[list[str]]


@dataclass(slots=True)
class Job:
    rows: Sequence[Row]
    size: int
    arrived: float
    pinned: bool
    done: asyncio.Future[Answer]
    result: Answer | Exception | None = None


class Scorer:
    def __init__(self, models: Models, log: PredictionLog) -> None:
        self._models, self._log = models, log
        self._waiting: list[Job] = []
        self._draining: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1)
        self._last_seconds = 0.0

    def answer(
        self, rows: Sequence[Row], size: int, arrived: float, pinned: bool
    ) -> asyncio.Future[Answer]:
        """Done once the answer is in the log. `size` is the request's, in bytes."""
        loop = asyncio.get_running_loop()
        self._waiting.append(job := Job(rows, size, arrived, pinned, loop.create_future()))
        self._draining = self._draining or loop.create_task(self._drain())
        return job.done

    async def _drain(self) -> None:
        while jobs := self._waiting:
            self._waiting, start = [], perf_counter()
            if self._will_be_quick(jobs):
                self._settle_all(jobs)
            else:
                await asyncio.wrap_future(self._thread.submit(self._settle_all, jobs))
            self._last_seconds = perf_counter() - start
            for job in (job for job in jobs if not job.done.cancelled()):
                if isinstance(job.result, Answer):
                    job.done.set_result(job.result)
                else:
                    job.done.set_exception(job.result or RuntimeError)
        self._draining = None

    def _will_be_quick(self, jobs: list[Job]) -> bool:
        """Handing work to a thread takes longer than scoring a few rows in the event loop."""
        if self._models.ready().live.files or self._log.database.is_remote:
            return False
        return self._last_seconds < _QUICK_SECONDS and sum(job.size for job in jobs) < _SMALL_BYTES

    def _settle_all(self, jobs: list[Job]) -> None:
        lineup = self._models.ready()
        share = lineup.trial.share if lineup.trial else 0
        groups: dict[bool, list[Job]] = {}
        for job in jobs:
            groups.setdefault(not job.pinned and random.random() < share, []).append(job)
        for on_trial, group in groups.items():
            self._settle(lineup if on_trial else Lineup(lineup.live), group)

    def _settle(self, lineup: Lineup, jobs: list[Job]) -> None:
        """A batch that fails is halved until the request at fault stands alone."""
        try:
            self._score(lineup, jobs)
        except (Exception, pl.exceptions.PanicException) as error:
            if len(jobs) > 1 and not isinstance(error, LogError):
                self._settle(lineup, jobs[: len(jobs) // 2])
                self._settle(lineup, jobs[len(jobs) // 2 :])
                return
            for job in jobs:
                job.result = error if isinstance(error, Exception) else RuntimeError(error)

    def _score(self, lineup: Lineup, jobs: list[Job]) -> None:
        rows = [row for job in jobs for row in job.rows]
        model, rival = lineup.live, None
        outcome = model.score(as_frame(rows, model))
        if lineup.trial and lineup.tried and (tried := _attempt(lineup.tried, rows)):
            rival = Rival(lineup.tried.version, tried.scores)
            if lineup.trial.mode == "canary":
                model, outcome, rival = lineup.tried, tried, Rival(model.version, outcome.scores)
        predictions, now = model.predictions(outcome.scores), perf_counter()
        ids = append(
            self._log,
            model.version,
            outcome.rows,
            outcome.scores,
            answers=predictions,
            latency=[now - job.arrived for job in jobs for _ in job.rows],
            rival=rival,
        ).to_list()
        predictions_by(model.version).inc(len(rows))
        if warned := sum(map(bool, outcome.warnings)):
            WARNED.inc(warned)
        chances = model.bundle.task.probabilities(outcome.scores)
        listed, end = [(name, each.tolist()) for name, each in chances.items()], 0
        for job in jobs:
            own = slice(end, end := end + len(job.rows))
            shares = {name: each[own] for name, each in listed}
            job.result = Answer(
                model.version, ids[own], predictions[own], shares, outcome.warnings[own]
            )


def _attempt(model: Model, rows: Sequence[Row]) -> Outcome | None:
    """The live version answers what the one on trial cannot, say for lack of a new column."""
    try:
        return model.score(as_frame(rows, model))
    except Exception:
        TRIAL_FAILURES.inc(len(rows))
        return None
