"""Divides the training rows into the parts that cross-validation holds out in turn.

A new row is made from rows of one part alone. So a fold can take everything that came from
its own training rows, and none of it owes anything to a held-out row.
"""

import numpy as np

PARTS = 3


def parts(units: np.ndarray) -> list[np.ndarray]:
    """Positions by part. Duplicates and groups stay whole."""
    distinct, unit = np.unique(units, return_inverse=True)
    return [np.flatnonzero(unit % PARTS == part) for part in range(min(PARTS, len(distinct)))]
