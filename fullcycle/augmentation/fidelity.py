"""How like the real rows new table rows are, and whether some are all but copies."""

import numpy as np
import polars as pl
from sklearn.neighbors import NearestNeighbors

from fullcycle.augmentation.tables import positions
from fullcycle.reports.augment import Fidelity

SAMPLE = 2_000
MOST_REAL_ROWS = 20_000
CLOSE_QUANTILE = 0.05


def fidelity(real: pl.DataFrame, made: pl.DataFrame, names: list[str]) -> Fidelity:
    real = real.gather_every(1 + real.height // MOST_REAL_ROWS)
    old = positions(real, real, names)
    new = positions(real, made.gather_every(1 + made.height // SAMPLE), names)
    gaps = [_largest_gap(*pair) for pair in zip(old.T, new.T, strict=True)]
    index = NearestNeighbors(n_neighbors=2).fit(old)
    between_real = index.kneighbors(old[:: 1 + len(old) // SAMPLE])[0][:, 1]
    to_real = index.kneighbors(new)[0][:, 0]
    return Fidelity(
        columns=1 - np.mean(gaps),
        pairs=1 - np.abs(_correlations(old) - _correlations(new)).mean() / 2,
        too_close=(to_real <= np.quantile(between_real, CLOSE_QUANTILE)).mean(),
    )


def _largest_gap(old: np.ndarray, new: np.ndarray) -> float:
    """Between the two cumulative distributions."""
    at = np.concatenate([old, new])
    shares = [np.searchsorted(np.sort(each), at, "right") / len(each) for each in (old, new)]
    return float(np.abs(shares[0] - shares[1]).max())


def _correlations(points: np.ndarray) -> np.ndarray:
    standard = (points - points.mean(axis=0)) / np.maximum(points.std(axis=0), 1e-12)
    return standard.T @ standard / len(points)
