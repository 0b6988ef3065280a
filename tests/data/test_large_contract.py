import polars as pl
import pytest

from fullcycle.data import expectations


def rule(kind, **arguments):
    return {"type": f"expect_column_values_to_{kind}", "kwargs": arguments}


@pytest.mark.parametrize("large", [0, 1000])
def test_screening_by_the_extremes_finds_the_same_breaches(monkeypatch, large):
    monkeypatch.setattr(expectations, "_LARGE", large)
    rows = pl.DataFrame(
        {"a": [1.0, 2, 99, 3], "b": [None, None, None, 1.0], "c": [None, 1.0, 2, 3]}
    )
    rules = [rule("be_between", column=name, max_value=10) for name in "abc"]
    rules += [rule("not_be_null", column=name, mostly=0.5) for name in "abc"]
    found = expectations.check(rows, rules)
    assert found.rows.is_not_null().to_list() == [False, False, True, False]
    assert [finding.columns for finding in found.findings] == [["b"]]
