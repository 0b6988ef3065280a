"""Ceiling analysis over callables."""

import runpy
from pathlib import Path

import pytest

import fullcycle

NUMBERS = list(range(100))


def failing_on(numbers):
    return lambda number: None if number in numbers else number


def test_each_component_is_made_perfect_in_turn():
    components = {
        "detect": failing_on(range(17)),
        "segment": failing_on([17]),
        "recognise": failing_on(range(18, 28)),
    }
    found = fullcycle.ceiling_analysis(components, NUMBERS, dict.fromkeys(components, NUMBERS))
    scores = [found.score, *(each.score for each in found.components)]
    assert scores == pytest.approx([0.72, 0.89, 0.9, 1])
    assert found.gains == pytest.approx({"detect": 0.17, "segment": 0.01, "recognise": 0.1})
    assert found.components[0].gain.low > 0 > found.components[1].gain.low


def test_a_score_of_the_users_own():
    found = fullcycle.ceiling_analysis(
        {"double": lambda x: 2 * x + 1, "halve": lambda x: x / 2},
        NUMBERS,
        {"double": [2 * x for x in NUMBERS], "halve": NUMBERS},
        score=lambda truth, answer: -abs(truth - answer),
    )
    assert found.gains == {"double": 0.5, "halve": 0}


@pytest.mark.parametrize(
    ("truths", "message"),
    [({}, "nothing for 'read'"), ({"reed": [1]}, "Did you mean"), ({"read": [1]}, "1 values for")],
)
def test_truths_that_do_not_fit_are_refused(truths, message):
    with pytest.raises(fullcycle.FullcycleError, match=message):
        fullcycle.ceiling_analysis({"read": str}, NUMBERS, truths)


def test_the_example_points_at_finding_the_line():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/ceiling/read_digits.py"))
    found = example["analyse"](pages=100)
    assert list(found.gains) == ["find", "cut", "recognise"]
    assert max(found.gains, key=found.gains.get) == "find"
    assert found.score + sum(found.gains.values()) == pytest.approx(1)
