"""The `pretrained` family: a new head on a frozen encoder, or everything fine-tuned."""

from importlib import import_module

from fullcycle.inputs.table import Table
from fullcycle.training.families.linear import LinearOnView
from fullcycle.training.problem import Learner, Problem

# With more texts than this, a hidden layer gains, and is quicker than a linear head.
MANY_TEXTS = 10_000


def learners(problem: Problem) -> list[Learner]:
    table = problem.input.plain
    if isinstance(table, Table) and table.texts and problem.rows > MANY_TEXTS:
        found = import_module("fullcycle.training.networks.reader").learners(problem, table.words)
    else:
        found = [LinearOnView("pretrained", problem, problem.settings.linear, "embedding")]
    if problem.settings.pretrained.fine_tune:
        found += import_module("fullcycle.training.networks.resnet").learners(problem)
    return list(found)
