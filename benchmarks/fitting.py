"""Training and refits in this process, on a frame, for the benchmarks of the diagnosis."""

import tempfile
from pathlib import Path

from fullcycle.data.collection import collect
from fullcycle.data.splitting import divide
from fullcycle.params.data import Data, Split
from fullcycle.schema.columns import PROBLEM


def sides(frame, target, seed=0, dev=0.2, test=0.01):
    """The schema, and the rows of each side, as the stages would make them."""
    with tempfile.TemporaryDirectory() as name:
        frame.to_csv((folder := Path(name)) / "rows.csv", index=False)
        found = collect(Data(source="rows.csv", target=[target]), folder, folder / "contract.json")
    rows = found.rows.filter(found.rows[PROBLEM].is_null()).drop(PROBLEM)
    return found.schema, divide(rows, found.schema, Split(dev=dev, test=test, seed=seed)).sides
