"""The figures behind the charts."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

from fullcycle.analysis.evaluation import residuals
from fullcycle.dashboard.charts.timeline import Timeline
from fullcycle.data.profiles import profiles
from fullcycle.reports.monitor import Window
from fullcycle.schema.columns import Column, Schema
from fullcycle.tasks import Regression

START = datetime(2025, 1, 1, tzinfo=UTC)


def timeline(*days_and_versions):
    blank = {"metric": "f1", "reference": None, "estimated": None, "shifts": {}, "drifted": []}
    moments = [(START + timedelta(days), version) for days, version in days_and_versions]
    return Timeline.of(
        [Window(version=v, start=at, end=at, rows=9, complete=True, **blank) for at, v in moments]
    )


def test_windows_stand_at_their_times_unless_they_would_hide_each_other():
    uneven = timeline((0, 1), (1, 1), (9, 2))
    assert uneven.places == [START + timedelta(days) for days in (0, 1, 9)]
    assert [(each["name"], each["x0"]) for each in uneven.releases] == [
        ("v2", START + timedelta(5))
    ]
    two_at_once = timeline((0, 1), (0, 1), (9, 1)).places
    assert START == two_at_once[0] < two_at_once[1] < START + timedelta(hours=2)
    assert timeline(*[(0, 1)] * 30, (9, 1)).places == list(range(31))
    assert timeline((0, 1)).places == [0]


def test_the_spread_of_residuals_follows_the_noise():
    rng = np.random.default_rng(0)
    scores = rng.uniform(1, 10, 100_000)
    for band in residuals(scores + rng.normal(0, scores), scores):
        for level, miss in band.percentiles.items():
            assert miss / band.predicted == pytest.approx(norm.ppf(level / 100), abs=0.12)
    assert len(residuals(scores, np.ones_like(scores))) == 1


def test_a_profile_quotes_nothing_that_few_rows_have():
    columns = {"pay": [*map(float, range(199)), 1e9], "job": ["cook"] * 199 + ["mayor"]}
    columns |= {"name": ["Ada"] * 200, "day": [datetime(2025, 1, 1)] * 200}
    kinds = {"pay": "number", "job": "category", "name": "category", "day": "date"}
    known = [Column(name=name, kind=kind) for name, kind in kinds.items()]
    known[2].left_out = "ignored"
    schema = Schema(columns=known, task=Regression(targets=["pay"]), identity=[])
    assert {name: each.says for name, each in profiles(pl.DataFrame(columns), schema).items()} == {
        "pay": "Mostly 2 to 197, median 100",
        "job": "cook 100%, 1 more",
        "day": "Mostly 2025-01-01 to 2025-01-01, median 2025-01-01",
    }
