"""Finds the classes among labels, and gives each one spelling."""

from collections.abc import Sequence

import polars as pl

from fullcycle.data import limits
from fullcycle.data.types import commonest_spellings
from fullcycle.errors import FullcycleError, listing, require_known
from fullcycle.params.data import Data
from fullcycle.schema import cells
from fullcycle.schema.labels import BAR, LabelReader, label_key
from fullcycle.tasks import Multilabel, Task
from fullcycle.tasks.classes import Classifier, ValueType

FEW_CLASSES = 20


def find_classes(
    given: pl.Series, settings: Data, separator: str | None = None
) -> tuple[list[str], dict[str, str]]:
    """The classes in order, and each rarer spelling of one with the usual spelling."""
    reader = LabelReader(settings.labels, settings.missing, separator=separator)
    names = reader.read(given).drop_nulls()
    if separator:
        names = names.filter(names != "").str.split(BAR).explode()
    merged = commonest_spellings(names, label_key)
    classes = sorted(set(names.unique()) - set(merged))
    if len(classes) < 2:
        found = f"only the label {classes[0]!r}" if classes else "no labels"
        raise FullcycleError(f"The target {given.name!r} has {found}. A model needs at least two.")
    if len(classes) > min(limits.MAX_CLASSES, max(len(names) / 2, FEW_CLASSES)):
        raise FullcycleError(
            f"The target {given.name!r} has {len(classes):,} different labels in {len(given):,} "
            f"rows, such as {listing(classes[:3])}. That is too many classes to learn. Check "
            "data.target, merge labels with data.labels, or set data.task to regression."
        )
    if value_type(classes) in ("integer", "number"):
        classes.sort(key=float)
    return classes, merged


def value_type(classes: Sequence[str]) -> ValueType:
    """The type in which every class reads back exactly as it is spelt."""
    if {name.lower() for name in classes} == {"true", "false"}:
        return "boolean"
    if pl.Series(classes).str.contains(r"^(0|-?[1-9][0-9]{0,17})$").all():
        return "integer"
    exact = pl.Series(classes).str.contains(r"^-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,3}[1-9])?$").all()
    return "number" if exact else "text"


def positive_class(classes: list[str], labels: pl.Series, settings: Data) -> str:
    """The one that the user names, or that means yes, or the larger number, or the rarer."""
    if (named := settings.positive) is not None:
        for renamed in ({}, settings.labels):
            if (found := LabelReader(renamed, [], classes).read(pl.Series([named]))[0]) in classes:
                return found
        require_known(named, classes, "class", "data.positive")
    if value_type(classes) in ("integer", "number"):
        return max(classes, key=float)
    truths = cells.BOOLEANS | {"positive": True, "pos": True}
    yes = [name for name in classes if truths.get(name.lower())]
    return yes[0] if yes else min(classes[::-1], key=lambda name: (labels == name).sum())


def memberships(rows: pl.DataFrame, task: Task) -> pl.DataFrame:
    """A row's `position` beside each `label` that it has. Empty for a task with no classes."""
    labels = rows[task.targets[0]].alias("label")
    if not isinstance(task, Classifier):
        labels = labels.clear().cast(pl.String)
    pairs = labels.to_frame().with_row_index("position")
    if isinstance(task, Multilabel):
        pairs = pairs.with_columns(labels.str.split(BAR)).explode("label")
    return pairs.filter(pl.col("label") != "")
