from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from PIL import Image, ImageFont

from fullcycle.augmentation import images
from fullcycle.augmentation.catalogue import SUGGESTED
from fullcycle.augmentation.parts import parts
from fullcycle.augmentation.recipes import Augmenter
from fullcycle.data.collection import collect
from fullcycle.errors import FullcycleError
from fullcycle.improvement.results import read_result
from fullcycle.inputs import fit_input
from fullcycle.params import Params
from fullcycle.schema.columns import ROW, UNIT
from tests.examples import tone, wav, write_rows
from tests.projects import Project, customers

OTHERS = {
    "image": ["glyphs+rotate"],
    "audio": ["background+poor_line"],
    "table": ["synthesise"],
}


def augmenter(folder, kind, task="binary", **settings):
    source = folder / kind / "rows.csv"
    if not source.exists():
        write_rows(folder / kind, kind, task, rows=90)
    params = Params.parse({"data": {"source": str(source), "target": "y"}, "augment": settings})
    found = collect(params.data, folder, folder / "contract.json")
    return Augmenter(found.rows.with_columns(pl.col(ROW).alias(UNIT)), found.schema, params, folder)


@pytest.mark.parametrize(
    ("kind", "recipe"),
    [(kind, recipe) for kind in SUGGESTED for recipe in SUGGESTED[kind] + OTHERS.get(kind, [])],
)
def test_a_recipe_is_seeded_changes_the_features_and_keeps_label_and_origin(tmp_path, kind, recipe):
    (tmp_path / "hum.wav").write_bytes(wav(tone(60, 16_000), 16_000))
    maker = augmenter(tmp_path, kind, copies=2, backgrounds="hum.wav")
    made, names = maker.make(recipe), [column.name for column in maker.schema.features]
    origins = maker.rows[made[ROW]]
    assert made.height == 180
    assert made.schema == maker.rows.schema
    assert made["y"].equals(origins["y"])
    assert (
        np.mean([a != b for a, b in zip(made[names].rows(), origins[names].rows(), strict=True)])
        > 0.9
    )
    assert made.equals(maker.make(recipe))
    fitted = fit_input(maker.rows, maker.schema, maker.params.train)
    assert not np.isinf(fitted.encode(made)["dense"]).any()


@pytest.mark.parametrize("recipe", ["interpolate", "synthesise"])
@pytest.mark.parametrize("task", ["binary", "regression"])
def test_new_table_rows_owe_nothing_to_another_part_and_stay_in_range(tmp_path, recipe, task):
    maker = augmenter(tmp_path, "table", task, copies=5)
    made = maker.make(recipe)
    for part in parts(maker.rows[UNIT].to_numpy()):
        own, real = made.filter(pl.col(ROW).is_in(part.tolist())), maker.rows[part]
        assert real["size"].min() <= own["size"].min() <= own["size"].max() <= real["size"].max()
        assert set(own["seen"]) <= set(real["seen"])
    assert maker.describe(recipe, made).fidelity.columns > 0.85


def test_copies_of_real_rows_are_reported_as_too_close(tmp_path):
    maker = augmenter(tmp_path, "table")
    assert maker.describe("synthesise", maker.make("repeat")).fidelity.too_close == 1
    assert maker.describe("synthesise", maker.make("synthesise")).fidelity.too_close < 0.3


def test_a_recipe_can_be_aimed_at_a_class_and_a_slice(tmp_path):
    where = [{"column": "colour", "test": "equals", "value": "red"}]
    made = augmenter(tmp_path, "table", classes=["yes"], where=where).make("repeat")
    assert set(made["y", "colour"].rows()) == {("yes", "red")}


def test_synthesis_stays_in_the_slice_that_it_is_aimed_at(tmp_path):
    where = [{"column": "colour", "test": "equals", "value": "red"}]
    assert set(augmenter(tmp_path, "table", where=where).make("synthesise")["colour"]) == {"red"}


def test_a_recipe_can_be_aimed_at_what_the_diagnosis_measures(tmp_path):
    where = [{"column": "review (length)", "test": "within", "up_to": 40}]
    maker = augmenter(tmp_path, "text", where=where)
    lengths = fit_input(maker.rows, maker.schema, maker.params.train).summarise(maker.rows)
    short = maker.rows.filter(lengths["review (length)"] <= 40)
    assert 0 < short.height < maker.rows.height
    assert set(maker.make("repeat")[ROW]) == set(short[ROW])


@pytest.mark.parametrize(
    ("recipe", "where", "message"),
    [
        ("misspell", [], "needs a text feature"),
        ("repeat+oversampling", [], "cannot be chained"),
        ("repeat", [{"column": "size", "test": "within", "below": 3}], "no key 'below'"),
        ("repeat", [{"column": "size", "test": "equals", "value": "big"}], "does not suit"),
        ("repeat", [{"column": "size", "test": "equals", "value": -99}], "No training row fits"),
    ],
)
def test_settings_that_cannot_apply_are_refused(tmp_path, recipe, where, message):
    with pytest.raises(FullcycleError, match=message):
        augmenter(tmp_path, "table", where=where).make(recipe)


def test_a_chain_of_warps_is_made_at_once_so_turning_back_loses_nothing():
    picture = Image.fromarray(np.random.default_rng(0).integers(256, size=(9, 14, 3), dtype="u1"))
    draft = images.Draft(picture)
    for turn in (10, -10):
        images.rotate(draft, SimpleNamespace(within=lambda reach, turn=turn: turn))
    assert np.array_equal(draft.finished(), picture)


def test_a_font_that_cannot_be_read_is_passed_over(tmp_path):
    (tmp_path / "fonts").mkdir()
    (tmp_path / "fonts/emoji.ttf").write_bytes(b"no font")
    (tmp_path / "fonts/plain.ttf").write_bytes(ImageFont.load_default(10).font_bytes)
    assert augmenter(tmp_path, "image", fonts="fonts", copies=1).make("glyphs").height == 90


def test_the_users_generator_is_typed_and_its_mistakes_are_named(tmp_path):
    (tmp_path / "make.py").write_text(
        "def heavier(rows, rng):\n    return rows.with_columns(weight=rows['weight'] + 1)\n"
        "def bare(rows, rng):\n    return rows.select('weight')\n"
    )
    maker = augmenter(tmp_path, "table")
    made = maker.make("make.py:heavier")
    np.testing.assert_allclose(made["weight"], maker.rows[made[ROW]]["weight"] + 1)
    with pytest.raises(FullcycleError, match=r"make\.py:bare failed: The rows lack"):
        maker.make("make.py:bare")
    with pytest.raises(FullcycleError, match="Did you mean 'interpolate'"):
        maker.make("interpolat")


def test_the_rows_left_out_as_suspects_are_the_flipped_ones(tmp_path):
    rows = customers().with_columns(
        churned=(pl.col("age") > 45) ^ (pl.int_range(pl.len()) % 10 == 0)
    )
    options = ["--set", "augment.recipes=[without_suspects]", "--set", "validate.allow=[age]"]
    options += ["--set", "augment.always=true"]
    project = Project.init(tmp_path, rows, "--effort", "fast", *options)
    project.run_stages("collect", "validate", "split", "augment", "train")
    dropped = pl.read_parquet(project.workspace.recipes / "without_suspects.parquet")
    assert dropped.height > 60
    assert (dropped[ROW] % 10 == 0).mean() > 0.85
    assert project.report("train")["augmentation"][0]["name"] == "without_suspects"
    project.run_stages("analyze")
    dev = pl.read_parquet(project.workspace.split("dev"))
    assert project.report("train")["folds"] > 1
    assert set(read_result(project.workspace).rows) == set(dev[ROW]), "only they are clear of it"
