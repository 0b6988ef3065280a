import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics

from fullcycle import FullcycleError, audit_fairness
from fullcycle.analysis.fairness.data import likely_sensitive
from fullcycle.reports.audit import AuditReport

ROWS = 12_000
rng = np.random.default_rng(0)
SEX, TOWN = rng.choice(["f", "m"], ROWS), rng.choice(["east", "west"], ROWS)
# The same error rates for both sexes, on different base rates.
LABELS = (rng.random(ROWS) < np.where(SEX == "m", 0.6, 0.25)).astype(int)
SAID = np.where(rng.random(ROWS) < 0.8, LABELS, 1 - LABELS)


def test_point_values_agree_with_scikit_learn():
    chances = np.where(SAID, 0.8, 0.3)
    women = audit_fairness(LABELS, chances, {"sex": SEX}).attribute("sex").group("f")
    own = LABELS[SEX == "f"], SAID[SEX == "f"]
    assert women.rows == len(own[0])
    assert {rate.name: rate.value for rate in women.rates} == pytest.approx(
        {
            "label_rate": own[0].mean(),
            "selection_rate": own[1].mean(),
            "true_positive_rate": metrics.recall_score(*own),
            "false_negative_rate": 1 - metrics.recall_score(*own),
            "false_positive_rate": 1 - metrics.recall_score(*own, pos_label=0),
            "precision": metrics.precision_score(*own),
            "error_rate": 1 - metrics.accuracy_score(*own),
            "calibration_error": chances[SEX == "f"].mean() - own[0].mean(),
        }
    )


@pytest.mark.parametrize(
    ("criterion", "verdict"),
    [
        ("equalized_odds", "pass"),
        ("equal_opportunity", "pass"),
        ("demographic_parity", "fail"),
        ("four_fifths", "fail"),
        ("predictive_parity", "fail"),
    ],
)
def test_each_criterion_asks_its_own_question(criterion, verdict):
    assert audit_fairness(LABELS, SAID, SEX, criterion=criterion).verdict == verdict
    assert audit_fairness(LABELS, SAID, TOWN, criterion=criterion).verdict == "pass"


def test_the_four_fifths_rule_sees_a_ratio_between_low_rates():
    said = np.arange(ROWS) % np.where(SEX == "m", 20, 60) == 0
    assert audit_fairness(LABELS, said, SEX, criterion="demographic_parity").verdict == "pass"
    assert audit_fairness(LABELS, said, SEX, criterion="four_fifths").verdict == "fail"


def test_intersections_are_advisory_unless_enforced():
    labels = np.arange(ROWS) % 2
    said = np.where((SEX == "f") ^ (TOWN == "east"), labels ^ SAID ^ LABELS, labels)
    groups = pl.DataFrame({"sex": SEX, "town": TOWN})
    report = audit_fairness(labels, said, groups)
    assert (report.verdict, report.attribute("sex & town").verdict) == ("pass", "fail")
    assert report.notes[0].startswith("Advisory: By sex & town")
    assert audit_fairness(labels, said, groups, enforce_intersections=True).verdict == "fail"


def test_numbers_are_banded_and_missing_is_a_group():
    age = pd.Series(np.arange(ROWS) % 60 + 18.0, name="age").mask(np.arange(ROWS) < 600)
    report = audit_fairness(LABELS, SAID, age, bands={"age": [25, 65]})
    assert [(group.name, group.rows) for group in report.attribute("age").groups] == [
        ("under 25", 1330),
        ("25 to under 65", 7600),
        ("65 or more", 2470),
        ("(missing)", 600),
    ]
    assert len(audit_fairness(LABELS, SAID, age).attribute("age").groups) == 5


def test_quartiles_do_not_hide_the_failure_of_one_code():
    region = np.arange(ROWS) % 40
    said = np.where(region == 17, 0, SAID)
    found = audit_fairness(LABELS, said, {"region": region}).attribute("region")
    assert (found.verdict, found.by_value, found.gaps[0].extremes["17"]) == ("fail", True, 0)
    assert audit_fairness(LABELS, SAID, {"region": region}).verdict == "pass"
    chosen = audit_fairness(LABELS, said, {"region": region}, bands={"region": [20]})
    assert chosen.verdict == "pass"


@pytest.mark.parametrize("names", [(0, 1), ("no", "yes"), ("stay", "leave")])
def test_scores_may_be_of_either_class_when_the_positive_one_is_named(names):
    labels, chances = np.take(names, LABELS), np.where(SAID, 0.75, 0.25)
    own = audit_fairness(labels, 1 - chances, SEX, positive=names[0])
    assert audit_fairness(labels, chances, SEX, positive=names[0]) == own
    recall = own.attributes[0].group("f").rate("true_positive_rate")
    assert (recall.output, recall.value) == (str(names[0]), pytest.approx(0.8, abs=0.02))


def test_regression_compares_mean_residuals_in_standard_deviations():
    price = np.random.default_rng(1).normal(500, 100, ROWS)
    said = price + 30 * (SEX == "m") + np.random.default_rng(2).normal(0, 20, ROWS)
    found = audit_fairness(price, said, SEX).attributes[0]
    assert found.verdict == "fail"
    assert found.gaps[0].size.value == pytest.approx(0.3, abs=0.02)
    assert found.group("m").rate("bias").value == pytest.approx(30, abs=1)
    assert audit_fairness(price, said, TOWN).verdict == "pass"


@pytest.mark.parametrize("classes", [["a", "b", "c"], ["a", "a|b", "b|c"]])
def test_each_class_or_label_is_audited(classes):
    labels = np.array(classes)[np.arange(ROWS) % 3]
    said = np.where((labels == classes[2]) & (SEX == "f"), classes[1], labels)
    found = audit_fairness(labels, said, SEX).attributes[0]
    assert {gap.output for gap in found.gaps if gap.verdict == "pass"} >= {"b"}
    assert found.verdict == "fail"
    assert found.group("f").rate("true_positive_rate", "c").value == 0


def test_every_container_and_spelling_gives_the_same_result():
    expected = audit_fairness(LABELS, SAID, {"sex": SEX})
    frame = pd.DataFrame({"y": LABELS, "p": SAID, "sex": SEX}, index=np.arange(ROWS)[::-1])
    for given in [
        (frame.y, frame.p.astype(float), frame[["sex"]]),
        (frame.y.astype("Int64"), frame.p.astype(bool), frame.sex.astype("category")),
        (LABELS.astype(str).tolist(), pl.Series(SAID), pl.from_pandas(frame[["sex"]])),
    ]:
        assert audit_fairness(*given) == expected
    scored = audit_fairness(LABELS, SAID * 7 + 1, {"sex": SEX}, threshold=5)
    assert scored == expected == AuditReport.model_validate_json(expected.model_dump_json())


@pytest.mark.parametrize(
    "given",
    [
        (LABELS, SAID, np.full(ROWS, "all")),
        (LABELS[:20], SAID[:20], SEX[:20]),
        (LABELS * 0, SAID * 0, SEX),
        ([1.5, 2.5, 4.0], [1.0, 2.0, 3.0], ["a", "b", None]),
    ],
)
def test_nothing_to_compare_is_never_a_pass(given):
    report = audit_fairness(*given)
    assert report.verdict == "inconclusive"
    assert report.notes
    assert AuditReport.model_validate_json(report.model_dump_json()) == report


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ((LABELS, SAID[1:], SEX), {}, "12,000 labels but 11,999 rows of predictions"),
        (([1, None], [1, 0], ["a", "b"]), {}, "labels: row 2 has no value"),
        (([], [], []), {}, "no labels"),
        ((LABELS, SAID * 7 + 1, SEX), {}, "give the threshold"),
        ((LABELS, np.where(SAID, "yes", "no"), SEX), {}, "Write both the same way"),
        ((LABELS + 1, SAID, SEX), {}, "which label is the positive"),
        ((LABELS, np.ones((ROWS, 2)), SEX), {}, "expected one column"),
        ((LABELS, SAID, SEX), {"criterion": "odds"}, "equalized_odds"),
        ((LABELS, SAID, SEX), {"positive": "yes"}, "no label 'yes'"),
        ((LABELS, SAID, {"sex": SEX}), {"bands": {"sex": [1]}}, "not a number"),
    ],
)
def test_bad_input_is_explained(given, options, message):
    with pytest.raises(FullcycleError, match=message):
        audit_fairness(*given, **options)


def test_likely_columns_are_found_by_whole_words():
    columns = ["customerAge", "page_views", "Sex", "essex", "marital-status", "mileage", "trace"]
    assert likely_sensitive(columns) == ["customerAge", "Sex", "marital-status"]
