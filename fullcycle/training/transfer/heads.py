"""The `pretrained` family: a new head on a frozen encoder, or everything fine-tuned."""

from importlib import import_module

from fullcycle.training.families.linear import LinearOnView
from fullcycle.training.problem import Learner, Problem


def learners(problem: Problem) -> list[Learner]:
    found: list[Learner] = [
        LinearOnView("pretrained", problem, problem.settings.linear, "embedding")
    ]
    if problem.settings.pretrained.fine_tune:
        found += import_module("fullcycle.training.networks.resnet").learners(problem)
    return found
