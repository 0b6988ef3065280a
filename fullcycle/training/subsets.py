"""Samples of the train rows, for learning curves and for the train-dev check."""

import numpy as np

from fullcycle.data.hashing import hash_rows, mix
from fullcycle.training.setup import Setup

# With fewer groups than this, a sample of whole groups is too coarse for a curve.
LEAST_GROUPS = 50


def nested_order(setup: Setup) -> np.ndarray:
    """The train rows in an order whose every start is a fair sample.

    More data means new groups, where there are groups. Otherwise classes keep their shares.
    """
    train, rng = setup.dev.fit, np.random.default_rng(setup.problem.settings.seed)
    groups, group = np.unique(setup.units[train], return_inverse=True)
    if setup.schema.group and len(groups) >= LEAST_GROUPS:
        return train[np.argsort(rng.permutation(len(groups))[group], kind="stable")]
    strata, place = setup.problem.task.strata(setup.problem.truth[train]), np.empty(len(train))
    for stratum in np.unique(strata):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        place[members] = np.arange(len(members)) / len(members)
    return train[np.argsort(place, kind="stable")]


def apart(setup: Setup, share: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Train rows to learn from, in random order, and others from the same times and groups.

    Copies of a row stay together.
    """
    train = setup.dev.fit
    features = setup.rows[[column.name for column in setup.schema.features]].head(len(train))
    order = train[np.argsort(draws := mix(hash_rows(features, len(train))), kind="stable")]
    last_kept_out = draws[order[min(int(share * len(train)), most)]]
    count = min(int((draws <= last_kept_out).sum()), len(train) // 2)
    return order[count:], order[:count]
