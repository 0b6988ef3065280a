"""The slice search, checked by simulation."""

import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

import fullcycle
from fullcycle.analysis.slices.bins import cut
from fullcycle.analysis.slices.rules import matches
from fullcycle.stats.multiple import benjamini_hochberg
from tests.projects import command


def table(rng, rows):
    numbers = {f"n{at}": rng.normal(size=rows) for at in range(3)}
    return pl.DataFrame(numbers | {f"c{at}": rng.choice(list("abcdef"), rows) for at in range(3)})


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.random(1000) < 0.1,
        lambda rng: rng.random(1000) < 0.9,
        lambda rng: rng.lognormal(0, 1.5, 1000),
    ],
    ids=["rare", "common", "heavy-tailed"],
)
def test_errors_that_ignore_the_features_seldom_give_a_slice(draw):
    rng = np.random.default_rng(0)
    rows = table(rng, 1000)
    assert sum(bool(fullcycle.find_slices(rows, draw(rng))) for _ in range(40)) <= 2


def test_luck_that_a_group_shares_is_no_slice():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(100), 20)
    rows = table(rng, 100)[group]
    draws = [(rng.random(100) < 0.2)[group] for _ in range(10)]
    assert sum(bool(fullcycle.find_slices(rows, each, groups=group)) for each in draws) <= 1
    assert sum(bool(fullcycle.find_slices(rows, each)) for each in draws) >= 9


def test_a_planted_slice_is_found_once():
    rng, hits = np.random.default_rng(0), 0
    for _ in range(10):
        rows = table(rng, 16_000)
        planted = ((rows["n1"] > 0.915) & (rows["c2"] == "b")).to_numpy()
        found = fullcycle.find_slices(rows, rng.random(16_000) < 0.1 * (1 + 2 * planted))
        hits += [set(each.columns) for each in found] == [{"n1", "c2"}]
    assert hits >= 9


def test_dates_gaps_and_levels_read_plainly_and_rank_by_excess_errors():
    rng = np.random.default_rng(0)
    days = [date(2024, 1, 1) + timedelta(int(day)) for day in rng.integers(0, 20, 6000)]
    income = np.where(rng.random(6000) < 0.1, np.nan, rng.normal(size=6000))
    rows = pl.DataFrame({"day": days, "income": income, "floor": rng.integers(0, 25, 6000) % 22})
    late, unknown, third = rows["day"] > date(2024, 1, 16), np.isnan(income), rows["floor"] == 3
    errors = rng.random(6000) < 0.03 + 0.5 * (late.to_numpy() | unknown | third.to_numpy())
    found = fullcycle.find_slices(rows.to_pandas(), errors)
    assert [each.rule for each in found] == ["day > 2024-01-16", "income is missing", "floor is 3"]
    assert found[1].rows == unknown.sum()
    assert found[1].excess_errors == pytest.approx((errors - errors.mean())[unknown].sum())
    assert errors[found[1].examples].all()


@given(st.lists(st.none() | st.floats(width=32) | st.integers(0, 3).map(float), min_size=10))
def test_each_condition_selects_the_rows_that_the_search_counted(values):
    column = pl.Series("^x$", values * 3, dtype=pl.Float64)
    for bins in cut(column):
        for start, stop in list(zip(bins.starts.tolist(), bins.stops.tolist(), strict=True))[::7]:
            counted = bins.rows[(start <= bins.bins) & (bins.bins < stop)]
            selected = matches([bins.condition(start, stop)], column.to_frame())
            assert np.flatnonzero(selected).tolist() == counted.tolist()


@pytest.mark.parametrize("rows", [0, 1, 5, 200])
def test_nothing_to_find_is_an_empty_list(rows):
    frame = pl.DataFrame({"same": [1] * rows, "none": [None] * rows, "id": np.arange(rows) + 0.5})
    assert fullcycle.find_slices(frame, np.zeros(rows)) == []
    assert fullcycle.find_slices(frame.drop("id"), np.arange(rows) % 2) == []


@pytest.mark.parametrize(
    ("errors", "message"),
    [([0, 1], "one value for each"), ([0, -1, 1], "row 2"), (["a", "b", "c"], "true or false")],
)
def test_unusable_errors_are_refused(errors, message):
    with pytest.raises(fullcycle.FullcycleError, match=message):
        fullcycle.find_slices(pl.DataFrame({"x": [1, 2, 3]}), errors)


def test_false_discovery_control_agrees_with_statsmodels():
    p_values = np.random.default_rng(0).random(30) ** 3
    assert benjamini_hochberg(p_values) == pytest.approx(
        multipletests(p_values, method="fdr_bh")[1]
    )


def test_the_command_reads_labels_and_predictions_in_different_spellings(tmp_path):
    rng = np.random.default_rng(0)
    rows, truth = table(rng, 1500), rng.random(1500) < 0.5
    wrong = rng.random(1500) < np.where(rows["c0"] == "a", 0.5, 0.05)
    outcomes = {"paid": np.where(truth, "Yes", "No"), "guess": (truth ^ wrong).astype(int)}
    rows.with_columns(**outcomes).write_csv(tmp_path / "scored.csv", separator=";")
    words = "fullcycle", "check", "slices", "scored.csv", "--label", "paid", "--prediction"
    found = json.loads(command(*words, "guess", "--json", cwd=tmp_path).stdout)
    assert [each["rule"] for each in found] == ["c0 is a"]
    assert "Did you mean 'guess'" in command(*words, "gues", cwd=tmp_path, ok=False).stderr
