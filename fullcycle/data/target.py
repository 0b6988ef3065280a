"""Works out the task from the labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from fullcycle.data import limits
from fullcycle.data.classes import FEW_CLASSES, find_classes, positive_class, value_type
from fullcycle.data.roles import TARGET
from fullcycle.data.types import infer_kind, read_column
from fullcycle.errors import FullcycleError, listing
from fullcycle.params.data import Data
from fullcycle.schema.columns import Column
from fullcycle.schema.labels import BAR, LabelReader, join_labels, label_key
from fullcycle.schema.parse import as_text
from fullcycle.tasks import AnyTask, Binary, Multiclass, Multilabel, Regression

_USUAL_NAMES = ("target", "label", "labels", "class", "y", "outcome")
_CLASS_WORDS = ("class", "label", "category", "intent")
_SAMPLE = 20_000


@dataclass
class Target:
    task: AnyTask
    column: Column
    labels: pl.Series
    """Null where there is none, or it cannot be used."""
    problems: pl.Series | None = None
    """What is wrong with each label that cannot be used."""
    separator: str | None = None
    merged: dict[str, str] = field(default_factory=dict)
    """Rarer spellings of a class, each with the usual one."""


Builder = Callable[[pl.Series, Data], Target]


def guess_target(rows: pl.DataFrame) -> str:
    by_name = {name.lower(): name for name in rows.columns}
    if usual := [by_name[name] for name in _USUAL_NAMES if name in by_name]:
        return usual[0]
    last_could_be = infer_kind(rows.to_series(-1)) in ("number", "category")
    return rows.columns[-1 if last_could_be else 0]


def read_target(
    rows: pl.DataFrame,
    settings: Data,
    spellings: Mapping[str, Mapping[str, Any]],
    earlier_task: str | None = None,
    earlier_pair: Sequence[str] = (),
) -> Target:
    """The earlier task, and a binary one's classes, hold against a few stray labels."""
    chosen = _BUILDERS.get(settings.task or "")
    if len(settings.target) > 1:
        if chosen not in (None, _multilabel):
            raise FullcycleError(f"data.task: {settings.task} takes one column in data.target.")
        return _joined(rows, settings)
    given = rows[settings.target[0]]
    settings = settings.model_copy(update=spellings.get(given.name))
    if given.name in settings.types:
        earlier_task, earlier_pair = None, ()
    if chosen in (None, _binary) and (kept := _same_pair(given, settings, earlier_pair)):
        return kept
    # The user's renaming may since have merged the classes into two.
    earlier = None if earlier_pair or settings.labels else _BUILDERS.get(earlier_task or "")
    return (chosen or earlier or _infer(given, settings))(given, settings)


def _infer(given: pl.Series, settings: Data) -> Builder:
    reader = LabelReader(settings.labels, settings.missing)
    sample = given if len(given) <= _SAMPLE else given.sample(_SAMPLE, seed=0)
    # Without its name, a column such as class_id is not taken for codes.
    kind = settings.types.get(given.name) or infer_kind(reader.read(sample.alias("")))
    if kind == "number" and given.n_unique() > limits.MAX_CLASSES:
        return _regression
    labels = reader.read(given).drop_nulls()
    distinct = pl.Series(list(set(map(label_key, labels.unique()))), dtype=pl.String)
    if kind == "number" and (given.name in settings.types or not _number_classes(labels)):
        return _regression
    if kind != "number" and _separator(distinct, must_recur=True):
        return _multilabel
    return _binary if len(distinct) <= 2 else _multiclass


def _number_classes(labels: pl.Series) -> bool:
    """Whole numbers are classes if they are few, or if they count up under a telling name."""
    numbers = labels.unique().cast(pl.Float64, strict=False).drop_nulls().sort().to_list()
    if labels.n_unique() <= 2:
        return True
    if not numbers or not all(number.is_integer() for number in numbers):
        return False
    count_up = numbers[0] in (0, 1) and numbers[-1] - numbers[0] + 1 == len(numbers)
    named = any(word in labels.name.lower() for word in _CLASS_WORDS)
    return len(numbers) <= min(FEW_CLASSES, len(labels) / 5) or (count_up and named)


def _separator(distinct: pl.Series, must_recur: bool) -> str | None:
    """A comma may be part of a class's name, so its parts must also turn up on their own."""
    if distinct.str.contains(r"^\[.*\]$").all() and distinct.str.contains(r"^\[['\"\]]").any():
        return ","
    for mark in (BAR, ";", ","):
        if (mixed := distinct.str.contains(mark, literal=True)).any():
            parts = distinct.filter(mixed).str.split(mark).explode().str.strip_chars()
            alone = parts.is_in(distinct.filter(~mixed).to_list()).sum()
            if mark == BAR or not must_recur or alone > len(parts) / 2:
                return mark
    return None


def _regression(given: pl.Series, settings: Data) -> Target:
    column, parsed = read_column(given, "number", settings.missing, {"decimal": settings.decimal})
    if parsed.values.drop_nulls().n_unique() < 2:
        examples = listing(given.unique(maintain_order=True).head(3))
        raise FullcycleError(
            f"The target {given.name!r} holds {examples}, and regression needs numbers "
            "that vary. Check data.target and data.task."
        )
    column.left_out = TARGET
    problems = parsed.problems(given) if parsed.unreadable else None
    return Target(Regression(targets=[given.name]), column, parsed.values, problems)


def _labels(
    given: pl.Series, settings: Data, classes: Sequence[str], separator: str | None = None
) -> tuple[Column, pl.Series]:
    reader = LabelReader(settings.labels, settings.missing, classes, separator)
    return Column(name=given.name, kind="category", left_out=TARGET), reader.read(given)


def _binary_task(classes: list[str], labels: pl.Series, settings: Data) -> Binary:
    positive = positive_class(classes, labels, settings)
    classes = sorted(classes, key=lambda name: name == positive)
    return Binary(targets=[labels.name], classes=classes, value_type=value_type(classes))


def _binary(given: pl.Series, settings: Data) -> Target:
    classes, merged = find_classes(given, settings)
    if len(classes) > 2:
        raise FullcycleError(
            f"The task is binary, but {given.name!r} has the labels {listing(classes)}. "
            "Mend them with data.labels, or set data.task to multiclass."
        )
    column, labels = _labels(given, settings, classes)
    return Target(_binary_task(classes, labels, settings), column, labels, merged=merged)


def _same_pair(given: pl.Series, settings: Data, pair: Sequence[str]) -> Target | None:
    if not pair:
        return None
    column, labels = _labels(given, settings, pair)
    if not set(pair) <= set(labels.unique()):
        return None
    settings = settings.model_copy(update={"positive": settings.positive or pair[1]})
    known = pl.lit(labels).is_in(pair)
    advice = f"' is not one of {listing(pair)} (see data.labels and data.task)"
    usable, problems = pl.select(
        pl.when(known).then(labels).alias(given.name),
        pl.when(~known).then("'" + labels + advice).alias(given.name + " problem"),
    )
    return Target(_binary_task(list(pair), labels, settings), column, usable, problems)


def _multiclass(given: pl.Series, settings: Data) -> Target:
    classes, merged = find_classes(given, settings)
    task = Multiclass(targets=[given.name], classes=classes, value_type=value_type(classes))
    return Target(task, *_labels(given, settings, classes), merged=merged)


def _multilabel(given: pl.Series, settings: Data, separator: str | None = None) -> Target:
    distinct = as_text(given).drop_nulls().unique()
    separator = separator or _separator(distinct, must_recur=False) or BAR
    classes, merged = find_classes(given, settings, separator)
    column, labels = _labels(given, settings, classes, separator)
    task = Multilabel(targets=[given.name], classes=classes)
    return Target(task, column, labels, separator=separator, merged=merged)


def _joined(rows: pl.DataFrame, settings: Data) -> Target:
    """One class for each yes-or-no column, even one that no row has."""
    name = "labels"
    while name in rows.columns:
        name += "_"
    joined = join_labels(rows.select(settings.target), settings.missing).alias(name)
    classes = [each.replace(BAR, "/") for each in settings.target]
    column, labels = _labels(joined, Data(source=""), classes, BAR)
    return Target(Multilabel(targets=[name], classes=classes), column, labels, separator=BAR)


_BUILDERS: dict[str, Builder] = {
    "binary": _binary,
    "multiclass": _multiclass,
    "multilabel": _multilabel,
    "regression": _regression,
}
