"""Tagging errors and correcting labels, through the sheets that a person edits."""

import json

import numpy as np
import polars as pl
import pytest

from fullcycle.analysis import review
from fullcycle.analysis.tags import TAGS, read_tags, record_tags, sample_errors, tally
from fullcycle.data import corrections, sheets
from fullcycle.errors import FullcycleError
from fullcycle.schema.columns import ROW, Column, Schema
from fullcycle.tasks import Binary, Regression
from fullcycle.tasks.metrics import RMSE

PETS = Schema(
    columns=[Column(name="=name", kind="category"), Column(name="pet", kind="category")],
    task=Binary(targets=["pet"], classes=["-cat", "dog"]),
    identity=["=name"],
)


def pets(*pairs):
    return pl.DataFrame(pairs, ["=name", "pet"], orient="row").with_row_index(ROW)


def lines(rows, schema, *labels):
    return sheets.sheet_of(rows, schema, correct_label=pl.Series(labels, dtype=pl.String))


def as_text(path):
    return pl.read_csv(path, infer_schema=False)


def test_tags_overlap_are_counted_and_reach_the_next_steps(project):
    path = project.workspace.error_tags
    project.fullcycle("errors", "export")
    sheet = as_text(path)
    assert sheet.height == sheet["row"].n_unique() == 100
    assert (sheet["label"] != sheet["prediction"]).all()
    written = ["Blurry, dark"] * 10 + ["blurry "] * 30 + [None] * 60
    ticks = pl.Series("new customer", [None] * 95 + ["x"] * 5)
    sheet.with_columns(ticks, tags=pl.Series(written)).write_csv(path, separator=";")

    found = json.loads(project.fullcycle("errors", "tags", "--json").stdout)
    counts = {tag["name"]: tag["count"] for tag in found["tags"]}
    assert counts == {"blurry": 40, "dark": 10, "new customer": 5}
    report = project.run_stages("analyze").report("analyze")
    assert found["tags"][0]["gain"]["value"] == pytest.approx(0.4 * report["dev_error"]["value"])
    assert report["tags"] == found
    assert ["blurry"] in [step["subjects"] for step in report["next_steps"]]
    assert "holds your tags" in project.fullcycle("errors", "export", ok=False).stderr


def test_a_program_can_tag_rows_one_at_a_time(project):
    workspace = project.workspace
    sample = sample_errors(review.read_judged(workspace), 2)
    for position, tags in [(0, "old"), (1, "=odd"), (0, "new")]:
        line = review.sheet(sample[position], workspace, **{TAGS: tags})
        record_tags(workspace.error_tags, line, drawn=line)
    found = read_tags(workspace.error_tags, Schema.read(workspace.schema))
    assert [tags for _, tags in found] == [{"new"}, {"=odd"}]


def test_a_correction_feeds_the_next_collect_and_leaves_the_source_alone(project):
    workspace, source = project.workspace, project.root / "data.csv"
    project.fullcycle("errors", "labels", "-n", "5")
    sheet, before = as_text(workspace.corrections), source.read_bytes()
    filled = sheet.with_columns(correct_label=pl.when(pl.int_range(5) < 2).then("prediction"))
    filled.write_csv(workspace.corrections)
    project.fullcycle("errors", "labels")
    assert as_text(workspace.corrections).head(2).equals(filled.head(2))

    project.run_stages("collect")
    changed = pl.read_parquet(workspace.snapshot)["churned"] != as_text(source)["churned"]
    assert {str(row + 1) for row in changed.arg_true()} == set(sheet["row"].head(2))
    assert source.read_bytes() == before
    assert "labels of 2 " in " ".join(project.report("collect")["remarks"])


def test_corrections_follow_rows_that_move_and_change_one_of_several_alike(tmp_path):
    rows, path = pets(("Rex", "-cat"), ("Tom", "dog"), ("Tom", "dog")), tmp_path / "sheet.csv"
    corrections.record(path, lines(rows[[0, 2]], PETS, "Dog", "-cat"), PETS)
    assert corrections.apply_corrections(rows, PETS, path)[0]["pet"].to_list() == [
        *("dog", "dog", "-cat")
    ]
    moved = pets(("Tom", "dog"), ("Ada", "-cat"), ("Bo", "dog"), ("Rex", "-cat"))
    mended, _ = corrections.apply_corrections(moved, PETS, path)
    assert mended["pet"].to_list() == ["-cat", "-cat", "dog", "dog"]

    corrections.record(path, lines(mended[3], PETS, "-cat"), PETS)
    assert corrections.apply_corrections(moved, PETS, path)[0]["pet"][3] == "-cat"
    _, notes = corrections.apply_corrections(pets(("Rex", "-cat")), PETS, path)
    assert "1 of the lines" in notes[1]


def test_text_is_never_written_as_a_formula(tmp_path):
    rows = pets(("=1+1", "-cat"), ("@SUM(A1)", "dog"), ("-5", "dog"))
    sheets.write_sheet(lines(rows, PETS, None, None, None), path := tmp_path / "sheet.csv")
    assert as_text(path)["'=name"].to_list() == ["'=1+1", "'@SUM(A1)", "-5"]
    assert sheets.read_sheet(path)["=name"].to_list() == rows["=name"].to_list()


def test_a_value_may_be_corrected_with_a_decimal_comma(tmp_path):
    columns = [PETS.columns[0], Column(name="pet", kind="number")]
    schema = Schema(columns=columns, task=Regression(targets=["pet"]), identity=["=name"])
    rows, path = pets(("rex.png", 1.0), ("tom.png", 250.0)), tmp_path / "sheet.csv"
    lines(rows, schema, None, "2,5").write_csv(path, separator=";")
    assert corrections.apply_corrections(rows, schema, path)[0]["pet"].to_list() == [1.0, 2.5]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda sheet: sheet.with_columns(correct_label=pl.lit("dgo")), "Did you mean 'dog'"),
        (lambda sheet: sheet.with_columns(key=pl.lit("1.2E+17")), "is not a key"),
        (lambda sheet: sheet.drop("correct_label"), "lacks the column 'correct_label'"),
    ],
)
def test_a_damaged_sheet_is_refused(tmp_path, edit, message):
    rows, path = pets(("Rex", "-cat")), tmp_path / "sheet.csv"
    edit(lines(rows, PETS, "dog")).write_csv(path)
    with pytest.raises(FullcycleError, match=message):
        corrections.apply_corrections(rows, PETS, path)


@pytest.mark.parametrize("rows", [120, 2000])
def test_a_tags_gain_is_in_the_metric_for_regression(rows):
    rng, noisy = np.random.default_rng(0), np.arange(rows) % 10 == 0
    sizes = np.abs(rng.normal(size=rows)) * np.where(noisy, 8, 1)
    rmse, without = (np.sqrt(np.mean(each**2)) for each in (sizes, sizes * ~noisy))
    drawn = sample_errors(pl.DataFrame({review.ERROR: sizes}).with_row_index(), 100)["index"]
    lines = [(key, {"noisy"} if noisy[key] else set()) for key in drawn]
    (tag,) = tally(lines, np.arange(rows), sizes, RMSE, rmse).tags
    assert tag.gain.value == pytest.approx(rmse - without, rel=0.2)
