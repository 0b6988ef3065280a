"""What the model relies on: how much worse it does when a column is shuffled."""

import numpy as np
import polars as pl

from fullcycle.analysis.refits import Twin
from fullcycle.analysis.yardstick import Yardstick
from fullcycle.reports.analyze import Reliance

LEAST_ROWS, MOST_ROWS = 50, 2_000
MOST_REPORTED = 30


def importance(
    twin: Twin, rows: pl.DataFrame, features: list[str], judge: Yardstick
) -> list[Reliance]:
    """The most important first."""
    rng = np.random.default_rng(0)
    count = int(np.clip(twin.affordable_rows // len(features), LEAST_ROWS, MOST_ROWS))
    sample = rng.permutation(rows.height)[:count]
    rows, judge = rows[features][sample], judge.take(sample)
    blocks = np.clip(twin.affordable_rows // rows.height, 2, len(features))
    intact, found = twin.score(rows), []
    for block in np.array_split(np.array(features, dtype=object), blocks):
        # The sample is in random order, so each row gets the values of a random other one.
        others = rows[block.tolist()][np.roll(np.arange(rows.height), 1)]
        loss = judge.gain(twin.score(rows.with_columns(others.get_columns())), intact)
        found.append(Reliance(columns=block.tolist(), loss=loss))
    return sorted(found, key=lambda each: -each.loss.value)[:MOST_REPORTED]
