"""Model families. Each module has `learners(problem)`, and is imported only when it is tried."""

from importlib import import_module

from fullcycle.errors import require_known
from fullcycle.training.problem import Learner, Problem

FAMILIES = {
    "linear": "fullcycle.training.families.linear",
    "boosting": "fullcycle.training.families.boosting",
    "forest": "fullcycle.training.families.forest",
    "mlp": "fullcycle.training.networks.mlp",
}


def family_learners(family: str, problem: Problem) -> list[Learner]:
    require_known(family, list(FAMILIES), "model family", "train.models")
    return import_module(FAMILIES[family]).learners(problem)
