"""The audit's promises about chance, checked by simulation or exactly."""

import numpy as np
import pytest
from scipy.stats import binom
from statsmodels.stats.proportion import proportion_confint

from fullcycle import audit_fairness
from fullcycle.stats.contrasts import Limited, least_differences, least_ratios
from fullcycle.stats.intervals import proportion, rate_limits


def simulate(rng, sizes, recalls, alarms=0.2):
    group = np.repeat(np.arange(len(sizes)), sizes)
    labels = rng.random(len(group)) < 0.5
    chance = np.where(labels, np.broadcast_to(recalls, len(sizes))[group], alarms)
    return labels, rng.random(len(group)) < chance, np.char.add("g", group.astype(str))


@pytest.mark.parametrize("rows", [5, 20, 50, 400])
@pytest.mark.parametrize("rate", [0.01, 0.05, 0.5, 0.95])
def test_intervals_cover_small_groups_and_extreme_rates(rows, rate):
    found = [proportion(hits, rows) for hits in range(rows + 1)]
    covers = [each.low <= rate <= each.high for each in found]
    assert binom.pmf(np.flatnonzero(covers), rows, rate).sum() >= 0.95


def test_intervals_agree_with_statsmodels():
    found = proportion(19, 20)
    assert (found.low, found.high) == pytest.approx(proportion_confint(19, 20, method="beta"))


@pytest.mark.parametrize("rates", [(0.95, 0.85), (0.5, 0.4), (0.1, 0.02)])
def test_limits_of_differences_and_ratios_hold(rates):
    rows = np.array([20, 60])
    wrong = np.zeros((2, 2, 2))
    for first in range(21):
        for second in range(61):
            seen = np.array([first, second]) / rows
            limits = Limited(seen, *rate_limits(seen, rows, 0.025))
            wrong += binom.pmf([first, second], rows, rates).prod() * np.array(
                [
                    least_differences(limits) > np.subtract.outer(rates, rates),
                    least_ratios(limits) > np.divide.outer(rates, rates),
                ]
            )
    assert 0.002 < wrong.max() <= 0.025


@pytest.mark.parametrize("sizes", [[2000, 2000], [70] * 30, [1000, 1000, *[4] * 150]])
def test_a_model_on_the_edge_of_the_tolerance_seldom_fails(sizes):
    rng = np.random.default_rng(0)
    recalls = 0.7 + 0.1 * (np.arange(len(sizes)) % 2)
    verdicts = [audit_fairness(*simulate(rng, sizes, recalls)).verdict for _ in range(60)]
    assert verdicts.count("fail") <= 3
    assert verdicts.count("pass") <= 3


def test_skewed_residuals_in_many_small_groups_seldom_fail():
    rng, groups = np.random.default_rng(0), np.arange(1200) % 100
    groups = np.char.add("g", np.minimum(groups, rng.integers(0, 300, 1200)).astype(str))
    verdicts = []
    for _ in range(40):
        signal = rng.normal(size=1200)
        verdicts.append(audit_fairness(signal + rng.lognormal(size=1200), signal, groups).verdict)
    assert verdicts.count("fail") <= 2


def test_rows_of_one_person_do_not_count_as_independent():
    rng, person = np.random.default_rng(0), np.arange(4000) // 200
    naive, honest = [], []
    for _ in range(20):
        decided = (rng.random(20) < 0.5)[person]
        given = rng.random(4000) < 0.5, decided, np.where(person < 10, "a", "b")
        naive.append(audit_fairness(*given).verdict)
        honest.append(audit_fairness(*given, units=person).verdict)
    assert naive.count("fail") >= 5
    assert set(honest) == {"inconclusive"}


def test_small_groups_do_not_stand_in_the_way_of_a_pass():
    report = audit_fairness(*simulate(np.random.default_rng(0), [5000, 5000, 12], 0.8))
    assert report.verdict == "pass"
    assert report.attributes[0].too_small == ["g2"]


def test_a_small_group_can_still_fail():
    report = audit_fairness(*simulate(np.random.default_rng(0), [5000, 5000, 24], [0.9, 0.9, 0]))
    assert report.verdict == "fail"
    assert report.attributes[0].gaps[0].extremes["g2"] == 0


def test_small_groups_never_weaken_the_evidence_about_large_ones():
    given = simulate(
        np.random.default_rng(1), [2000, 2000, *[3] * 2000], [0.8, 0.62, *[0.7] * 2000]
    )
    crowded, alone = audit_fairness(*given), audit_fairness(*(each[:4000] for each in given))
    assert crowded.verdict == "fail"
    assert crowded.attributes[0].gaps[0].size == alone.attributes[0].gaps[0].size


@pytest.mark.parametrize(("recalls", "settled"), [([0.8, 0.77], "pass"), ([0.8, 0.64], "fail")])
def test_the_rows_said_to_be_needed_settle_it(recalls, settled):
    def audit(rows):
        labels = np.tile(np.arange(rows // 2) < rows // 4, 2)
        place = np.tile(np.arange(rows // 4) / (rows // 4), 4)
        chance = np.repeat([recalls[0], 0.2, recalls[1], 0.2], rows // 4)
        return audit_fairness(labels, place < chance, np.repeat(["a", "b"], rows // 2))

    first = audit(400)
    needed = first.attributes[0].rows_needed
    assert first.verdict == "inconclusive"
    assert sorted(first.attributes[0].gaps[0].concerned) == ["a", "b"]
    assert audit(needed // 4 * 4).verdict == settled
    assert audit(needed // 8 * 4).verdict == "inconclusive"
