"""The analyze stage on real projects."""

from io import BytesIO

import numpy as np
import polars as pl
import pytest
from PIL import Image

from fullcycle.analysis.review import SLICES, read_judged, with_values
from fullcycle.analysis.slices.describer import CLUSTER, Clusters, Describer
from fullcycle.analysis.slices.rules import matches
from fullcycle.bundle import Bundle
from fullcycle.errors import FullcycleError
from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.schema.columns import ROW
from tests.projects import Project

UP_TO_TRAINING = ("collect", "validate", "split", "augment", "train")


def diagnosed(root, rows, *options):
    project = Project.init(root, rows, "--effort", "fast", *options)
    project.run_stages(*UP_TO_TRAINING, "analyze")
    return project, AnalyzeReport.load(project.workspace)


def kinds(report):
    return [step.kind for step in report.next_steps]


def checkerboard(rows=3000, noise=0.03):
    rng = np.random.default_rng(0)
    across, up, idle = rng.normal(size=(3, rows)).round(3)
    dark = (across * up > 0) ^ (rng.random(rows) < noise)
    return pl.DataFrame({"across": across, "up": up, "idle": idle, "dark": dark})


def test_an_underfit_model_is_told_of_a_stronger_one_and_the_advice_works(tmp_path):
    options = "--target", "dark", "--set", "train.models=[linear]"
    project, report = diagnosed(tmp_path, checkerboard(), *options)
    assert report.verdict == "high_bias"
    assert (report.baseline.estimated, report.baseline.source) == (True, "boosting")
    assert kinds(report)[0] == "stronger_model"
    for key, value in report.next_steps[0].settings.items():
        project.set(key, value)

    after = AnalyzeReport.load(project.run_stages("train", "analyze").workspace)
    assert after.dev_error.high < 0.1 < report.dev_error.low
    assert {after.importance[0].columns[0], after.importance[1].columns[0]} == {"across", "up"}
    assert after.importance[2].loss.value < 0.02
    # Healthy boosting has a gap too, and no remedy for it.
    assert [curve.role for curve in after.validation_curves] == ["capacity", "regularisation"]
    assert not {"more_regularisation", "less_capacity"} & set(kinds(after))


def test_an_overfit_model_is_told_to_regularise(tmp_path):
    options = "--target", "dark", "--set", "train.models=[forest]"
    _, report = diagnosed(tmp_path, checkerboard(4000, noise=0.2).drop("idle"), *options)
    assert report.verdict == "high_variance"
    step = report.next_steps[kinds(report).index("more_regularisation")]
    assert step.settings["train.forest.min_leaf_rows"] > 1


@pytest.mark.parametrize("shifted", [True, False])
def test_a_change_over_time_is_a_mismatch_and_not_variance(tmp_path, shifted):
    rng = np.random.default_rng(0)
    day, size, other = np.arange(4000), *rng.normal(size=(2, 4000))
    price = 3 * size + rng.normal(size=4000) + shifted * 2 * other * (day > 2400)
    rows = pl.DataFrame({"day": day, "size": size, "other": other, "price": price})
    _, report = diagnosed(tmp_path, rows, "--target", "price", "--time", "day")
    assert report.mismatch.high == shifted
    assert not report.variance.high
    assert ("matching_data" in kinds(report)) == shifted


def test_upstream_components_get_a_ceiling(tmp_path):
    rng = np.random.default_rng(0)
    length, width = rng.normal(10, 2, size=(2, 1500))
    columns = {
        "length": length + rng.normal(0, 1.2, 1500),
        "width": width + rng.normal(0, 0.05, 1500),
        "true_length": length,
        "true_width": width,
        "fence": 2 * (length + width) + rng.normal(0, 0.3, 1500),
    }
    options = "--target", "fence", "--ignore", "true_length,true_width"
    upstream = "analyze.upstream={length: true_length, width: true_width}"
    project, report = diagnosed(tmp_path, pl.DataFrame(columns), *options, "--set", upstream)
    gains = report.ceiling.gains
    assert gains["length"] > 0.5 > 0.05 > abs(gains["width"])
    assert sum(gains.values()) == pytest.approx(report.ceiling.score)
    assert report.next_steps[kinds(report).index("upstream_component")].subjects == ["length"]

    project.set("analyze.upstream", {"length": "width"})
    with pytest.raises(FullcycleError, match=r"data\.ignore"):
        project.run_stages("analyze")


def test_words_make_slices_and_no_text_reaches_the_report(tmp_path):
    rng = np.random.default_rng(0)
    filler = [f"word{number}" for number in range(300)]
    texts, labels = [], []
    for _ in range(2000):
        topics = [topic for topic in ("food", "sport", "music") if rng.random() < 0.4] or ["food"]
        joking = rng.random() < 0.08
        said = rng.choice(["food", "sport", "music"], 1).tolist() if joking else topics
        texts.append(" ".join([*rng.choice(filler, 5), *said, *["kidding"] * joking]))
        labels.append("|".join(topics))
    rows = pl.DataFrame({"text": texts, "topics": labels})
    project, report = diagnosed(tmp_path, rows, "--target", "topics")
    assert report.slices[0].rule == 'text contains "kidding"'
    assert "kidding" in texts[report.worst[0]]
    assert {(each.actual is None) != (each.predicted is None) for each in report.confused} == {True}
    assert texts[report.worst[0]] not in report.model_dump_json()

    seen = with_values(read_judged(project.workspace), project.workspace)
    inside = matches(report.slices[0].conditions, seen)
    assert inside.sum() == report.slices[0].rows
    assert inside.tolist() == seen[SLICES].list.contains(0).to_list()


def test_the_stage_repeats_itself_without_the_test_rows(project):
    workspace = project.workspace
    before, test_rows = project.report("analyze"), pl.read_parquet(workspace.split("test"))[ROW]
    for path in (workspace.split("test"), workspace.snapshot, workspace.valid):
        path.unlink()
    assert project.run_stages("analyze").report("analyze") == before
    assert not set(read_judged(workspace)[ROW]) & set(test_rows)


def test_the_users_baseline_and_goal_are_used(project):
    project.set("scope.baseline", 0.97)
    project.set("scope.goal", 0.96)
    report = AnalyzeReport.load(project.run_stages("analyze").workspace)
    assert report.bias.high
    assert report.baseline.error.value == pytest.approx(0.03)
    assert "better_features" in kinds(report)
    assert report.learning_curve.needed.likely is None

    project.set("scope.baseline", 97)
    with pytest.raises(FullcycleError, match=r"scope\.baseline is 97"):
        project.run_stages("analyze")


def test_a_kind_of_picture_that_fails_is_found_as_a_cluster(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(700):
        side, pixels = rng.integers(2), rng.integers(0, 40, (8, 8), dtype=np.uint8)
        # One in seven has its bar at the top, where it says nothing of the label.
        pixels[(slice(0, 4),) if number % 7 == 0 else (..., slice(4 * side, 4 * side + 4))] += 150
        (folder := tmp_path / "bars" / ("left", "right")[side]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / f"{number}.png")
    project, report = diagnosed(tmp_path, tmp_path / "bars", "--set", "train.models=[linear]")
    workspace, found = project.workspace, report.slices[0]
    assert found.rows == pytest.approx(report.rows / 7, rel=0.4)
    assert report.importance == []

    bundle, rows = Bundle.load(workspace.candidate), with_values(read_judged(workspace), workspace)
    described = Describer(bundle.input, bundle.schema, Clusters.read(workspace.clusters))(rows)
    assert matches(found.conditions, described).sum() == found.rows
    at_the_top = pl.Series(
        [np.asarray(Image.open(BytesIO(b)))[0].min() > 99 for b in rows["image"]]
    )
    assert not set(described.filter(at_the_top)[CLUSTER]) & set(
        described.filter(~at_the_top)[CLUSTER]
    )


def test_shuffled_labels_are_called_what_they_are(tmp_path):
    rows = checkerboard(600).with_columns(pl.col("dark").shuffle(0))
    _, report = diagnosed(tmp_path, rows, "--target", "dark")
    assert not report.beats_trivial
    assert kinds(report) == ["better_features"]


def test_a_network_gets_curves_over_its_own_settings(tmp_path):
    rng = np.random.default_rng(0)
    high = rng.random(200) < 0.5
    steps = np.outer(2 * high - 1, np.linspace(1, 3, 8)) + rng.normal(size=(200, 8))
    rows = pl.DataFrame(steps, [f"t{step}" for step in range(8)]).with_columns(high=high)
    settings = (
        "input=signal",
        "models=[cnn]",
        "cnn.epochs=6",
        "cnn.learning_rate=0.03",
        "cnn.filters=[4]",
    )
    _, report = diagnosed(
        tmp_path, rows, "--target", "high", *(f"--set=train.{s}" for s in settings)
    )
    tried = {c.setting: [trial.value for trial in c.trials] for c in report.validation_curves}
    assert tried == {"train.cnn.filters": [[2], [4], [32]], "train.cnn.dropout": [0, 0.25, 0.5]}
