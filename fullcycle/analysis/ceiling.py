"""Ceiling analysis: makes each component perfect in turn, and measures the whole system."""

from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from fullcycle.errors import FullcycleError, listing, require_known
from fullcycle.reports.ceiling import Ceiling, Component
from fullcycle.stats.intervals import interval
from fullcycle.stats.measure import mean


def ceiling_analysis(
    components: Mapping[str, Callable[[Any], Any]],
    inputs: Iterable[Any],
    truths: Mapping[str, Iterable[Any]],
    score: Callable[[Any, Any], float] | None = None,
) -> Ceiling:
    """Measure what each component of a chain costs the whole.

    `components` are in order, and each is called with what the one before gave for one example.
    `truths` holds, under the same names, what each should have given for every input.
    `score(truth, answer)` rates one final answer, higher being better; by default, equality.
    """
    examples = list(inputs)
    ideal = _checked(components, truths, len(examples))
    names, rate = list(components), score or _equal
    measures = []
    for start, values in enumerate([examples, *ideal]):
        for name in names[start:]:
            values = [components[name](value) for value in values]
        pairs = zip(ideal[-1], values, strict=True)
        measures.append(mean(np.array([rate(*pair) for pair in pairs], dtype=np.float64)))
    return Ceiling(
        score=measures[0].value,
        components=[
            Component(name=name, score=after.value, gain=interval(after - before))
            for name, (before, after) in zip(names, pairwise(measures), strict=True)
        ],
    )


def _checked(
    components: Mapping[str, Any], truths: Mapping[str, Iterable[Any]], examples: int
) -> list[list[Any]]:
    if not (components and examples):
        raise FullcycleError("ceiling_analysis needs at least one component and one input.")
    for name in truths:
        require_known(name, list(components), "component", "truths")
    if lacking := [name for name in components if name not in truths]:
        raise FullcycleError(
            f"truths has nothing for {listing(lacking)}. Add the right outputs, or join the "
            "component to the next one."
        )
    ideal = {name: list(truths[name]) for name in components}
    for name, values in ideal.items():
        if len(values) != examples:
            raise FullcycleError(
                f"truths[{name!r}] has {len(values):,} values for {examples:,} inputs. "
                "Give one for each."
            )
    return list(ideal.values())


def _equal(truth: Any, answer: Any) -> bool:
    if isinstance(truth, list | tuple) and isinstance(answer, list | tuple):
        return len(truth) == len(answer) and all(map(_equal, truth, answer, strict=True))
    if isinstance(truth, np.ndarray) or isinstance(answer, np.ndarray):
        return np.array_equal(truth, answer)
    return truth == answer
