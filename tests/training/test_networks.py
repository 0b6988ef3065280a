import io

import numpy as np
import polars as pl
import pytest
from PIL import Image
from safetensors.numpy import load_file, save_file
from sklearn.datasets import load_sample_images

from fullcycle.bundle import Bundle
from fullcycle.errors import FullcycleError
from fullcycle.inputs.transfer import Transfer
from fullcycle.training.transfer.sources import model_file
from tests import examples
from tests.training.fitting import fit, schema_of, score, set_up
from tests.training.test_search import points, saddle


@pytest.fixture
def small_resnet(tmp_path):
    """The first blocks of a real one, as a local folder. All of it takes a minute to export."""
    (folder := tmp_path / "resnet").mkdir()
    config, weights = (
        model_file("timm/resnet18.a1_in1k", tmp_path, name)
        for name in ("config.json", "model.safetensors")
    )
    (folder / config.name).write_text(config.read_text().replace("224", "64"))
    early = ("conv1", "bn1", "layer1.0", "layer2.0")
    kept = {name: each for name, each in load_file(weights).items() if name.startswith(early)}
    save_file(kept, folder / weights.name)
    return {"model": str(folder)}


def made(kind, task, rows, seed=0):
    rng = np.random.default_rng(seed)
    traits = rng.integers(2, size=(rows, 2)).tolist()
    return pl.DataFrame(
        examples.INPUTS[kind](a, b, rng) | {"y": examples.TASKS[task](a, b, rng)} for a, b in traits
    )


def test_an_mlp_learns_ratings_from_user_and_item_ids():
    rng = np.random.default_rng(0)
    tastes, traits = rng.normal(size=(2, 120, 2))
    user, item = rng.integers(120, size=(2, 7000))
    rating = (tastes[user] * traits[item]).sum(axis=1) + rng.normal(0, 0.3, 7000)
    rows = pl.DataFrame({"user": user.astype(str), "item": item.astype(str), "y": rating})
    outcome = fit(rows[:6000], {"models": ["mlp"], "cross_validate": False})
    assert score(outcome, rows[6000:], "r2") > 0.8
    assert outcome.report.chosen.curve.dev[-1] < outcome.report.chosen.curve.dev[0]
    assert outcome.report.findings == []


@pytest.mark.parametrize(
    ("options", "finding"),
    [
        ({"learning_rate": 30.0}, "exploded"),
        ({"learning_rate": 0.5, "layers": [32, 32, 32]}, "are dead"),
        ({"layers": [2] * 25}, "vanish"),
    ],
)
def test_a_sick_network_is_reported_with_the_remedy(options, finding):
    mlp = {"batch_norm": False, "epochs": 3} | options
    setup = set_up(points(saddle), {"models": ["mlp"], "mlp": mlp})
    pool = setup.problem.examples()
    model = setup.learners()[1].fit(pool.take(setup.dev.fit), pool.take(setup.dev.held))
    assert any(finding in each and "batch_norm" in each for each in model.findings), model.findings


def test_a_cnn_is_reproducible_and_can_be_started_from(tmp_path):
    rows, settings = made("signal", "binary", 200), {"models": ["cnn"], "cnn": {"epochs": 6}}
    first, second = fit(rows, settings), fit(rows, settings)
    assert first.bundle.files == second.bundle.files
    assert score(first, made("signal", "binary", 100, seed=1), "accuracy") > 0.9

    first.bundle.save(tmp_path / "registry" / "v1" / "bundle")
    later = {"models": ["pretrained"], "pretrained": {"model": "v1"}}
    reused = fit(made("signal", "multiclass", 200, seed=2), later, home=tmp_path)
    assert score(reused, made("signal", "multiclass", 100, seed=3), "accuracy") > 0.8


def photos(count, seed):
    """Patches of scikit-learn's two sample photographs."""
    rng, both, records = np.random.default_rng(seed), load_sample_images().images, []
    for which in np.arange(count) % 2:
        top, left = rng.integers(200, size=2)
        Image.fromarray(both[which][top : top + 200, left : left + 300]).save(
            stream := io.BytesIO(), "JPEG"
        )
        records.append({"image": stream.getvalue(), "y": ["temple", "flower"][which]})
    return pl.DataFrame(records)


def test_a_pretrained_image_network_takes_a_head_or_is_fine_tuned(
    small_resnet, tmp_path, monkeypatch
):
    settings = {
        "models": ["pretrained"],
        "pretrained": small_resnet | {"fine_tune": True, "epochs": 2},
    }
    outcome = fit(photos(24, seed=0), settings, cache=tmp_path)
    board = {each.name: each.dev for each in outcome.report.leaderboard}
    assert board["pretrained"] == board["fine-tuned"] == 1

    embedded, embed = [], Transfer._embed
    monkeypatch.setattr(
        Transfer, "_embed", lambda self, rows: embedded.append(rows.height) or embed(self, rows)
    )
    more = pl.concat([photos(24, seed=0), photos(10, seed=1)])
    setup = set_up(more, {"models": ["pretrained"], "pretrained": small_resnet}, cache=tmp_path)
    assert setup.problem.views["embedding"].shape == (34, 128)
    assert sum(embedded) == 10


@pytest.mark.parametrize(("many", "head"), [(1000, "pretrained"), (10, "pretrained (network)")])
def test_pretrained_text_knows_words_it_was_not_taught_and_works_offline(
    tmp_path, monkeypatch, many, head
):
    monkeypatch.setattr("fullcycle.training.transfer.heads.MANY_TEXTS", many)
    nouns = {"animal": "dog cat horse rabbit sheep goat", "vehicle": "car bus truck van train tram"}
    frames = ["I saw a {}", "the {} is here", "look at that {}", "a {} went by", "what a big {}"]
    records = [
        (frame.format(noun), y) for frame in frames for y in nouns for noun in nouns[y].split()
    ]
    rows = pl.DataFrame(records, schema=["text", "y"], orient="row")
    settings = {"models": ["pretrained"], "pretrained": {"epochs": 10}}
    outcome = fit(rows, settings, schema_of(rows, text="text"))
    assert outcome.report.chosen.name == head
    assert outcome.bundle.input.encode(rows[:1])["embedding"].shape == (1, 3 * 384)
    outcome.bundle.save(tmp_path / "bundle")
    monkeypatch.setattr("socket.socket", None)
    bundle = Bundle.load(tmp_path / "bundle")
    new = pl.DataFrame({"text": ["a donkey", "my old taxi cab"]})
    assert bundle.predict(new)["prediction"].to_list() == ["animal", "vehicle"]
    np.testing.assert_allclose(bundle.scores(new[:1]), bundle.scores(new)[:1], atol=1e-5)


def test_a_model_folder_that_lacks_a_file_is_named(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(FullcycleError, match=r"has no config\.json"):
        set_up(photos(8, seed=0), {"pretrained": {"model": "empty"}}, home=tmp_path)
