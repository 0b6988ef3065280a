"""A small table with every kind of column, and the three stages as plain functions."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from fullcycle.data.collection import collect
from fullcycle.data.splitting import divide
from fullcycle.params.data import Data, Split
from fullcycle.schema.columns import PROBLEM


def orders(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    amount = rng.lognormal(6, 1, rows).round(2)
    return pl.DataFrame(
        {
            "id": [f"o{seed}-{number}" for number in range(rows)],
            "amount": amount,
            "items": rng.integers(1, 9, rows),
            "city": rng.choice(["Zürich", "Málaga", "New York"], rows),
            "zip": rng.choice(["01234", "10115", "00501"], rows),
            "gift": rng.choice(["yes", "no"], rows),
            "day": [date(2020, 1, 1) + timedelta(int(n)) for n in rng.integers(0, 900, rows)],
            "returned": np.where(np.log(amount) + rng.logistic(size=rows) > 7, "back", "kept"),
        }
    )


def collected(folder, data, draft=False, **settings):
    """`data` is a frame, the text or bytes of a file, or None if `source` is given."""
    if data is not None:
        text = data.write_csv() if isinstance(data, pl.DataFrame) else data
        (folder / "data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    collection = collect(
        Data(**{"source": "data.csv"} | settings), folder, folder / "contract.json"
    )
    if draft:
        collection.draft_contract(folder / "contract.json")
    return collection


def divided(folder, data, **settings):
    collection = collected(folder, data, **settings)
    return divide(collection.rows.drop(PROBLEM), collection.schema, Split())


def changed(frame, column, cells):
    """The frame with some cells of a column retyped."""
    values = frame[column].cast(pl.String).scatter(list(cells), list(cells.values()))
    return frame.with_columns(values)


def kinds(collection):
    return {column.name: column.left_out or column.kind for column in collection.schema.columns}
