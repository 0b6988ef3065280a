"""Features of a series from random convolutions, after ROCKET (Dempster and others, 2020).

With a linear model they rival deep networks on small data, and take seconds.
"""

import io
from dataclasses import dataclass
from typing import Self

import numpy as np

TAPS = 9
FILTERS = 1000
MOST_CHANNELS_MIXED = 6
LEVELS = 3
FITTED_ROWS = 200
CHUNK_VALUES = 2_000_000


@dataclass
class Convolutions:
    """For each filter: its peak, and how often it passes each of a few levels."""

    dilations: np.ndarray
    kernels: np.ndarray
    """Dilations by (channels times taps) by filters."""
    levels: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, series: np.ndarray, seed: int) -> Self:
        """`series` is rows by steps by channels."""
        rng, (rows, steps, channels) = np.random.default_rng(seed), series.shape
        widest = max((steps - 1) / (TAPS - 1), 1)
        dilations = np.unique(np.geomspace(1, widest, 8).astype(int))
        filters = FILTERS // len(dilations)
        kernels = rng.normal(size=(len(dilations), channels, TAPS, filters))
        mixed = rng.integers(1, MOST_CHANNELS_MIXED + 1, filters)
        rank = rng.random((len(dilations), channels, 1, filters)).argsort(axis=1)
        kernels *= rank < mixed
        kernels -= kernels.mean(axis=2, keepdims=True) * (rng.random(filters) < 0.75)
        empty = np.zeros(1)
        self = cls(dilations, kernels.reshape(len(dilations), -1, filters), empty, empty, empty + 1)
        sample = series[:: 1 + rows // FITTED_ROWS]
        self.levels = np.array([self._levels(sample, at, rng) for at in range(len(dilations))])
        features = self(sample)
        # The whole vector has a length near 1 unless the series is unusual.
        self.mean = features.mean(axis=0)
        self.scale = (features.std(axis=0) + 0.01) * np.sqrt(features.shape[1])
        return self

    def __call__(self, series: np.ndarray) -> np.ndarray:
        pieces = 1 + len(series) * series.shape[1] * self.kernels.shape[2] // CHUNK_VALUES
        parts = np.array_split(series, min(pieces, len(series)))
        return np.vstack(
            [(self._pooled(part) - self.mean) / self.scale for part in parts], dtype=np.float32
        )

    def to_bytes(self) -> bytes:
        np.savez(stream := io.BytesIO(), **vars(self))
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(**np.load(io.BytesIO(content)))

    def _pooled(self, series: np.ndarray) -> np.ndarray:
        features = []
        for at, levels in enumerate(self.levels):
            response = self._response(series, at)
            features.append(response.max(axis=1))
            features += [(response > level).mean(axis=1) for level in levels]
        return np.hstack(features)

    def _response(self, series: np.ndarray, at: int) -> np.ndarray:
        """In float64, so that rounding, which varies with the batch, never crosses a level."""
        dilation = self.dilations[at]
        reach = dilation * (TAPS // 2)
        padded = np.pad(series.astype(np.float64), ((0, 0), (reach, reach), (0, 0)), mode="edge")
        windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=1)
        flat = windows[..., ::dilation].reshape(-1, self.kernels.shape[1])
        return (flat @ self.kernels[at]).reshape(*series.shape[:2], -1)

    def _levels(self, sample: np.ndarray, at: int, rng: np.random.Generator) -> np.ndarray:
        response = self._response(sample[:: 1 + len(sample) // 32], at)
        values = response.reshape(-1, response.shape[2])
        drawn = rng.integers(len(values), size=(LEVELS, values.shape[1]))
        return np.take_along_axis(values, drawn, axis=0) + 1e-6
