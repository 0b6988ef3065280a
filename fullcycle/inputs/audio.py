"""Sound, as a log-mel spectrogram: a series with a channel for each band."""

from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from fullcycle.inputs.base import Views
from fullcycle.inputs.decoding import read_sound
from fullcycle.inputs.files import FileInput, some_files
from fullcycle.inputs.signal import Series
from fullcycle.params.train import Train
from fullcycle.schema.columns import Column

HIGHEST_RATE = 16_000
BANDS = 32
WINDOW_SECONDS, HOP_SECONDS = 0.032, 0.012
MOST_STEPS = 256
# What lies further than this below a clip's loudest moment counts as silence.
RANGE_DB = 60.0
# The view `dense` holds each band's mean over this many stretches of the clip.
STRETCHES = 4


class Audio(Series, FileInput):
    name: str = "audio"
    rate: int
    steps: int
    merged: int
    """How many frames make one step. Long clips get coarser steps."""

    @classmethod
    def fit(cls, rows: pl.DataFrame, features: list[Column], settings: Train) -> Self:
        column = features[0].name
        sounds = (read_sound(content) for content in some_files(rows, column))
        seconds, rates = zip(
            *((len(samples) / rate, rate) for samples, rate in sounds), strict=True
        )
        frames = max(int(np.quantile(seconds, 0.98) / HOP_SECONDS), STRETCHES)
        merged = -(-frames // MOST_STEPS)
        rate = min(int(np.quantile(rates, 0.5, method="lower")), HIGHEST_RATE)
        self = cls(column=column, rate=rate, steps=frames // merged, merged=merged)
        return self.fit_convolutions(rows, settings.seed)

    def encode(self, rows: pl.DataFrame) -> Views:
        views = Views(
            decibels=lambda: self.decoded(rows, self._decibels, np.float32, (self.steps, BANDS)),
            series=lambda: _relative(views["decibels"]),
            dense=lambda: _profile(views["series"], views["decibels"]),
        )
        return self.with_convolutions(views)

    def summarise(self, rows: pl.DataFrame) -> pl.DataFrame:
        views = self.encode(rows)
        series = views["series"] - views["series"].min(initial=-1)
        by_band, sounding = series.sum(axis=1) + 1e-6, series.max(axis=2) > 0
        found = {
            "loudness (dB)": views["decibels"].max(axis=(1, 2)),
            "duration (s)": sounding.sum(axis=1) * self.merged * HOP_SECONDS,
            "pitch (mel band)": by_band @ np.arange(BANDS) / by_band.sum(axis=1),
            "fullness": series.mean(axis=(1, 2)),
        }
        return pl.DataFrame(found).cast(pl.Float64)

    def _decibels(self, content: bytes) -> np.ndarray:
        samples, _ = read_sound(content, self.rate)
        width, hop = self._filters.shape[0] * 2 - 2, max(round(HOP_SECONDS * self.rate), 1)
        frames = self.steps * self.merged
        padded = np.pad(samples, (width // 2, max(frames * hop + width - len(samples), width)))
        windows = np.lib.stride_tricks.sliding_window_view(padded, width)[::hop]
        power = np.abs(np.fft.rfft(windows * np.hanning(width))) ** 2 @ self._filters
        # Of a clip that is too long, keep the stretch with the most in it.
        totals = np.concatenate([[0], np.cumsum(np.sqrt(power.sum(axis=1)))])
        start = int(np.argmax(totals[frames:] - totals[:-frames]))
        kept = power[start : start + frames].reshape(self.steps, self.merged, BANDS).mean(axis=1)
        return 10 * np.log10(kept + 1e-12)

    @cached_property
    def _filters(self) -> np.ndarray:
        """Triangles, evenly spaced on the mel scale: frequencies by bands."""
        hertz = np.fft.rfftfreq(max(round(WINDOW_SECONDS * self.rate / 2), 2) * 2, 1 / self.rate)
        mels = np.log1p(hertz / 700)
        centres, spacing = np.linspace(0, mels[-1], BANDS + 2, retstep=True)
        return np.maximum(0, 1 - np.abs(mels[:, None] - centres[1:-1]) / spacing)


def _relative(decibels: np.ndarray) -> np.ndarray:
    """From -1 for silence to 3 for a clip's loudest moment, whatever the gain."""
    below = decibels - decibels.max(axis=(1, 2), keepdims=True)
    return np.maximum(below / RANGE_DB, -1) * 4 + 3


def _profile(series: np.ndarray, decibels: np.ndarray) -> np.ndarray:
    means = [part.mean(axis=1) for part in np.array_split(series, STRETCHES, axis=1)]
    return np.hstack([*means, series.std(axis=1), decibels.max(axis=(1, 2))[:, None] / 10])
