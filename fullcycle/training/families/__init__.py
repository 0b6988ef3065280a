"""Model families. Each module has `learners(problem)`, and is imported only when it is tried."""

import warnings
from importlib import import_module

from fullcycle.training.problem import Learner, Problem

FAMILIES = {
    "linear": "fullcycle.training.families.linear",
    "kernel": "fullcycle.training.families.kernel",
    "boosting": "fullcycle.training.families.boosting",
    "forest": "fullcycle.training.families.forest",
    "mlp": "fullcycle.training.networks.mlp",
    "cnn": "fullcycle.training.networks.cnn",
    "pretrained": "fullcycle.training.transfer.heads",
}


def family_learners(family: str, problem: Problem) -> list[Learner]:
    if ":" in family:
        with warnings.catch_warnings(action="ignore"):  # skl2onnx imports what is deprecated
            own = import_module("fullcycle.training.families.own")
        return [own.own_learner(family, problem)]
    return import_module(FAMILIES[family]).learners(problem)
