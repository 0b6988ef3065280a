from datetime import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fullcycle.errors import FullcycleError
from fullcycle.schema.columns import Column
from fullcycle.schema.conform import conform
from fullcycle.schema.parse import parse
from tests.data.tables import collected, orders

ROW = {"amount": 1.5, "items": 3, "city": "3", "zip": "01234", "gift": "yes", "day": "2020-04-03"}


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    text = orders().write_csv(date_format="%d/%m/%Y")
    return collected(tmp_path_factory.mktemp("orders"), text, missing=["unknown", 999]).schema


def conformed(schema, **cells):
    return conform(pl.DataFrame([ROW | cells]), schema, schema.features).row(0, named=True)


@pytest.mark.parametrize(
    ("column", "spellings", "value"),
    [
        ("items", [3, 3.0, "3", " 3.0 ", "3e0", "\uff13"], 3),
        ("items", [None, "", "?", float("nan"), float("inf"), "-", 999, "Unknown"], None),
        ("amount", ["1,234.5", "1.234,5", "1 234,5", "$1234.50"], 1234.5),
        ("city", [3, 3.0, "3", "3.0"], "3"),
        ("city", [float("nan"), "NA", " unknown", 999.0], None),
        ("zip", ["01234", 1234, 1234.0], "01234"),
        ("gift", [True, 1, "TRUE", "Y", "Yes "], "yes"),
        (
            "day",
            ["03/04/2020", "2020/4/3", "3 April 2020", "2020-04-02 19:00 EST"],
            datetime(2020, 4, 3),
        ),
        (
            "day",
            [datetime.fromisoformat("2020-04-03T02:00+02:00"), 20200403, 43924],
            datetime(2020, 4, 3),
        ),
    ],
)
def test_spellings_of_one_value(schema, column, spellings, value):
    assert [conformed(schema, **{column: each})[column] for each in spellings] == [value] * len(
        spellings
    )


def test_order_case_and_extra_columns_do_not_matter(schema):
    row = {name.upper(): value for name, value in reversed(ROW.items())} | {"more": [1]}
    assert conform(pl.DataFrame([row]), schema, schema.features).row(0, named=True) == conformed(
        schema
    )


def test_errors_name_the_row_and_the_column(schema):
    rows = pl.DataFrame([ROW | {"items": "3"}, ROW | {"items": "three"}])
    with pytest.raises(FullcycleError, match="Row 102, column 'items': 'three' is not a number"):
        conform(rows, schema, schema.features, first_row=101)
    with pytest.raises(FullcycleError, match="lack the column 'zip'"):
        conform(rows.drop("zip"), schema, schema.features)
    with pytest.raises(FullcycleError, match=r"Row 1, column 'city'.*one value"):
        conformed(schema, city=["a"])


@pytest.mark.parametrize("kind", ["category", "text", "date"])
def test_the_quick_way_for_varied_columns_agrees_with_the_slow_one(kind):
    odd = ["NA", " a", "1.50", "TRUE", "u\u0308", "2020-02-30 00:00:00", "2020-01-01T01:00:00.5Z"]
    times = [f"{1000 + n % 1999}-01-02 03:04:{n % 60:02}" for n in range(3000)]
    cells, column = pl.Series([*odd, None, *times]), Column(name="x", kind=kind)
    slow = pl.concat([parse(cells.slice(at, 50), column).values for at in range(0, 3008, 50)])
    assert parse(cells, column).values.equals(slow)


@given(
    st.lists(
        st.none() | st.text("0123456789.,-/: eETZ$%(Mayn", max_size=14), min_size=1, max_size=9
    ),
    st.sampled_from(["number", "category", "date", "text"]),
)
def test_a_cell_means_the_same_alone_in_a_batch_and_when_read_again(cells, kind):
    column = Column(name="x", kind=kind)
    alone = [parse(pl.Series([cell], dtype=pl.String), column).values[0] for cell in cells]
    batch = parse(pl.Series(cells * 70, dtype=pl.String), column).values
    assert batch.to_list() == alone * 70
    assert parse(batch, column).values.equals(batch)
