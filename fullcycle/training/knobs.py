"""For each family, the settings that change its capacity and its regularisation."""

from collections.abc import Callable, Iterable
from typing import Any

from fullcycle.analysis.refits import Knob
from fullcycle.reports.curves import Role

STEP = 4
# Cutting more numbers than this into buckets costs too much, and seldom helps.
MOST_BUCKETED = 100


def knobs(family: str, learner: Any, model: Any) -> list[Knob]:
    """The values lie around those of `model`. Nothing is known of the user's own families."""
    return _KNOBS[family](learner, model) if family in _KNOBS else []


def _knob(role: Role, setting: str, current: Any, others: Iterable[Any]) -> Knob:
    values = sorted([current, *(value for value in others if value != current)])
    distinct = [value for at, value in enumerate(values) if value not in values[:at]]
    return Knob(role, f"train.{setting}", distinct, current)


def _around(current: int, least: int, usual: int, most: int) -> list[int]:
    """A step each way. From far outside the usual range, the step back goes all the way."""
    down, up = max(min(current // STEP, usual), least), min(max(current * STEP, usual), most)
    return [down, up] if down < current else [up, min(up * STEP, most)]


def _boosting(learner: Any, model: Any) -> list[Knob]:
    given, shape = learner.problem.settings.boosting, learner.shape
    leaves, leaf_rows = given.leaves or shape.leaves, given.min_leaf_rows or shape.leaf_rows
    found = [
        _knob("capacity", "boosting.leaves", leaves, _around(leaves, 2, 16, max(leaves, 128))),
        _knob(
            "regularisation", "boosting.min_leaf_rows", leaf_rows, _around(leaf_rows, 1, 20, 10**6)
        ),
    ]
    if max(part.rounds for part in model.parts) == given.rounds:
        more = max(given.rounds * STEP, 1_000)
        found.append(_knob("capacity", "boosting.rounds", given.rounds, [more]))
    return found


def _forest(learner: Any, model: Any) -> list[Knob]:
    trees, leaf_rows = len(model.estimator), model.estimator.min_samples_leaf
    return [
        _knob("capacity", "forest.trees", trees, [max(trees // STEP, 1), max(trees * 2, 100)]),
        _knob("regularisation", "forest.min_leaf_rows", leaf_rows, _around(leaf_rows, 1, 5, 10**6)),
    ]


def _penalty(family: str, strength: float) -> Knob:
    others = [float(f"{each:.2g}") for each in (min(strength / 10, 10), max(strength * 10, 0.1))]
    return _knob("regularisation", f"{family}.strength", strength, others)


def _kernel(learner: Any, model: Any) -> list[Knob]:
    sharpness = model.likeness.sharpness
    others = [min(sharpness / STEP, 1), max(sharpness * STEP, 1)]
    return [
        _knob("capacity", "kernel.sharpness", sharpness, others),
        _penalty("kernel", model.strength),
    ]


def _linear(learner: Any, model: Any) -> list[Knob]:
    design, options = model.features.design, learner.options
    found = [_penalty("linear", model.strength)]
    if options.degree > 1:
        found.insert(
            0, _knob("capacity", "linear.degree", options.degree, range(1, options.degree))
        )
    elif design.view == "dense" and 0 < design.numbers <= MOST_BUCKETED:
        buckets = [0, 2 * options.buckets] if options.buckets else [8, 32]
        found.insert(0, _knob("capacity", "linear.buckets", options.buckets, buckets))
    return found


def _network(family: str, setting: str, sizes: list[int], dropout: float) -> list[Knob]:
    narrower = [max(size // 2, 1) for size in sizes]
    wider = [max(size * 2, 32) for size in sizes]
    stronger = round(min(dropout + 0.25, 0.95), 2)
    return [
        _knob("capacity", f"{family}.{setting}", sizes, [narrower, wider]),
        _knob("regularisation", f"{family}.dropout", dropout, [0.0, stronger]),
    ]


def _mlp(learner: Any, model: Any) -> list[Knob]:
    return _network("mlp", "layers", learner.options.layers, learner.options.dropout)


def _cnn(learner: Any, model: Any) -> list[Knob]:
    filters = [layer.filters for layer in model.network.layers if hasattr(layer, "filters")]
    return _network("cnn", "filters", filters, learner.options.dropout)


def _pretrained(learner: Any, model: Any) -> list[Knob]:
    return _linear(learner, model) if hasattr(model, "strength") else []


_KNOBS: dict[str, Callable[[Any, Any], list[Knob]]] = {
    "linear": _linear,
    "kernel": _kernel,
    "boosting": _boosting,
    "forest": _forest,
    "mlp": _mlp,
    "cnn": _cnn,
    "pretrained": _pretrained,
}
