"""A few rows take short cuts, which must lead where the long way does."""

import subprocess
import sys

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from fullcycle.inputs.table import Table
from fullcycle.params.train import Train
from fullcycle.schema.columns import Column, Schema
from fullcycle.schema.conform import conform
from fullcycle.tasks import Regression

COLUMNS = [
    Column(name="size", kind="number"),
    Column(name="plain", kind="category"),
    Column(name="code", kind="category", digits=3),
]
TYPES = {"size": pl.Float64, "plain": pl.String, "code": pl.String}
WORDS = st.sampled_from([None, "", "7", "007", "7.0", "a", "A", " a", "NA", "ΟΔΟΣ", "οδος", "İ"])
ROWS = st.lists(st.tuples(st.none() | st.floats(width=32), WORDS, WORDS), min_size=1, max_size=3)


@given(ROWS, st.sampled_from([[], ["a", "0"]]))
def test_a_few_rows_are_typed_and_encoded_as_many_are(rows, missing):
    schema = Schema(columns=COLUMNS, task=Regression(targets=["y"]), missing=missing)
    few, many = (pl.DataFrame(rows * copies, TYPES, orient="row") for copies in (1, 300))
    typed = conform(many, schema, COLUMNS)
    for _ in range(2):
        assert conform(few, schema, COLUMNS).equals(typed.head(len(rows)))
    seen = pl.DataFrame([(1.0, "a", "007"), (2.0, "ΟΔΟΣ", "İ")], TYPES, orient="row")
    table = Table.fit(seen, COLUMNS, Train())
    quick, slow = (table.encode(each)["dense"] for each in (typed.head(len(rows)), typed))
    np.testing.assert_array_equal(quick, slow[: len(rows)])


def test_numpy_is_not_imported_before_the_launch_has_limited_its_threads():
    modules = "sys, fullcycle.cli.app, fullcycle.cli.serve, fullcycle.serving.standalone"
    subprocess.run(
        [sys.executable, "-c", f"import {modules}; assert 'numpy' not in sys.modules"], check=True
    )
