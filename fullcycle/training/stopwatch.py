"""Adds up time spent. It is only reported: no choice depends on it."""

import time


class Stopwatch:
    seconds = 0.0

    def __enter__(self) -> None:
        self._start = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter() - self._start
