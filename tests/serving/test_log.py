from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fullcycle.monitoring.log import AT, CORRECTED, ID, LABEL, LATENCY, PredictionLog
from fullcycle.monitoring.log.database import Postgres, Sqlite
from fullcycle.monitoring.log.erasing import erase_older, erase_where
from fullcycle.monitoring.log.labels import add_labels
from fullcycle.monitoring.log.reading import read_labelled, read_new
from fullcycle.monitoring.log.totals import traffic
from fullcycle.monitoring.log.writing import Rival, append

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


@pytest.fixture(params=["sqlite", "postgres"])
def log(request, tmp_path):
    if request.param == "sqlite":
        database = Sqlite(tmp_path / "log.sqlite")
    else:
        database = Postgres(request.getfixturevalue("log_url"))
    yield PredictionLog(database, key="order")
    database.close()


def add(log, first, size, version=1, **options):
    numbers = np.arange(first, first + size, dtype=float)
    rows = pl.DataFrame({"x": numbers, "order": [f"o{int(n)}" for n in numbers]})
    return append(log, version, rows, numbers[:, None] / 7, **options).to_list()


def label(log, ids, labels, **options):
    return add_labels(log, pl.Series(ids), pl.Series(labels), **options)


def test_an_unused_log_is_empty(log):
    assert log.revision() == (0, 0, 0)
    assert log.versions() == []
    assert read_new(log, 1).rows.is_empty() and read_labelled(log, 1).rows.is_empty()
    assert traffic(log).is_empty()


@pytest.mark.parametrize("copies", [1, 200])
def test_rows_come_back_as_they_went_in(log, copies):
    rows = pl.DataFrame(
        {
            "^a.*$": [0.1 + 0.2, None, -1e300],
            'say "x"': ["007", "", "line\nbreak \x00 é"],
            "when": [datetime(2020, 1, 2, 3, 4, 5, 678901), None, datetime(1901, 1, 1)],
        }
    )
    rows = pl.concat([rows] * copies)
    scores = np.random.default_rng(0).random((rows.height, 3))
    ids = append(log, 2, rows, scores, at=NOON, latency=[0.25] * rows.height)
    found = read_new(log, 2)
    assert_frame_equal(found.rows[:, :3], rows)
    assert (found.scores == scores).all()
    assert found.rows[ID].to_list() == ids.to_list() == ids.to_series().to_list()
    assert set(found.rows[AT]) == {NOON} and set(found.rows[LATENCY]) == {0.25}


def test_files_are_kept_and_chosen_columns_are_not(log):
    private = PredictionLog(log.database, never_log=("name",))
    append(private, 1, pl.DataFrame({"image": [b"\xff\x00"], "name": ["Ann"]}), np.ones((1, 1)))
    rows = read_new(log, 1).rows
    assert rows["image"].to_list() == [b"\xff\x00"] and "name" not in rows


@pytest.mark.parametrize("limit", [1, 7, 1000])
def test_a_cursor_gives_each_row_of_a_version_once(log, limit):
    for first, size, version in [(0, 5, 1), (100, 3, 2), (5, 1, 1), (6, 20, 1), (103, 2, 2)]:
        add(log, first, size, version)
    seen, cursor = [], 0
    while (new := read_new(log, 1, cursor, limit)).rows.height:
        assert new.rows.height <= limit
        assert (new.scores[:, 0] == new.rows["x"].to_numpy() / 7).all()
        seen, cursor = seen + new.rows["x"].to_list(), new.cursor
    assert seen == list(range(26))
    assert log.versions() == [1, 2]


def test_labels_join_by_id_and_repeats_change_nothing(log):
    ids = add(log, 0, 3) + add(log, 3, 300)
    strangers = ["nonsense", "p000000000000-2", ids[0].replace("-1", "-9999"), None]
    receipt = label(log, [ids[200], ids[1], *strangers], list("abcdef"))
    assert (receipt.accepted, receipt.unknown) == (2, strangers)
    found = read_labelled(log, 1)
    assert found.rows.select("x", LABEL).rows() == [(1, "b"), (200, "a")]

    revision = log.revision()
    assert label(log, [ids[1]], ["b"]).accepted == 1
    assert log.revision() == revision

    label(log, [ids[1], ids[2]], ["z", "y"])
    later = read_labelled(log, 1, found.cursor).rows
    assert later.select("x", LABEL, CORRECTED).rows() == [(1, "z", True), (2, "y", False)]


def test_labels_join_by_the_users_key(log):
    add(log, 0, 3)
    add(log, 2, 1, version=2)
    assert label(log, ["o2", "o9"], [1, 0], by_key=True).unknown == ["o9"]
    assert [read_labelled(log, v).rows[LABEL].to_list() for v in (1, 2)] == [["1"], ["1"]]


def test_a_rivals_scores_come_with_the_labels(log):
    ids = add(log, 0, 2) + add(log, 2, 2, rival=Rival(5, np.array([[0.1, 0.9], [0.2, 0.8]])))
    label(log, [ids[0], ids[3]], ["a", "b"])
    found = read_labelled(log, 1, limit=1, rival=5)
    assert found.rows["x"].to_list() == [3] and found.rival_scores.tolist() == [[0.2, 0.8]]


def test_traffic_is_counted_by_period_with_latency_quantiles(log):
    latency = np.random.default_rng(0).lognormal(-6, 1, 2000)
    for part in np.split(latency, [50, 100]):
        add(log, 0, len(part), at=NOON, latency=part)
    add(log, 0, 2, at=pl.Series([NOON + timedelta(minutes=m) for m in (5, 70)]))
    hours = traffic(log)
    assert hours["predictions"].to_list() == [2001, 1]
    assert hours["at"].to_list() == [NOON, NOON + timedelta(hours=1)]
    assert hours.row(0)[3:] == pytest.approx(np.quantile(latency, [0.5, 0.95, 0.99]), rel=0.1)
    assert hours["latency_p50"][1] is None
    recent = traffic(log, timedelta(minutes=5), since=NOON + timedelta(minutes=1))
    assert recent["predictions"].to_list() == [1, 1]


def test_a_cursor_skips_nothing_while_others_write(log):
    seen, cursor = [], 0
    with ThreadPoolExecutor(4) as threads:
        writes = [threads.submit(add, log, first, 2) for first in range(0, 200, 2)]
        while True:
            finished = all(each.done() for each in writes)
            new = read_new(log, 1, cursor)
            seen, cursor = [*seen, *new.rows.get_column("x", default=[])], new.cursor
            if finished:
                break
    assert sorted(seen) == list(range(200))


@pytest.mark.parametrize("size", [6, 600])
def test_erasing_a_row_leaves_its_neighbours_their_ids_and_labels(log, size):
    ids = add(log, 0, size, rival=Rival(2, np.arange(size)[:, None] * 1.0))
    label(log, ids[:5], list("abcde"))
    assert erase_where(log, "order", pl.Series(["o0", "O3"])) == 2
    assert erase_where(log, ID, pl.Series([ids[5]])) == 1
    left = read_labelled(log, 1, rival=2)
    assert left.rows.select(ID, LABEL).rows() == [(ids[1], "b"), (ids[2], "c"), (ids[4], "e")]
    assert left.rival_scores.ravel().tolist() == [1, 2, 4]
    assert read_new(log, 1).rows.height == size - 3
    assert label(log, [ids[3]], ["x"]).unknown == [ids[3]]
    assert label(log, ["o3"], ["x"], by_key=True).unknown == ["o3"]


def test_what_is_erased_is_gone_from_the_disk(tmp_path):
    log = PredictionLog(Sqlite(tmp_path / "log.sqlite"), key="name")
    for name in ("Zebedee", "Ann"):
        append(log, 1, pl.DataFrame({"name": [name, "Bo"]}), np.ones((2, 1)))
    erase_where(log, "name", pl.Series(["Zebedee"]))
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"Ann" in stored and b"Zebedee" not in stored


def test_old_rows_expire_and_their_ids_are_not_given_again(log):
    old = add(log, 0, 3, at=NOON)
    label(log, old, list("abc"))
    add(log, 3, 1)
    assert erase_older(log, NOON + timedelta(days=1)) == 3
    assert read_new(log, 1).rows["x"].to_list() == [3] and read_labelled(log, 1).rows.is_empty()
    assert add(log, 4, 1)[0].endswith("-5")
