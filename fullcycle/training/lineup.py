"""The learners behind the chosen model, as they are and under other settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fullcycle.params.train import Train
from fullcycle.reports.train import TrainReport
from fullcycle.training.entries import Entry
from fullcycle.training.families import FAMILIES, family_learners
from fullcycle.training.families.baseline import Baseline
from fullcycle.training.setup import Setup

BASELINE = "baseline"
MOST_EPOCHS = 15
# Parts an entry's name into its learner and its recipe.
JOINT = " + "


def family_of(name: str) -> str:
    """Every built-in learner's name starts with its family's. The user's own is its family."""
    learner = name.partition(JOINT)[0]
    first = learner.split()[0].replace("fine-tuned", "pretrained")
    return first if first in FAMILIES else learner


def families_tried(report: TrainReport) -> list[str]:
    found = (family_of(name) for each in report.leaderboard for name in each.members)
    return [family for family in dict.fromkeys(found) if family != BASELINE]


def _section(name: str) -> str:
    """Where a network's settings are. The user's own builder reads those of `mlp`."""
    return family_of(name) if family_of(name) in FAMILIES else "mlp"


def members(report: TrainReport) -> list[str]:
    """The names of the chosen model's entries, the best first.

    A network costs seconds whatever its rows, so quicker members stand in for it if there are any.
    """
    chosen = [each for each in report.leaderboard if each.name in report.chosen.members]
    return [each.name for each in chosen if not each.curve] or [each.name for each in chosen]


def changed(settings: Train, changes: Mapping[str, Any]) -> Train:
    """`changes` have dotted names, such as train.boosting.leaves."""
    values = settings.model_dump()
    for key, value in changes.items():
        *parents, name = key.split(".")[1:]
        (values[parents[0]] if parents else values)[name] = value
    return Train.model_validate(values)


class Lineup:
    def __init__(self, setup: Setup, report: TrainReport) -> None:
        self._setup, self._members = setup, members(report)
        self.families = list(dict.fromkeys(map(family_of, self._members)))
        # Left alone, a network would spend as many steps on a sample as it did on all the rows.
        self._epochs = {
            f"train.{_section(each.name)}.epochs": min(len(each.curve.dev), MOST_EPOCHS)
            for each in report.leaderboard
            if each.name in self._members and each.curve
        }
        self.complete = len(self._members) == len(report.chosen.members)
        self.slow = bool(self._epochs)

    def entries(self, changes: Mapping[str, Any] = {}) -> list[Entry]:
        problem = self._setup.problem
        problem = replace(problem, settings=changed(problem.settings, {**self._epochs, **changes}))
        if self.families == [BASELINE]:
            return [Entry(Baseline(BASELINE, problem))]
        recipes, found = {recipe.name: recipe for recipe in self._setup.recipes}, {}
        for member in self._members:
            name, _, recipe = member.partition(JOINT)
            learners = {each.name: each for each in family_learners(family_of(name), problem)}
            # A setting can replace a family's variants with one learner.
            learner = learners.get(name) or next(iter(learners.values()))
            if learner.name not in found:
                found[learner.name] = Entry(learner, recipes.get(recipe))
        return list(found.values())

    def newcomers(self, families: Sequence[str], settings: Train) -> list[Entry]:
        """The strongest learner of each family."""
        problem = replace(self._setup.problem, settings=settings)
        return [Entry(family_learners(family, problem)[-1]) for family in families]

    @staticmethod
    def touches(changes: Mapping[str, Any], entry: Entry) -> bool:
        family = family_of(entry.name)
        sections = [family, "linear"] if family == "pretrained" else [family]
        return any(key.split(".")[1] in sections for key in changes)


def reference_settings(setup: Setup, report: TrainReport) -> tuple[list[str], dict[str, Any]]:
    """The strong, quick families that training did not try as they come, and how to try them."""
    problem = setup.problem
    strong = ["linear"] * any(view in problem.views.makers for view in ("terms", "convolutions"))
    strong += ["boosting"] * ("boosting" in problem.input.default_families("fast", problem.rows))
    tried = families_tried(report)
    families: list[str] = []
    settings: dict[str, Any] = {}
    for family in strong or ["forest"]:
        resets = problem.settings.resets(family)
        if resets or family not in tried:
            families.append(family)
            settings |= resets
    if new := [family for family in families if family not in tried]:
        settings["train.models"] = [*tried, *new]
    return families, settings
