import numpy as np
import polars as pl
import pytest

from fullcycle.data.types import typed
from fullcycle.errors import FullcycleError
from fullcycle.schema.columns import PROBLEM
from fullcycle.schema.conform import conform_labels, labels_in
from tests.data.tables import changed, collected, kinds, orders

RNG = np.random.default_rng(0)
WORDS = "the parcel came late and wet but it works well".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("Unnamed: 0", range(200), "identifier"),
        ("customer_id", RNG.integers(0, 10**9, 200), "identifier"),
        ("user_id", RNG.integers(0, 120, 200), "category"),
        ("salary", RNG.integers(0, 10**9, 200), "number"),
        ("paid", RNG.integers(0, 50, 200), "number"),
        ("card", [f"4{n % 9:018}" for n in range(200)], "category"),
        ("rooms", RNG.choice(["1", "2", "3", "4+"], 200), "category"),
        ("version", RNG.choice(["1.2.10", "1.3.11", "2.1.12"], 200), "category"),
        ("month", RNG.choice(["jan", "may", "march"], 200), "category"),
        ("review", [" ".join(RNG.choice(WORDS, 6)) for _ in range(200)], "text"),
        (
            "评论",
            ["".join(RNG.choice(list("包裹来得很晚但是好用"), 9)) for _ in range(200)],
            "text",
        ),
        ("title", [f"Part {n}" for n in range(200)], "text"),
        ("shop", ["one"] * 200, "constant"),
        ("flag", ["x", None] * 100, "category"),
        ("spare", pl.Series([None] * 200, dtype=pl.String), "empty"),
    ],
)
def test_what_a_column_is(name, values, expected, tmp_path):
    frame = orders().with_columns(pl.Series(name, values))
    assert kinds(collected(tmp_path, frame, target="returned"))[name] == expected


def test_roles_and_overrides(tmp_path):
    settings = {"time": "day", "group": "zip", "sensitive": "city", "ignore": "gift"}
    collection = collected(tmp_path, orders(), types={"id": "category"}, **settings)
    assert [column.name for column in collection.schema.features] == ["id", "amount", "items"]


def test_the_only_feature_is_not_an_identifier(tmp_path):
    counted = pl.DataFrame({"x": range(99), "y": RNG.normal(size=99)})
    assert kinds(collected(tmp_path, counted))["x"] == "number"


def test_a_vector_becomes_number_columns(tmp_path):
    orders().with_columns(v=RNG.normal(size=(200, 2))).write_parquet(tmp_path / "a.parquet")
    found = kinds(collected(tmp_path, None, source="a.parquet", target="returned"))
    assert found["v.0"] == found["v.1"] == "number"


def test_typed_needs_no_project():
    frame = typed(pl.DataFrame({"a": [" 1", "?"], "b": ["2020-01-02", ""], "c": ["01", "02"]}))
    assert frame.dtypes == [pl.Float64, pl.Datetime("us"), pl.String]
    assert frame.null_count().row(0) == (1, 1, 0)


def test_a_later_collection_keeps_the_kinds_and_the_classes(tmp_path):
    first = collected(tmp_path, orders(), draft=True)
    later = changed(orders(), "items", dict.fromkeys(range(9), "many"))
    later = changed(later, "returned", dict.fromkeys(range(20, 150), "BACK") | {10: "bakc"})
    second = collected(tmp_path, later)
    assert (kinds(second), second.schema.task) == (kinds(first), first.schema.task)
    assert second.rows[PROBLEM].count() == 10
    assert "'bakc' is not one of 'kept', 'back'" in second.rows[PROBLEM][10]


@pytest.mark.parametrize(
    ("labels", "task", "answers"),
    [
        (["no", "yes", "yes"], "binary", ["no", "yes"]),
        (["ok", "ok", "fraud"], "binary", ["ok", "fraud"]),
        (["1.0", "-1", "1"], "binary", [-1, 1]),
        (["TRUE", "False", "true"], "binary", [False, True]),
        (["10", "2", "1"], "multiclass", [1, 2, 10]),
        (["01", "1", "1.10", "1.1"], "multiclass", ["01", "1", "1.1", "1.10"]),
        (["None", "mild", "bad"], "multiclass", ["None", "bad", "mild"]),
        (
            ["Paris, TX", "Paris, FR", "Waco, TX"],
            "multiclass",
            ["Paris, FR", "Paris, TX", "Waco, TX"],
        ),
    ],
)
def test_answers_are_the_users_own_values(labels, task, answers, tmp_path):
    frame = orders(120).with_columns(returned=pl.Series(labels * (120 // len(labels))))
    types = {"returned": "category"} if "1.10" in labels else {}
    collection = collected(tmp_path, frame, types=types)
    found = collection.schema.task
    assert found.name == task
    assert set(found.decode(found.encode(collection.rows))) == set(answers)
    assert [name.lower() for name in found.classes] == [str(each).lower() for each in answers]


def test_unlabelled_rows_are_counted_and_a_rare_class_is_kept(tmp_path):
    report = collected(tmp_path, changed(orders(), "returned", {0: "?", 1: "", 2: "lost"})).report
    assert (report.rows, report.unlabelled, report.classes["lost"]) == (198, 2, 1)


def test_renamed_labels(tmp_path):
    frame = orders().with_columns(returned=pl.Series([1, 2, 2, 9] * 50))
    collection = collected(tmp_path, frame, labels={1: 0, 2: 1, 9: None})
    assert collection.report.classes == {"0": 50, "1": 100}
    late = conform_labels(pl.Series([2.0, 1.0, 9.0]), collection.schema)
    assert late.to_list() == ["1", "0", None]


def test_a_test_source_with_other_labels_asks_for_a_mapping(tmp_path):
    orders(50, seed=1).with_columns(pl.col("returned") + "!").write_csv(tmp_path / "test.csv")
    with pytest.raises(FullcycleError, match=r"data\.labels"):
        collected(tmp_path, orders(), test_source="test.csv")
    labels = {"back!": "back", "kept!": "kept"}
    report = collected(tmp_path, orders(), test_source="test.csv", labels=labels).report
    assert (report.test_rows, report.positive) == (50, "back")


@pytest.mark.parametrize(
    "cells", [["a|b", "b", "", "a"], ["b, a", "b", "", "a"], ["['a', 'b']", "['b']", "[]", "['a']"]]
)
def test_several_labels_in_one_column(cells, tmp_path):
    collection = collected(tmp_path, orders().with_columns(returned=pl.Series(cells * 50)))
    assert collection.rows["returned"].head(4).to_list() == ["a|b", "b", "", "a"]
    assert conform_labels(pl.Series([["B", "a"]]), collection.schema).to_list() == ["a|b"]


def test_several_labels_in_columns(tmp_path):
    frame = orders().with_columns(late=pl.Series([1, 0, 0, None] * 50), gift=pl.lit("Yes"))
    collection = collected(tmp_path, frame, target=["late", "gift"])
    assert collection.schema.task.encode(collection.rows)[:2].tolist() == [[1, 1], [0, 1]]
    assert collection.report.unlabelled == 50
    assert kinds(collection)["late"] == kinds(collection)["gift"] == "target"
    assert labels_in(frame.head(4), collection.schema).to_list() == [
        "gift|late",
        "gift",
        "gift",
        None,
    ]
    with pytest.raises(FullcycleError, match="not a yes or a no"):
        collected(tmp_path, frame, target=["late", "amount"])


def test_a_quantity(tmp_path):
    collection = collected(
        tmp_path, changed(orders(), "amount", {0: "ask", 1: ""}), target="amount"
    )
    assert (collection.report.task, collection.report.unlabelled) == ("regression", 1)
    assert collection.rows[PROBLEM][0] == "amount: 'ask' is not a number"
    assert conform_labels(pl.Series([" 1,234.5"]), collection.schema).to_list() == [1234.5]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"target": "id"}, "too many classes"),
        ({"target": "city", "task": "binary"}, "has the labels"),
        ({"target": "city", "task": "regression"}, "needs numbers"),
        ({"positive": "bak"}, "Did you mean 'back'"),
        ({"time": "city"}, "neither dates nor numbers"),
        ({"ignore": "returned", "target": "returned"}, "in both"),
        ({"ignore": orders().columns[1:-1]}, "No column is left"),
    ],
)
def test_settings_that_do_not_fit_the_data(settings, cause, tmp_path):
    with pytest.raises(FullcycleError, match=cause):
        collected(tmp_path, orders(), **settings)
