import json

import great_expectations as gx
import numpy as np
import polars as pl
import pytest
from sklearn import datasets

from fullcycle.data.contract import Contract
from fullcycle.data.leaks import find_leaks
from fullcycle.data.validation import validate
from fullcycle.errors import FullcycleError
from fullcycle.params.data import Validate
from fullcycle.schema.columns import PROBLEM
from fullcycle.stages import collect, split
from fullcycle.stages import validate as validate_stage
from fullcycle.storage import digest
from fullcycle.workspace import Workspace
from tests.data.tables import changed, collected, orders

RNG = np.random.default_rng(0)
ORDERS = orders(600)
BACK = (ORDERS["returned"] == "back").to_numpy()


def validated(folder, data, **settings):
    collection = collected(folder, data, draft=True, **{"target": "returned"} | settings)
    contract = Contract.read(folder / "contract.json")
    return validate(collection.rows, collection.schema, contract, Validate())


def add_rule(folder, name, **arguments):
    suite = json.loads((folder / "contract.json").read_text())
    suite["expectations"].append({"type": name, "kwargs": arguments})
    (folder / "contract.json").write_text(json.dumps(suite))


@pytest.fixture
def folder(tmp_path):
    collected(tmp_path, ORDERS, draft=True)
    return tmp_path


def test_the_contract_is_a_plain_suite(folder):
    gx.get_context(mode="ephemeral")
    suite = gx.ExpectationSuite(**json.loads((folder / "contract.json").read_text()))
    assert len(suite.expectations) > 8


def test_ordinary_new_data_passes(folder):
    later = orders(3000, seed=1).with_columns(
        pl.col("day").dt.offset_by("9y"), pl.col("amount") * 1.5
    )
    report = validated(folder, changed(later, "city", {0: "Oslo", 1: None})).report
    assert (report.rows, report.blocker) == (3000, None)
    assert "contract" not in {finding.kind for finding in report.findings}


def test_a_few_bad_rows_are_quarantined_and_many_stop_the_run(folder):
    result = validated(folder, changed(ORDERS, "items", {4: "two", 9: "9999"}))
    assert (result.report.rows, result.report.blocker) == (598, None)
    assert result.quarantine[PROBLEM][0] == "items: 'two' is not a number"
    assert "max_value" in result.quarantine[PROBLEM][1]
    many = changed(ORDERS, "items", dict.fromkeys(range(60), "two"))
    assert "60 like row 1, items: 'two'" in validated(folder, many).report.blocker


def test_a_lost_or_emptied_column_stops_the_run_unless_ignored(folder):
    with pytest.raises(FullcycleError, match="no longer has 'items'"):
        validated(folder, ORDERS.drop("items"))
    emptied = ORDERS.with_columns(items=None)
    assert "'items' breaks" in validated(folder, emptied).report.blocker
    for data in (emptied, ORDERS.drop("items")):
        assert validated(folder, data, ignore="items").report.blocker is None


@pytest.mark.parametrize(
    "settings",
    [{"types": {"items": "category", "zip": "number"}}, {"target": "items"}, {"sensitive": "city"}],
)
def test_settings_may_change_after_the_draft(folder, settings):
    report = validated(folder, ORDERS, **settings).report
    assert (report.rows, report.blocker) == (600, None)


def test_the_users_own_rules(folder):
    add_rule(folder, "expect_column_values_to_match_regex", column="id", regex="-(?!7$)")
    assert validated(folder, ORDERS).quarantine["id"].to_list() == ["o0-7"]
    add_rule(folder, "expect_table_row_count_to_be_between", min_value=1000)
    add_rule(folder, "expect_column_values_to_not_be_null", column="nowhere")
    blocker = validated(folder, ORDERS).report.blocker
    assert "it is 600" in blocker
    assert "'nowhere'" in blocker
    add_rule(folder, "expect_miracles")
    with pytest.raises(FullcycleError, match=r"expect_miracles\) is not valid"):
        validated(folder, ORDERS)
    (folder / "contract.json").write_text("{,}")
    with pytest.raises(FullcycleError, match="line 1 column 2"):
        validated(folder, ORDERS)


def test_copies_groups_and_times_are_pointed_out(tmp_path):
    frame = ORDERS.with_columns(user_id=RNG.integers(0, 90, 600))
    frame = pl.concat([frame, frame.head(5), frame.head(1).with_columns(returned=pl.lit("lost"))])
    found = {each.kind: each for each in validated(tmp_path, frame).report.findings}
    assert (found["possible_group"].columns, found["possible_time"].columns) == (
        ["user_id"],
        ["day"],
    )
    assert ": 6." in found["duplicates"].message
    assert "rows 1 and 606" in found["conflicting_labels"].message


def leaks(folder, data, target, allowed=()):
    collection = collected(folder, data, target=target)
    found = find_leaks(collection.rows, collection.schema, allowed)
    return [(finding.severity, finding.columns) for finding in found]


@pytest.mark.parametrize(
    "leak",
    [
        BACK ^ (RNG.random(600) < 0.02),
        BACK * RNG.lognormal(size=600),
        [day if back else None for day, back in zip(ORDERS["day"], BACK, strict=True)],
        np.where(BACK, RNG.choice(["torn", "late"], 600), "none"),
    ],
    ids=["noisy copy", "amount", "presence", "reason"],
)
def test_a_leak_stops_the_run_until_it_is_allowed(leak, tmp_path):
    frame = ORDERS.with_columns(refund=pl.Series(leak))
    assert leaks(tmp_path, frame, "returned") == [("stop", ["refund"])]
    assert leaks(tmp_path, frame, "returned", allowed=["refund"]) == []


def test_two_leaks_do_not_hide_each_other(tmp_path):
    frame = ORDERS.with_columns(a=BACK, b=~BACK)
    assert leaks(tmp_path, frame, "returned") == [("stop", ["a", "b"])]


def test_an_allowed_column_does_not_hide_another(tmp_path):
    frame = ORDERS.with_columns(a=BACK, b=~BACK)
    assert leaks(tmp_path, frame, "returned", ["a"]) == [("warning", ["b"])]


@pytest.mark.parametrize(
    ("formula", "columns"),
    [("a + b", "ab"), ("round(a * b, 2)", "ab"), ("a / (c * c)", "ac"), ("a * b - 9 * c", "abc")],
)
def test_an_exact_formula_stops_the_run(formula, columns, tmp_path):
    frame = pl.DataFrame(RNG.uniform(5, 20, (400, 6)), schema=list("abcdef"))
    frame = frame.with_columns(y=pl.sql_expr(formula))
    assert leaks(tmp_path, frame, "y") == [("stop", list(columns))]
    assert ("stop", list(columns)) not in leaks(tmp_path, frame, "y", list(columns))
    noisy = frame.with_columns(pl.col("y") + RNG.normal(0, frame["y"].std() / 10, 400))
    assert "stop" not in dict(leaks(tmp_path, noisy, "y"))


def test_a_dominant_column_is_only_flagged(tmp_path):
    frame = ORDERS.with_columns(minutes=BACK * 2 + RNG.normal(size=600))
    assert leaks(tmp_path, frame, "returned") == [("warning", ["minutes"])]


@pytest.mark.parametrize("name", ["iris", "breast_cancer", "digits", "wine", "diabetes"])
def test_easy_honest_data_is_not_refused(name, tmp_path):
    frame = pl.from_pandas(getattr(datasets, f"load_{name}")(as_frame=True).frame)
    assert leaks(tmp_path, frame, "target") == []


def test_the_stages_repeat_their_bytes_and_carry_files_contents(tmp_path):
    photos = [b"\x89PNG" + RNG.bytes(9) for _ in range(600)]
    ORDERS.with_columns(photo=pl.Series(photos)).write_parquet(tmp_path / "data.parquet")
    (tmp_path / "params.yaml").write_text("data: {source: data.parquet, target: returned}")
    workspace, seen = Workspace(tmp_path), set()
    for _ in range(2):
        for stage in (collect, validate_stage, split):
            stage.run(workspace).save(workspace)
        seen.add(digest(tmp_path))
    assert len(seen) == 1
    assert set(pl.read_parquet(workspace.split("test"))["photo"]) < set(photos)
