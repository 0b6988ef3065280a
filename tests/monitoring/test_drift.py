import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import signal, stats

from fullcycle import FullcycleError, check_drift
from fullcycle.monitoring.drift.reference import Reference
from fullcycle.monitoring.drift.shift import deviance
from fullcycle.monitoring.drift.stream import judge
from tests.projects import command, customers


def people(rows, seed):
    random = np.random.default_rng(seed)
    extra = {
        "gain": random.exponential(500, rows) * (random.random(rows) < 0.08),
        "town": (random.zipf(1.3, rows) % 3000).astype(str),
        "shop": random.integers(60, size=rows).astype(str),
    }
    return customers(rows, seed).drop("churned").with_columns(**extra)


def statuses(found):
    return {each.column: each.status for each in found.columns}


@pytest.mark.parametrize(("reference", "window"), [(1000, 200), (1000, 20_000), (300, 30)])
def test_unchanged_rows_are_seldom_flagged(reference, window):
    found = [check_drift(people(reference, n), people(window, 1000 + n)) for n in range(40)]
    assert sum(bool(each.drifted or each.joint) for each in found) <= 2


@pytest.mark.parametrize(
    ("change", "aspect"),
    [
        (pl.col("spend") * 1.3, "values"),
        (pl.col("age") * 0.5 + 24, "values"),
        (pl.when(pl.int_range(pl.len()) % 12 > 0).then("age"), "missing"),
        (pl.when(pl.int_range(pl.len()) % 12 > 0).then("plan").otherwise(pl.lit("max")), "new"),
        (pl.col("town") + "b", "new"),
    ],
)
def test_each_kind_of_change_is_named(change, aspect):
    found = check_drift(people(3000, 0), people(1000, 1).with_columns(change))
    assert found.drifted == [change.meta.output_name()]
    assert found.columns[0].aspect == aspect


def test_categories_seen_once_show_how_often_new_ones_come():
    old, new = ([f"{side}{n}" for n in range(40)] + ["usual"] * 960 for side in "ab")
    tables = [pl.DataFrame({"land": lands[20:]}) for lands in (old, new)]
    assert check_drift(*tables, min_shift=0.05).drifted == []


def test_a_sure_but_tiny_change_does_not_matter():
    old, new = np.random.default_rng(0).normal(size=(2, 200_000))
    found = check_drift(pd.DataFrame({"x": old}), pd.DataFrame({"x": new + 0.05}))
    assert found.columns[0].p_value < 1e-9
    assert found.drifted == []


def test_a_change_that_no_column_shows_alone():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 1000))
    found = check_drift(pl.DataFrame({"a": a, "b": a + b}), pl.DataFrame({"a": c, "b": d - c}))
    assert found.drifted == []
    assert found.joint.startswith("a and b go together differently")


def test_odd_columns_get_a_status_and_end_nothing():
    def table(start):
        days = pd.date_range("2020", periods=600)[start:][:300]
        numbers = np.arange(start, start + 300)
        columns = {"n": numbers, "code": [f"c{n}" for n in numbers], "day": days, "flat": 1}
        columns |= {"text day": days.astype(str), "void": None, "list": [[1]] * 300, "x": np.inf}
        return pd.DataFrame(columns)

    found = statuses(check_drift(table(0).assign(gone=1), table(300)))
    assert found == {
        "n": "id",
        "code": "id",
        "day": "time",
        "text day": "time",
        "gone": "absent",
        "flat": "constant",
        "list": "constant",
        "x": "constant",
        "void": "empty",
    }
    assert check_drift(table(0), table(0).assign(flat=2, void="a")).drifted == ["flat", "void"]


def test_findings_are_ranked_by_importance():
    current = people(1000, 1).with_columns(pl.col("age") + 30, pl.col("spend") * 1.4)
    assert check_drift(people(1000, 0), current).drifted == ["age", "spend"]
    assert check_drift(people(1000, 0), current, importance={"spend": 1}).drifted[0] == "spend"


def test_tables_that_cannot_be_compared():
    with pytest.raises(FullcycleError, match="no rows"):
        check_drift(people(50, 0), people(50, 0).clear())
    with pytest.raises(FullcycleError, match="share no column"):
        check_drift(people(50, 0), pl.DataFrame({"other": [1]}))


@pytest.mark.parametrize(("before", "after"), [(100, 45), (5, 8), (0, 5), (500, 60), (30, 0)])
def test_the_test_of_a_share_is_close_to_fishers(before, after):
    exact = stats.fisher_exact([[before, 1000 - before], [after, 200 - after]]).pvalue
    assert 0.5 < stats.chi2.sf(deviance(before, 1000, after, 200), 1) / exact < 3


def alarms(rows, in_time_order):
    """The windows of 200 that end with an alarm, after a reference of 4,000."""
    table = pl.DataFrame(rows, schema=["a", "b"])
    reference = Reference.fit(table[:4000].to_dict(), in_time_order=in_time_order)
    tallies = [reference.tally(part.to_dict()) for part in table[4000:].iter_slices(200)]
    return [n for n in range(len(tallies)) if judge(reference, tallies[: n + 1], 0.05, 0.1).alarms]


def test_evidence_gathers_across_windows():
    rows = np.random.default_rng(0).normal(size=(10_000, 2))
    rows[8000:, 0] += 0.3
    assert 20 <= alarms(rows, False)[0] < 23


@pytest.mark.parametrize("seed", range(3))
def test_seasons_and_memory_raise_no_alarm_but_a_large_shift_does(seed):
    noise = np.random.default_rng(seed).normal(size=(12_000, 2))
    season = np.sin(np.arange(12_000) / 200) + noise[:, 0]
    rows = np.c_[season, signal.lfilter([0.44], [1, -0.9], noise[:, 1])]
    rows[10_000:] += 3
    assert 30 <= alarms(rows, True)[0] < 33


def test_the_command_reads_files_as_people_save_them(tmp_path):
    people(1000, 0).write_csv(tmp_path / "old.csv")
    current = people(500, 1).with_columns(pl.col("age") + 10, pl.col("plan").str.to_uppercase())
    current.rename(str.title).write_csv(tmp_path / "new.csv", separator=";", decimal_comma=True)
    words = "fullcycle", "check", "drift", "old.csv", "new.csv"
    found = json.loads(command(*words, "--json", "--fail", cwd=tmp_path, ok=False).stdout)
    assert found["drifted"] == ["age"]
