import numpy as np
import polars as pl
import pytest

from fullcycle.data.hashing import hash_rows
from fullcycle.errors import FullcycleError
from fullcycle.schema.columns import KEY, ROW, UNIT
from tests.data.tables import changed, divided, orders

RNG = np.random.default_rng(0)
ORDERS = orders(1000).with_columns(shop=RNG.integers(0, 150, 1000))
ORDERS = ORDERS.select(pl.exclude("returned"), "returned")
COARSE = ORDERS.select("city", "gift", "returned")


def whole(division):
    return pl.concat(rows.with_columns(side=pl.lit(side)) for side, rows in division.sides.items())


def by_id(division, column="side"):
    return dict(whole(division).select("id", column).iter_rows())


def straddling(division, *columns):
    return whole(division).filter(pl.col("side").n_unique().over(columns) > 1).height


@pytest.mark.parametrize(
    ("frame", "settings"),
    [(ORDERS, {}), (ORDERS, {"group": "shop"}), (ORDERS.select("id", *COARSE.columns), {})],
    ids=["random", "group", "coarse"],
)
def test_added_shuffled_and_relabelled_rows_move_none(frame, settings, tmp_path):
    before = divided(tmp_path, frame.head(700), **settings)
    later = changed(frame, "returned", dict.fromkeys(range(99), "back"))
    after = divided(tmp_path, later.sample(fraction=1, shuffle=True, seed=1), **settings)
    for column in ("side", KEY):
        assert by_id(before, column).items() <= by_id(after, column).items()
    assert after.report.train == pytest.approx(600, abs=100)
    assert after.report.train + after.report.dev + after.report.test == 1000


def test_keys_survive_changed_settings_and_new_columns(tmp_path):
    before = by_id(divided(tmp_path, ORDERS, draft=True), KEY)
    wider = ORDERS.with_columns(more=RNG.random(1000)).select(reversed([*ORDERS.columns, "more"]))
    settings = {"ignore": "amount", "sensitive": "city", "types": {"items": "category"}}
    assert by_id(divided(tmp_path, wider, **settings), KEY) == before


def test_the_hash_never_changes():
    cells = pl.DataFrame({"a": [1.5, None], "b": ["x", "Y"], "c": [b"\0", None]})
    assert hash_rows(cells, 2).tolist() == [16809229278050299345, 4288903109895588029]


def test_copies_stay_together_whatever_their_ids_labels_and_groups(tmp_path):
    copies = ORDERS.head(20).with_columns(pl.col("id") + "b", returned=pl.lit("back"))
    frame = pl.concat([ORDERS, copies])
    assert straddling(divided(tmp_path, frame), "amount", "day") == 0
    frame = pl.concat([ORDERS, copies.with_columns(pl.col("shop").reverse())])
    grouped = divided(tmp_path, frame, group="shop")
    assert straddling(grouped, "amount", "day") == straddling(grouped, "shop") == 0


def test_rows_that_are_equal_by_chance_are_spread_over_the_sides(tmp_path):
    division = divided(tmp_path, COARSE)
    assert division.report.test == pytest.approx(200, abs=40)
    assert whole(division)[KEY].n_unique() == whole(division)[UNIT].n_unique() == 1000
    shuffled = divided(tmp_path, COARSE.sample(fraction=1, shuffle=True, seed=1))
    assert set(shuffled.sides["test"][KEY]) == set(division.sides["test"][KEY])


def test_time_keeps_its_order_and_its_timestamps_whole(tmp_path):
    frame = ORDERS.with_columns(pl.col("day").dt.month_start())
    division = divided(tmp_path, frame, time="day", group="shop")
    assert whole(division)["day"].is_sorted()
    assert straddling(division, "day") == 0
    assert division.report.test == pytest.approx(200, abs=30)
    assert division.report.overlap > 300
    in_order = divided(tmp_path, ORDERS, time="row_order")
    assert in_order.sides["test"][ROW].to_list() == list(range(800, 1000))


def test_every_class_reaches_training(tmp_path):
    rare = {row: f"rare {row}" for row in range(12)}
    division = divided(tmp_path, changed(ORDERS, "returned", rare))
    assert set(rare.values()) < set(division.sides["train"]["returned"])
    assert 0 < len(division.report.moved_to_train) < 12


@pytest.mark.parametrize("groups", [3, 4, 6])
def test_a_few_groups_still_fill_every_side(groups, tmp_path):
    division = divided(tmp_path, ORDERS.with_columns(pl.col("shop") % groups), group="shop")
    assert min(map(len, division.sides.values())) > 100
    assert straddling(division, "shop") == 0


def test_given_test_rows_are_all_kept_and_never_learnt_from(tmp_path):
    ORDERS.tail(210).write_csv(tmp_path / "test.csv")
    division = divided(tmp_path, ORDERS.head(800), test_source="test.csv")
    report = division.report
    assert (report.test, report.set_aside, report.train + report.dev) == (210, 10, 790)
    assert straddling(division, "id") == 0


@pytest.mark.parametrize(
    ("frame", "settings", "cause"),
    [
        (ORDERS.head(19), {}, "19 usable rows.*at least 25"),
        (ORDERS, {"group": "gift"}, "at least 3 groups.*has 2"),
        (ORDERS.with_columns(pl.col("items") % 2), {"time": "items"}, "3 different times"),
        (ORDERS.sort("returned", descending=True), {"time": "row_order"}, "only the label 'kept'"),
        (ORDERS, {"test_source": "data.csv"}, "1,000 that data.test_source repeats"),
    ],
)
def test_too_little_data_says_how_much_is_needed(frame, settings, cause, tmp_path):
    with pytest.raises(FullcycleError, match=cause):
        divided(tmp_path, frame, **settings)
