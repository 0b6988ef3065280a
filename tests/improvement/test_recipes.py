import numpy as np
import polars as pl
import pytest

from fullcycle.augmentation.catalogue import SUGGESTED
from fullcycle.augmentation.parts import parts
from fullcycle.augmentation.recipes import Augmenter
from fullcycle.data.collection import collect
from fullcycle.errors import FullcycleError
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
    project = Project.init(tmp_path, rows, "--effort", "fast", *options)
    project.run_stages("collect", "validate", "split", "augment", "train")
    dropped = pl.read_parquet(project.workspace.recipes / "without_suspects.parquet")
    assert dropped.height > 60
    assert (dropped[ROW] % 10 == 0).mean() > 0.85
    assert project.report("train")["augmentation"][0]["name"] == "without_suspects"
