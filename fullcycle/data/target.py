"""Works out the task from the labels, and gives each class one spelling."""

from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl

from fullcycle.data import limits
from fullcycle.data.types import commonest_spellings, infer_kind
from fullcycle.errors import FullcycleError, listing, require_known
from fullcycle.params.data import Data
from fullcycle.schema import cells
from fullcycle.schema.labels import BAR, LabelReader, join_labels
from fullcycle.tasks import AnyTask, Binary, Multiclass, Multilabel, Regression, Task
from fullcycle.tasks.classes import Classifier, ValueType

_USUAL_NAMES = ("target", "label", "labels", "class", "y", "outcome")
_MOST_NUMBERED_CLASSES = 20


@dataclass
class Target:
    task: AnyTask
    labels: pl.Series
    """Canonical classes, or a quantity's cells as they were given."""
    separator: str | None = None
    merged: dict[str, str] = field(default_factory=dict)
    """Rarer spellings of a class, each with the usual one."""


def guess_target(rows: pl.DataFrame) -> str:
    by_name = {name.lower(): name for name in rows.columns}
    if usual := [by_name[name] for name in _USUAL_NAMES if name in by_name]:
        return usual[0]
    last_could_be = infer_kind(rows.to_series(-1)) in ("number", "category")
    return rows.columns[-1 if last_could_be else 0]


def read_target(rows: pl.DataFrame, settings: Data) -> Target:
    if len(settings.target) > 1:
        if _BUILDERS.get(settings.task or "", _multilabel) is not _multilabel:
            raise FullcycleError(
                f"data.target names several columns, but {settings.task} takes one."
            )
        name = "labels"
        while name in rows.columns:
            name += "_"
        joined = join_labels(rows.select(settings.target), settings.missing)
        return _multilabel(joined.alias(name), settings.model_copy(update={"labels": {}}), BAR)
    given = rows[settings.target[0]]
    build = _BUILDERS[settings.task] if settings.task else _infer(given, settings)
    return build(given, settings)


def memberships(rows: pl.DataFrame, task: Task) -> pl.DataFrame:
    """A row's `position` beside each `label` that it has. Empty for a task with no classes."""
    labels = rows[task.targets[0]].cast(pl.String).alias("label")
    if isinstance(task, Multilabel):
        pairs = labels.str.split(BAR).to_frame().with_row_index("position").explode("label")
        return pairs.filter(pl.col("label") != "")
    pairs = labels.to_frame().with_row_index("position")
    return pairs if isinstance(task, Classifier) else pairs.clear()


def _infer(given: pl.Series, settings: Data) -> Callable[[pl.Series, Data], Target]:
    if given.dtype.is_float() and given.n_unique() > limits.MAX_CLASSES:
        return _regression
    reader = LabelReader(settings.labels, settings.missing)
    spread_out = given.gather_every(len(given) // 20_000 + 1).alias("")
    kind = settings.types.get(given.name) or infer_kind(reader.read(spread_out))
    if kind == "number" and given.n_unique() > limits.MAX_CLASSES:
        return _regression
    labels = reader.read(given).drop_nulls()
    distinct = labels.str.to_lowercase().unique()
    if kind == "number" and len(distinct) > 2:
        whole = distinct.str.contains(r"^-?\d+$").all()
        few = len(distinct) <= min(_MOST_NUMBERED_CLASSES, len(labels) / 5)
        if given.name in settings.types or not ((whole and few) or _numbers_classes(labels)):
            return _regression
    if kind != "number" and _separator(distinct, must_recur=True):
        return _multilabel
    return _binary if len(distinct) <= 2 else _multiclass


def _numbers_classes(labels: pl.Series) -> bool:
    """Many whole numbers are classes if they run from 0 or 1 and the column's name says so."""
    if not any(word in labels.name.lower() for word in ("class", "label", "category", "intent")):
        return False
    numbers = labels.unique().cast(pl.Int64, strict=False).sort().to_list()
    return numbers[0] in (0, 1) and numbers[-1] - numbers[0] + 1 == len(numbers)


def _separator(distinct: pl.Series, must_recur: bool) -> str | None:
    """A comma may be part of a class's name, so its parts must also turn up in other mixtures."""
    if distinct.str.contains(r"^\[.*\]$").all() and distinct.str.contains(r"^\[['\"\]]").any():
        return ","
    for mark in (BAR, ";", ","):
        if distinct.str.contains(mark, literal=True).any():
            parts = distinct.str.split(mark).explode().str.strip_chars()
            recurring = parts.filter(parts.is_duplicated()).n_unique()
            if mark == BAR or not must_recur or recurring > parts.n_unique() / 2:
                return mark
    return None


def _regression(given: pl.Series, settings: Data) -> Target:
    return Target(Regression(targets=[given.name]), given)


def _classes(
    given: pl.Series, settings: Data, separator: str | None = None
) -> tuple[list[str], pl.Series, dict[str, str]]:
    names = LabelReader(settings.labels, settings.missing, separator=separator).read(given)
    names = names.drop_nulls()
    if separator:
        names = names.filter(names != "").str.split(BAR).explode()
    merged = commonest_spellings(names)
    classes = sorted(set(names.unique()) - set(merged))
    if len(classes) < 2:
        found = f"only the label {classes[0]!r}" if classes else "no labels"
        raise FullcycleError(f"The target {given.name!r} has {found}. A model needs at least two.")
    if len(classes) > min(limits.MAX_CLASSES, max(len(names) / 2, _MOST_NUMBERED_CLASSES)):
        raise FullcycleError(
            f"The target {given.name!r} has {len(classes):,} different labels in {len(given):,} "
            f"rows, such as {listing(classes[:3])}. That is too many classes to learn. Check "
            "data.target, merge labels with data.labels, or set data.task to regression."
        )
    if _value_type(classes) in ("integer", "number"):
        classes.sort(key=float)
    labels = LabelReader(settings.labels, settings.missing, classes, separator).read(given)
    return classes, labels, merged


def _value_type(classes: list[str]) -> ValueType:
    """The type in which every class reads back exactly as it is spelt."""
    if {name.lower() for name in classes} == {"true", "false"}:
        return "boolean"
    if pl.Series(classes).str.contains(r"^(0|-?[1-9]\d{0,17})$").all():
        return "integer"
    exact = pl.Series(classes).str.contains(r"^-?(0|[1-9]\d{0,8})(\.\d{0,5}[1-9])?$").all()
    return "number" if exact else "text"


def _binary(given: pl.Series, settings: Data) -> Target:
    classes, labels, merged = _classes(given, settings)
    if len(classes) > 2:
        raise FullcycleError(
            f"The task is binary, but {given.name!r} has the labels {listing(classes)}. "
            "Mend them with data.labels, or set data.task to multiclass."
        )
    value_type = _value_type(classes)
    if settings.positive is not None:
        named = LabelReader(settings.labels, [], classes).read(pl.Series([settings.positive]))
        positive = named[0] or settings.positive
        require_known(positive, classes, "class", "data.positive")
    elif yes := [name for name in classes if _means_yes(name)]:
        positive = yes[0]
    elif value_type != "text":
        positive = classes[-1]
    else:
        positive = min(classes[::-1], key=lambda name: (labels == name).sum())
    classes.sort(key=lambda name: name == positive)
    return Target(
        Binary(targets=[given.name], classes=classes, value_type=value_type), labels, None, merged
    )


def _means_yes(name: str) -> bool:
    return name != "1" and cells.BOOLEANS.get(name.lower(), name.lower() in ("positive", "pos"))


def _multiclass(given: pl.Series, settings: Data) -> Target:
    classes, labels, merged = _classes(given, settings)
    task = Multiclass(targets=[given.name], classes=classes, value_type=_value_type(classes))
    return Target(task, labels, None, merged)


def _multilabel(given: pl.Series, settings: Data, separator: str | None = None) -> Target:
    distinct = given.cast(pl.String).drop_nulls().unique()
    separator = separator or _separator(distinct, must_recur=False) or BAR
    classes, labels, merged = _classes(given, settings, separator)
    return Target(Multilabel(targets=[given.name], classes=classes), labels, separator, merged)


_BUILDERS: dict[str, Callable[[pl.Series, Data], Target]] = {
    "binary": _binary,
    "multiclass": _multiclass,
    "multilabel": _multilabel,
    "regression": _regression,
}
