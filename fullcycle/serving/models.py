"""Keeps the versions that the registry calls for loaded, and swaps them without a pause."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import polars as pl

from fullcycle.errors import FullcycleError
from fullcycle.params.serve import Serve
from fullcycle.release.history import Trial
from fullcycle.release.registry import Registry
from fullcycle.serving.metrics import LIVE_VERSION, LOAD_FAILURES
from fullcycle.serving.model import Model
from fullcycle.serving.refusal import RefusalError

_POLL_SECONDS = 0.2
_RETRY_SECONDS = 5
logger = logging.getLogger("uvicorn.error")


@dataclass(frozen=True)
class Lineup:
    live: Model
    trial: Trial | None = None
    tried: Model | None = None


class Models:
    def __init__(self, registry: Registry, settings: Serve) -> None:
        self.registry, self._settings = registry, settings
        self.lineup: Lineup | None = None
        self.problem: str | None = None
        """Why the lineup is not the one that the registry calls for."""
        self._seen: object = None
        self._tried_at = 0.0
        self.refresh()

    def ready(self) -> Lineup:
        if self.lineup is None:
            raise RefusalError(503, self.problem or "No model is live yet.")
        return self.lineup

    @contextmanager
    def following(self) -> Iterator[None]:
        stop = threading.Event()

        def follow() -> None:
            while not stop.wait(_POLL_SECONDS):
                self.refresh()

        thread = threading.Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def refresh(self) -> None:
        stamp = self.registry.stamp()
        overdue = self.problem and time.monotonic() - self._tried_at > _RETRY_SECONDS
        if stamp == self._seen and not overdue:
            return
        self._seen, self._tried_at = stamp, time.monotonic()
        try:
            self._line_up()
            self.problem = None
        except Exception as error:  # whatever is wrong with the new model, the old one goes on
            kept = f" v{self.lineup.live.version} goes on answering." if self.lineup else ""
            if (problem := f"{error}{kept}") != self.problem:
                logger.error(problem)
                LOAD_FAILURES.inc(stamp != ())
            self.problem = problem

    def _line_up(self) -> None:
        history, before = self.registry.history(), self.lineup
        if before and before.trial and before.trial != history.trial:
            # A canary stops at once, even if what follows it does not load.
            self.lineup = Lineup(before.live)
        live = self._model(history.live or self.registry.live(), before)
        if self.lineup is None or self.lineup.live is not live:
            self.lineup = Lineup(live)
            LIVE_VERSION.set(live.version)
            if before:
                logger.warning(f"v{live.version} is live.")
        if trial := history.trial:
            self.lineup = Lineup(live, trial, self._model(trial.version, before))

    def _model(self, version: int, before: Lineup | None) -> Model:
        for loaded in (before.live, before.tried) if before else ():
            if loaded and loaded.version == version:
                return loaded
        model = Model.load(self.registry, version, self._settings)
        # The first call is the slow one. A model of files refuses an empty row, which is no fault.
        with suppress(FullcycleError):
            model.score(pl.DataFrame({column.name: [None] for column in model.features}))
        return model
