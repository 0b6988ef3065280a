"""Works out from labels and predictions alone what kind of answers they are."""

from typing import Any

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.rates import Answers
from fullcycle.errors import FullcycleError, listing, require_known
from fullcycle.schema.cells import BOOLEANS
from fullcycle.tasks import Multiclass, Multilabel

# Whole numbers with more values than this are quantities, and not classes.
MOST_NUMBERED_CLASSES = 20
MOST_CLASSES = 1000


def read_answers(
    labels: pl.Series, said: pl.Series, task: str | None, positive: Any, threshold: float | None
) -> Answers:
    readers = {
        "binary": lambda: _two_classes(labels, said, positive, threshold),
        "multiclass": lambda: _several(Multiclass, labels, said),
        "multilabel": lambda: _several(Multilabel, labels, said),
        "regression": lambda: _quantities(labels, said),
    }
    if task is None:
        task = "binary" if positive is not None or threshold is not None else _guess(labels, said)
    require_known(task, list(readers), "task", "task")
    return readers[task]()


def _guess(labels: pl.Series, said: pl.Series) -> str:
    numbers, estimates = _numbers(labels), _numbers(said)
    if numbers is None and _names(labels).str.contains(Multilabel.SEPARATOR, literal=True).any():
        return "multilabel"
    if labels.n_unique() <= 2:
        return "binary"
    if numbers is None or estimates is None:
        return "multiclass"
    whole = not (numbers % 1).any() and not (estimates % 1).any()
    return "multiclass" if whole and labels.n_unique() <= MOST_NUMBERED_CLASSES else "regression"


def _quantities(labels: pl.Series, said: pl.Series) -> Answers:
    truth, decided = _numbers(labels), _numbers(said)
    if truth is None or decided is None:
        raise FullcycleError("For regression, the labels and predictions must all be numbers.")
    return Answers(["value"], truth[:, None], decided[:, None], are_numbers=True)


def _two_classes(
    labels: pl.Series, said: pl.Series, positive: Any, threshold: float | None
) -> Answers:
    truth, scores = _names(labels), _numbers(said)
    classes = truth.unique().sort().to_list()
    chances = scores is not None and scores.min() >= 0 and scores.max() <= 1
    if scores is None or (threshold is None and not (scores % 1).any()):
        if len(classes) == 1:
            classes = sorted({*classes, *_names(said).unique()})
        if _names(said).is_in(classes).all():
            chosen = _positive(classes, positive)
            return Answers([chosen], _marks(truth == chosen), _marks(_names(said) == chosen))
    if scores is None or (threshold is None and not chances):
        raise FullcycleError(
            f"The labels are {listing(classes)}, but the predictions are "
            f"{listing(_names(said).unique().sort(), 4)}. Write both the same way; if the "
            "predictions are scores, give the threshold from which one counts as positive."
        )
    if threshold is None and not (scores % 1).any() and positive is None:
        _require_plain_order(classes)
    scored = _positive(classes, positive)
    if len(classes) == 2:
        usual = _positive(classes, None)
        has_order = _numbers(pl.Series(classes)) is not None or BOOLEANS.get(usual.lower())
        if scored != usual or not has_order:
            # The scores could be of either class, but they rise with the one that they are of.
            means = [scores[(truth == name).to_numpy()].mean() for name in classes]
            scored = classes[np.argmax(means)]
    chosen = scored if positive is None else _positive(classes, positive)
    decided = scores >= (0.5 if threshold is None else threshold)
    if chosen != scored:
        decided, scores = ~decided, 1 - scores
    probabilities = scores[:, None] if chances else None
    return Answers([chosen], _marks(truth == chosen), _marks(decided), probabilities)


def _require_plain_order(classes: list[str]) -> None:
    """Predictions of 0 and 1 for labels of, say, 1 and 2 could mean either class."""
    if _numbers(pl.Series(classes)) is not None:
        raise FullcycleError(
            f"The labels are {listing(classes)}, but the predictions are 0 and 1. "
            "Say which label is the positive one."
        )


def _positive(classes: list[str], positive: Any) -> str:
    if positive is not None:
        name = _names(pl.Series([positive]))[0]
        require_known(name, classes, "label", "positive")
        return name
    if len(classes) > 2:
        raise FullcycleError(f"The labels are {listing(classes)}. Say which is the positive one.")
    numbers = _numbers(pl.Series(classes))
    yes = [name for name in classes if BOOLEANS.get(name.lower())]
    return (yes or classes)[-1] if numbers is None else classes[numbers.argmax()]


def _several(kind: type[Multiclass | Multilabel], labels: pl.Series, said: pl.Series) -> Answers:
    both = [_names(column).alias("label") for column in (labels, said)]
    if kind is Multilabel:
        found = [set(c.unique().str.split(Multilabel.SEPARATOR).explode()) - {""} for c in both]
    else:
        found = [set(column.unique()) for column in both]
    if len(classes := sorted(found[0] | found[1])) > MOST_CLASSES:
        raise FullcycleError(
            f"There are {len(classes):,} classes, and the audit takes up to {MOST_CLASSES:,}. "
            "Check that these are the columns of labels and predictions."
        )
    if not found[0] & found[1]:
        raise FullcycleError(
            f"No prediction is one of the labels, {listing(sorted(found[0]))}. "
            "Write both the same way."
        )
    task = kind(targets=["label"], classes=classes)
    truth, decided = (task.encode(column.to_frame()) for column in both)
    return Answers(classes, truth, decided)


def _numbers(column: pl.Series) -> np.ndarray | None:
    if not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
        column = column.cast(pl.String).str.strip_chars()
    numbers = column.cast(pl.Float64, strict=False)
    return None if numbers.has_nulls() else numbers.to_numpy()


def _names(column: pl.Series) -> pl.Series:
    """As text, in which True, 1 and 1.0 are the same class."""
    if (numbers := _numbers(column)) is not None:
        return pl.Series(numbers).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String).str.strip_chars()


def _marks(chosen: pl.Series | np.ndarray) -> np.ndarray:
    return np.asarray(chosen, dtype=np.float32)[:, None]
