"""A file as people save it gives the same rows as a clean one."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fullcycle.data.formats import delimited
from fullcycle.data.sources import Reader, read
from fullcycle.errors import FullcycleError
from fullcycle.schema.conform import conform
from tests.data.tables import changed, collected, kinds, orders

CLEAN = changed(orders(), "items", {3: None, 7: None})
TEXT = CLEAN.write_csv()
HEADER, BODY = TEXT.split("\n", 1)


def respelt(column, spell, **options):
    return changed(CLEAN, column, dict(enumerate(map(spell, CLEAN[column])))).write_csv(**options)


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


SAVED = {
    "semicolons": CLEAN.write_csv(separator=";"),
    "tabs": CLEAN.write_csv(separator="\t"),
    "bars": CLEAN.write_csv(separator="|"),
    "spaces": CLEAN.write_csv(separator=" ", null_value="NA"),
    "a label with a full stop": TEXT.replace("kept", "kept.", 9),
    "all quoted": CLEAN.write_csv(quote_style="always"),
    "padded and quoted": CLEAN.write_csv(quote_style="always").replace(",", ", "),
    "padded": TEXT.replace(",", " , "),
    "decimal commas": CLEAN.write_csv(separator=";", decimal_comma=True),
    "German": CLEAN.write_csv(separator=";", decimal_comma=True, date_format="%d.%m.%Y"),
    "thousands points": respelt("amount", european, separator=";"),
    "thousands commas": respelt("amount", "{:,.2f}".format),
    "thousands spaces": respelt("amount", lambda n: european(n).replace(".", "\xa0")),
    "currency": respelt("amount", "${:,.2f}".format),
    "units": respelt("amount", "{} kg".format),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "windows": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "old mac": TEXT.replace("\n", "\r"),
    "separate accents": TEXT.replace("ü", "u\u0308"),
    "title": "Orders of 2020\n\n" + TEXT,
    "padded title": "Orders,,,,,,,\nExported,2024-01-01,,,,,,\n,,,,,,,\n" + TEXT,
    "separator line": "sep=;\n" + CLEAN.write_csv(separator=";"),
    "blank rows": f"{HEADER}\n\n   \n{BODY},,,,,,,\n\n",
    "total": TEXT + "Total,99999,900,,,,,\n",
    "trailing separator": TEXT.replace("\n", ",\n"),
    "question marks": CLEAN.write_csv(null_value="?"),
    "NA": CLEAN.write_csv(null_value="NA"),
    "spreadsheet errors": CLEAN.write_csv(null_value="#DIV/0!"),
    "some labels in capitals": TEXT.replace("kept", "KEPT", 9),
    "some categories in capitals": TEXT.replace("New York", "NEW YORK", 9),
    "day first": respelt("day", "{:%d/%m/%Y}".format),
    "month first": respelt("day", lambda day: f"{day.month}/{day.day}/{day:%y}"),
    "dotted dates": respelt("day", "{:%d.%m.%Y 00:00}".format),
    "month names": respelt("day", "{:%b %d, %Y}".format),
    "mixed offsets": respelt("day", lambda d: f"{d}T0{d.day % 9}:00:00+0{d.day % 9}:00"),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return collected(tmp_path_factory.mktemp("clean"), CLEAN, target="returned")


@pytest.mark.parametrize("form", SAVED)
def test_same_rows_in_training_and_in_scoring(form, clean, tmp_path):
    saved = collected(tmp_path, SAVED[form], target="returned")
    assert_frame_equal(saved.rows, clean.rows)
    assert kinds(saved) == kinds(clean)

    schema = saved.schema if form == "units" else clean.schema
    scored = conform(read("data.csv", tmp_path), schema, schema.features)
    lower = pl.col("city").str.to_lowercase()
    assert scored.with_columns(lower).equals(clean.rows.select(scored.columns).with_columns(lower))


def test_dates_that_could_be_either_way_name_the_setting(tmp_path):
    text = respelt("day", lambda day: f"{day.day % 12 + 1:02}/{day:%m/%Y}")
    with pytest.raises(FullcycleError, match=r"column 'day'.*data\.date_order"):
        collected(tmp_path, text)
    assert (
        collected(tmp_path, text, date_order="day_first")
        .rows["day"]
        .dt.month()
        .equals(CLEAN["day"].dt.month())
    )
    assert kinds(collected(tmp_path, text, ignore="day"))["day"] == "ignored"


def test_numbers_that_could_be_either_way_name_the_setting(tmp_path):
    text = respelt("amount", lambda number: f"1,{int(number) % 1000:03}", separator=";")
    with pytest.raises(FullcycleError, match=r"data\.decimal"):
        collected(tmp_path, text)
    assert collected(tmp_path, text, decimal=",").rows["amount"].max() < 2
    assert collected(tmp_path, text, decimal=".").rows["amount"].min() >= 1000


def test_a_file_without_a_header(clean, tmp_path):
    assert collected(tmp_path, BODY).report.target == ["column_8"]
    assert_frame_equal(collected(tmp_path, BODY, columns=CLEAN.columns).rows, clean.rows)
    CLEAN.head(1).drop("returned").write_csv(tmp_path / "new.csv", include_header=False)
    assert read("new.csv", tmp_path, schema=clean.schema)["zip"].equals(CLEAN["zip"].head(1))
    with pytest.raises(FullcycleError, match=r"8 columns.*data\.columns names 2"):
        collected(tmp_path, BODY, columns=["a", "b"])


def test_an_empty_cell_keeps_its_column_in_a_headerless_row_to_score(tmp_path):
    schema = collected(tmp_path, BODY).schema
    CLEAN.slice(3, 1).drop("returned").write_csv(tmp_path / "new.csv", include_header=False)
    row = conform(read("new.csv", tmp_path, schema=schema), schema, schema.features)
    assert row["column_3"].to_list() == [None]


def test_any_column_names(tmp_path):
    text = 'ID,^a.*$,*,"x, y",x,x,,Returned \n' + BODY
    assert list(kinds(collected(tmp_path, text, target="returned", ignore="*"))) == [
        *["ID", "(^a.*$)", "(*)", "x, y", "x", "x.1", "column_7", "returned"]
    ]


def test_stray_quotes_in_tab_separated_text_lose_no_row(tmp_path):
    lines = [f"{'ham' if n % 3 else 'spam'}\tsee you at {n}, or so" for n in range(60)]
    lines[10], lines[20] = 'ham\t"see you soon', 'ham\t"fine" she said'
    rows = collected(tmp_path, "\n".join(lines), columns=["label", "text"]).rows
    assert rows["text"].to_list() == [line.split("\t")[1] for line in lines]


def test_one_column_of_prose_is_not_cut_at_its_commas(tmp_path):
    (tmp_path / "new.csv").write_text('text\n"well, yes"\nno\n"two\nlines"\n')
    assert read("new.csv", tmp_path)["text"].to_list() == ["well, yes", "no", "two\nlines"]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        (["Москва", "Новосибирск"], "cp1251"),
        (["北京市", "上海市"], "gbk"),
        (["Köln", "Cáceres"], "cp1252"),
    ],
)
def test_windows_encodings(words, encoding, tmp_path):
    text = respelt("city", lambda city: words[len(city) % 4 == 0])
    assert set(collected(tmp_path, text.encode(encoding)).rows["city"]) == set(words)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (HEADER, "has no rows"),
        (TEXT.replace("o0-50,", "o0-50,extra,"), "line 52: there are 9 cells"),
        (TEXT.replace(",kept", ',"kept', 1), "line .: a quoted value does not end"),
        (bytes(range(256)) * 50, "not a table|encoding"),
        (b"PAR1 and no more", "damaged"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
    ids=range(7),
)
def test_broken_files_name_the_cause(content, cause, tmp_path):
    with pytest.raises(FullcycleError, match=cause):
        collected(tmp_path, content)


@pytest.mark.parametrize("source", ["events", "events/**/*.csv"])
def test_what_spark_left_unfinished_is_not_read(source, tmp_path):
    for folder in ("done", "_temporary/0"):
        (tmp_path / "events" / folder).mkdir(parents=True)
        (tmp_path / "events" / folder / "part.csv").write_text("a,b\n1,2\n")
    assert read(source, tmp_path).height == 1


def test_batches_agree_with_the_whole_even_if_only_the_last_shows_the_order(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 2000)
    lines = ["n,day", *(f"{n},03/04/2020" for n in range(900)), "short", "901,25/04/2020"]
    (tmp_path / "days.csv").write_text("\n".join(lines))
    batches = list(Reader(tmp_path).batches("days.csv"))
    assert len(batches) > 3
    assert batches[0]["day"][0] == "2020-04-03"
    assert_frame_equal(pl.concat(batches), read("days.csv", tmp_path))
    assert sum(map(len, batches)) == 902


def test_points_between_semicolons_may_mark_thousands(tmp_path):
    lines = ["weight;label", *(f"{n + 1}.{n * 7:03};{'ab'[n % 2]}" for n in range(60))]
    with pytest.raises(FullcycleError, match=r"column 'weight'.*'1\.000'.*data\.decimal"):
        collected(tmp_path, "\n".join(lines))
    assert collected(tmp_path, "\n".join(lines), decimal=",").rows["weight"][1] == 2007
    assert collected(tmp_path, "\n".join(lines), decimal=".").rows["weight"][1] == 2.007
    assert collected(tmp_path, "\n".join([*lines, "0.5;a"])).rows["weight"][1] == 2.007
