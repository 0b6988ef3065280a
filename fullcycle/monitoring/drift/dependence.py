"""How much less than independent rows a run of consecutive rows tells.

Seasons and bursts make neighbours alike. The shares in blocks of rows then vary more than chance
allows, and the ratio of the two variances is how many rows are worth one.
"""

import numpy as np
from scipy.special import chdtrc, chdtri

BLOCKS = 10
# Blocks miss what is slower than themselves, so a ratio that is clearly above 1 is raised.
_CAUTION = 2.0
_LEFT_BY_SKIPPING = 0.7


def variance_ratio(
    codes: np.ndarray, ordered: bool, blocks: int = BLOCKS, stepless: bool = False
) -> float:
    """`stepless` compares neighbouring blocks and skips the largest jumps, which may be drift."""
    rows = len(codes) // blocks
    if rows < 2:
        return 1.0
    size = int(codes.max()) + 1
    cells = np.repeat(np.arange(blocks), rows) * size + codes[: blocks * rows]
    shares = np.bincount(cells, minlength=blocks * size).reshape(blocks, size) / rows
    if ordered:
        shares = shares.cumsum(axis=1)
    chance = float(shares.mean(axis=0) @ (1 - shares.mean(axis=0))) / rows
    variance = shares.var(axis=0, ddof=1).sum()
    if stepless:
        jumps = np.sort((np.diff(shares, axis=0) ** 2).sum(axis=1)) / 2
        variance = jumps[:-2].mean() / _LEFT_BY_SKIPPING
    return float(variance / chance) if chance > 1e-12 else 1.0


def window_ratio(codes: np.ndarray, ordered: bool) -> float:
    """The ratio within one window. Its few blocks can miss what neighbouring rows show plainly."""
    ratio = variance_ratio(codes, ordered, stepless=True)
    if len(codes) < 5 * BLOCKS or not ordered or not np.ptp(codes):
        return ratio
    centred = codes - codes.mean()
    memory = min(float(centred[1:] @ centred[:-1] / (centred @ centred)), 0.99)
    return max(ratio, (1 + memory) / (1 - memory)) if memory > 0.5 else ratio


def rows_worth_one(ratio: float, freedom: int, presumed: float = 1.0) -> float:
    """The most that the ratio may well be; no more than `presumed` unless clearly above 1."""
    most = _CAUTION * ratio * freedom / float(chdtri(freedom, 0.8))
    return most if chdtrc(freedom, ratio * freedom) <= 0.01 else min(max(most, 1), presumed)


def by_length(codes: np.ndarray, ordered: bool) -> dict[int, float]:
    """`rows_worth_one` for runs of several lengths, the shortest first."""
    found, shorter = {}, 1.0
    for blocks in [2**step for step in range(11, 1, -1) if 2**step * 10 <= len(codes)]:
        # Long runs are too few to show again what the shorter ones did.
        shorter = rows_worth_one(variance_ratio(codes, ordered, blocks), blocks - 1, shorter)
        found[len(codes) // blocks] = shorter
    return found
