"""The changes of settings that fit a diagnosis, the most promising first."""

from collections.abc import Iterator
from typing import Any

from fullcycle.analysis.slices.describer import CLUSTER
from fullcycle.augmentation.catalogue import REPEAT, SUGGESTED, WITHOUT_SUSPECTS
from fullcycle.params import Params
from fullcycle.params.train import Train
from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.reports.improve import Remedy
from fullcycle.reports.train import TrainReport
from fullcycle.training.lineup import families_tried

FINDINGS = {"both": "high bias and variance", "neither": "no clear cause"}
FAMILY_SECTIONS = ("linear", "kernel", "boosting", "forest", "mlp", "cnn")
TRANSFERABLE = ("text", "image")


def remedies(diagnosis: AnalyzeReport, trained: TrainReport, params: Params) -> Iterator[Remedy]:
    """What the diagnosis has measured comes first, then what its findings call for."""
    for step in diagnosis.next_steps:
        if step.settings:
            yield Remedy(finding=step.kind.replace("_", " "), settings=step.settings)
    freed, effort = _lift_limits(params.train), {"train.effort": "best"}
    bias, variance = _for_bias(diagnosis, trained), _for_variance(diagnosis, trained, params)
    changes = {
        "high_bias": [freed, effort, *bias],
        "high_variance": [freed, *variance, effort],
    }.get(diagnosis.verdict, [freed, effort, *variance, *bias])
    finding = FINDINGS.get(diagnosis.verdict, diagnosis.verdict.replace("_", " "))
    fitting = [Remedy(finding=finding, settings=each) for each in changes]
    yield from fitting[:2]
    if diagnosis.labels.suspects:
        yield Remedy(finding="noisy labels", settings=_trying(WITHOUT_SUSPECTS))
    yield from fitting[2:]
    # Clusters exist only after training. Whether to weigh a protected group is a person's choice.
    off_limits = {CLUSTER, *params.data.sensitive}
    for weak in [each for each in diagnosis.slices if off_limits.isdisjoint(each.columns)][:2]:
        where = [each.model_dump(exclude_none=True) for each in weak.conditions]
        yield Remedy(finding=f"weak where {weak.rule}", settings=_trying(REPEAT, where))


def _lift_limits(train: Train) -> dict[str, Any]:
    """Hand back to the search whatever was fixed by hand."""
    resets = {key: v for family in FAMILY_SECTIONS for key, v in train.resets(family).items()}
    own = any(":" in name for name in train.models)
    return resets | ({} if own else {"train.models": []})


def _for_bias(diagnosis: AnalyzeReport, trained: TrainReport) -> list[dict[str, Any]]:
    if not any(name.startswith("linear") for name in trained.chosen.members):
        return []
    leading = [each.columns[0] for each in diagnosis.importance[:2] if len(each.columns) == 1]
    crossed = {"train.linear.crosses": [leading]} if len(leading) == 2 else {}
    return [{"train.linear.buckets": 16} | crossed, {"train.linear.degree": 2}]


def _for_variance(
    diagnosis: AnalyzeReport, trained: TrainReport, params: Params
) -> list[dict[str, Any]]:
    changes = []
    families = families_tried(trained)
    if trained.input in TRANSFERABLE and "pretrained" not in families:
        changes.append({"train.models": [*families, "pretrained"]})
    idle = [name for each in diagnosis.importance if each.loss.value <= 0 for name in each.columns]
    if 0 < len(idle) < len(trained.features) and set(idle) <= set(trained.features):
        changes.append({"train.without": [*params.train.without, *idle]})
    tried = {trial.name for trial in trained.augmentation}
    return changes + [_trying(name) for name in SUGGESTED[trained.input] if name not in tried]


def _trying(recipe: str, where: list[dict[str, Any]] | None = None) -> dict[str, Any]:
    return {"augment.recipes": [recipe], "augment.where": where or [], "augment.always": True}
