import numpy as np
import polars as pl
import pytest
from threadpoolctl import threadpool_limits

from fullcycle.errors import FullcycleError
from fullcycle.schema.columns import ROW
from fullcycle.training.entries import Recipe
from fullcycle.training.folds import cross_validation, dev_fold
from tests.training.fitting import fit, schema_of, score, set_up


def points(rule, rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rows))
    labels = np.where(rule(a, b) + rng.logistic(size=rows) > 0, "yes", "no")
    return pl.DataFrame({"a": a, "b": b, "y": labels})


def line(a, b):
    return 2 * a - b


def saddle(a, b):
    return 4 * a * b


def rare(a, b):
    return 2 * a - 4


def test_the_simplest_model_wins_where_it_is_enough():
    assert fit(points(line)).report.chosen.name == "linear"
    assert "boosting" in str(fit(points(saddle)).report.chosen.members)


def test_noise_gives_the_baseline():
    chosen = [fit(points(lambda a, b: 0, 400, seed)).report.chosen.name for seed in range(5)]
    assert chosen.count("baseline") >= 3


@pytest.mark.parametrize("linear", [{"degree": 2}, {"crosses": [["a", "b"]], "buckets": 6}])
def test_products_and_crosses_let_a_linear_model_learn_an_interaction(linear):
    outcome = fit(points(saddle), {"models": ["linear"], "linear": linear})
    assert score(outcome, points(saddle, seed=1), "roc_auc") > 0.82


def test_the_same_seed_gives_the_same_bundle_on_any_number_of_cores():
    settings = {"models": ["linear", "kernel", "boosting", "forest"], "forest": {"trees": 10}}
    first = fit(points(saddle, 600), settings).bundle
    with threadpool_limits(1):
        second = fit(points(saddle, 600), settings).bundle
    assert first.files == second.files
    assert first.manifest.model_dump() == second.manifest.model_dump()


def test_probabilities_are_calibrated_even_for_a_forest():
    fresh = points(line, 20_000, seed=1)
    bundle = fit(points(line), {"models": ["forest"], "forest": {"trees": 30}}).bundle
    scores, truth = bundle.scores(fresh)[:, 0], bundle.task.encode(fresh)[:, 0]
    for band in np.array_split(np.argsort(scores), 5):
        assert scores[band].mean() == pytest.approx(truth[band].mean(), abs=0.06)


def test_thresholds_follow_the_metric_a_floor_or_the_costs():
    rows, fresh = points(rare, 6000), points(rare, 20_000, seed=1)

    def tuned(metric="accuracy", **rule):
        return fit(rows, {"models": ["linear"], "threshold": rule}, metric=metric)

    assert score(tuned("f1"), fresh, "f1") > score(tuned(), fresh, "f1") + 0.03
    assert score(tuned(min_recall=0.9), fresh, "recall") == pytest.approx(0.9, abs=0.04)
    assert score(tuned(min_precision=0.7), fresh, "precision") == pytest.approx(0.7, abs=0.08)
    assert tuned(false_negative_cost=9).report.thresholds == {"yes": 0.1}


def test_the_absolute_error_is_met_with_the_median():
    rng = np.random.default_rng(0)
    a = rng.normal(size=6000)
    rows = pl.DataFrame({"a": a, "y": a + rng.lognormal(0, 1.5, len(a))})
    by_metric = {
        name: score(fit(rows[:3000], metric=name), rows[3000:], "mae") for name in ("mae", "rmse")
    }
    assert by_metric["mae"] < 0.9 * by_metric["rmse"]


def test_a_class_with_one_row_survives_cross_validation():
    rows = points(line, 200).with_columns(
        y=pl.when(pl.int_range(200) == 3).then(pl.lit("odd")).otherwise("y")
    )
    answers = fit(rows).bundle.predict(rows)
    assert 0 < answers["probability_odd"].mean() < 0.05


def test_folds_hold_out_every_row_once_and_keep_units_whole():
    units = np.arange(400) // 5
    folds = cross_validation(dev_fold(300, 100), units)
    assert sorted(np.concatenate([fold.held for fold in folds])) == list(range(400))
    assert not any(set(units[fold.fit]) & set(units[fold.held]) for fold in folds)


def test_rows_in_time_order_are_never_cross_validated():
    rows = points(line)
    assert fit(rows, {"cross_validate": True}, schema_of(rows, time=ROW)).report.folds == 1


def test_a_fold_gets_no_row_that_was_made_from_a_held_out_one():
    recipe = Recipe("copies", rows=np.array([10, 11, 12]), origins=np.array([0, 5, 1]))
    assert recipe.extend(np.array([0, 1])).tolist() == [0, 1, 10, 12]


def test_a_recipe_that_does_not_gain_is_dropped():
    rows = points(line)
    wrong = set_up(rows).rows[:1500].with_columns(pl.col("a").reverse())
    (trial,) = fit(rows, {"models": ["linear"]}, recipes={"wrong": wrong}).report.augmentation
    assert not trial.kept
    assert trial.gain.high < 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": ["pretrained"]}, "no public pretrained model fits"),
        ({"linear": {"crosses": [["a", "c"]]}}, "there is no feature 'c'"),
    ],
)
def test_settings_that_cannot_apply_are_refused(settings, message):
    with pytest.raises(FullcycleError, match=message):
        fit(points(line, 200), settings)


def test_a_column_that_was_constant_does_not_blow_up_when_it_changes():
    rows = points(line, 300).with_columns(fee=pl.lit(0.07))
    bundle = fit(rows, {"models": ["linear"]}).bundle
    np.testing.assert_allclose(
        bundle.scores(rows.with_columns(fee=0.08)), bundle.scores(rows), atol=0.01
    )


def households(rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    people = np.exp(rng.normal(5, 1, rows))
    crowding, slant = np.exp(rng.normal(0, 0.1, rows)), rng.normal(size=rows)
    north = rng.normal(0, 10, rows)
    columns = {"people": people, "rooms": people / crowding, "north": north, "east": slant - north}
    return pl.DataFrame(columns | {"y": 10 * crowding + slant})


def test_boosting_sees_ratios_and_differences_of_numbers_that_move_together():
    outcome = fit(households(), {"models": ["boosting"], "effort": "fast"})
    assert score(outcome, households(seed=1), "r2") > 0.95
    odd = households(4).with_columns(rooms=pl.Series([0.0, None, -5.0, 1e300]))
    assert np.isfinite(outcome.bundle.scores(odd)).all()


def test_a_small_smooth_table_goes_to_the_kernel():
    def rings(seed):
        points = np.random.default_rng(seed).normal(size=(600, 4))
        return pl.DataFrame(points).with_columns(y=np.cos(np.linalg.norm(points, axis=1)))

    outcome = fit(rings(0))
    assert "kernel" in outcome.report.chosen.members
    assert score(outcome, rings(1), "r2") > 0.97
