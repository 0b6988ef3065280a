"""Tasks whose answers are classes."""

from typing import Any, ClassVar, Literal, Self

import numpy as np
import polars as pl

from fullcycle.errors import require_known
from fullcycle.params.train import Threshold
from fullcycle.tasks import metrics as m
from fullcycle.tasks.base import Task
from fullcycle.tasks.links import SIGMOID, SOFTMAX
from fullcycle.tasks.thresholds import choose_threshold

ValueType = Literal["text", "integer", "number", "boolean"]

_PARSERS: dict[ValueType, Any] = {
    "text": str,
    "integer": int,
    "number": float,
    "boolean": lambda name: name.casefold() == "true",
}
# Below this share of the largest class, accuracy rewards ignoring a class.
_SKEWED = 0.2


class Classifier(Task):
    classes: list[str]

    error_name: ClassVar = "error rate"

    @property
    def outputs(self) -> list[str]:
        return self.classes

    def errors(self, truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (self.decide(scores) != truth).any(axis=1).astype(np.float64)

    def probabilities(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self.classes, scores.T, strict=True))

    def knows(self, labels: pl.Series) -> np.ndarray:
        return labels.is_in(self.classes).to_numpy()

    def class_numbers(self, labels: pl.Series) -> np.ndarray:
        numbers = labels.cast(pl.String).cast(pl.Enum(self.classes), strict=False).to_physical()
        for unknown in labels.filter(numbers.is_null()).head(1):
            require_known(str(unknown), self.classes, "class", f"column {labels.name!r}")
        return numbers.to_numpy()


class OneLabel(Classifier):
    value_type: ValueType = "text"
    """How the user wrote the labels, which is how answers are given."""

    def decode(self, encoded: np.ndarray) -> pl.Series:
        values = [_PARSERS[self.value_type](name) for name in self.classes]
        return pl.Series(values).gather(self.strata(encoded))

    @property
    def stratum_names(self) -> list[str]:
        return self.classes

    def is_skewed(self, truth: np.ndarray) -> bool:
        counts = np.bincount(self.strata(truth), minlength=len(self.classes))
        return bool(counts.min() < _SKEWED * counts.max())


class Binary(OneLabel):
    """The one output is the probability of the positive class, which is the last in `classes`."""

    name: Literal["binary"] = "binary"
    threshold: float = 0.5

    link: ClassVar = SIGMOID
    metrics: ClassVar = {
        "accuracy": m.ACCURACY,
        "roc_auc": m.ROC_AUC,
        "log_loss": m.LOG_LOSS,
        "f1": m.F1,
        "macro_f1": m.TWO_CLASS_MACRO_F1,
        "precision": m.PRECISION,
        "recall": m.RECALL,
    }

    @property
    def outputs(self) -> list[str]:
        return self.classes[1:]

    def encode(self, rows: pl.DataFrame) -> np.ndarray:
        return self.class_numbers(rows[self.targets[0]]).astype(np.float32)[:, None]

    def decide(self, scores: np.ndarray) -> np.ndarray:
        return (scores >= self.threshold).astype(np.float32)

    def tuned(self, truth: np.ndarray, scores: np.ndarray, metric: str, rule: Threshold) -> Self:
        threshold = choose_threshold(truth[:, 0], scores[:, 0], metric, rule)
        return self.model_copy(update={"threshold": threshold})

    @property
    def cutoffs(self) -> list[float]:
        return [self.threshold]

    def probabilities(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return super().probabilities(np.hstack([1 - scores, scores]))

    def strata(self, truth: np.ndarray) -> np.ndarray:
        return truth[:, 0].astype(np.int64)

    def default_metric(self, truth: np.ndarray) -> str:
        return "f1" if self.is_skewed(truth) else "accuracy"


class Multiclass(OneLabel):
    name: Literal["multiclass"] = "multiclass"
    emphasis: list[float] | None = None
    """Multiplies each class's probability before the largest is taken."""

    link: ClassVar = SOFTMAX
    metrics: ClassVar = {
        "accuracy": m.ACCURACY,
        "roc_auc": m.ROC_AUC,
        "log_loss": m.LOG_LOSS,
        "macro_f1": m.MACRO_F1,
    }

    def encode(self, rows: pl.DataFrame) -> np.ndarray:
        return self._one_hot(self.class_numbers(rows[self.targets[0]]))

    def decide(self, scores: np.ndarray) -> np.ndarray:
        return self._one_hot((scores * np.array(self.emphasis or 1)).argmax(axis=1))

    def tuned(self, truth: np.ndarray, scores: np.ndarray, metric: str, rule: Threshold) -> Self:
        super().tuned(truth, scores, metric, rule)
        if metric != "macro_f1":
            return self
        shares = (truth.sum(axis=0, dtype=np.float64) + 1) / len(truth)
        leanings = [(shares**-power).tolist() for power in (0, 0.25, 0.5, 0.75, 1)]
        options = [self.model_copy(update={"emphasis": each}) for each in leanings]
        return max(options, key=lambda task: task.score(metric, truth, scores) or 0)

    def strata(self, truth: np.ndarray) -> np.ndarray:
        return truth.argmax(axis=1)

    def default_metric(self, truth: np.ndarray) -> str:
        return "macro_f1" if self.is_skewed(truth) else "accuracy"

    def _one_hot(self, numbers: np.ndarray) -> np.ndarray:
        return (numbers[:, None] == np.arange(len(self.classes))).astype(np.float32)


class Multilabel(Classifier):
    """The one target column holds each row's labels, joined by a vertical bar."""

    name: Literal["multilabel"] = "multilabel"
    thresholds: list[float] | None = None

    SEPARATOR: ClassVar = "|"
    link: ClassVar = SIGMOID
    metrics: ClassVar = Binary.metrics | {"macro_f1": m.MACRO_F1}
    error_name: ClassVar = "wrong labels per row"

    def encode(self, rows: pl.DataFrame) -> np.ndarray:
        pairs = (
            pl.DataFrame({"label": rows[self.targets[0]].str.split(self.SEPARATOR)})
            .with_row_index("row")
            .explode("label")
            .filter(pl.col("label") != "")
        )
        truth = np.zeros((rows.height, len(self.classes)), dtype=np.float32)
        truth[pairs["row"].to_numpy(), self.class_numbers(pairs["label"])] = 1
        return truth

    def decide(self, scores: np.ndarray) -> np.ndarray:
        return (scores >= np.array(self.cutoffs)).astype(np.float32)

    def tuned(self, truth: np.ndarray, scores: np.ndarray, metric: str, rule: Threshold) -> Self:
        each = "f1" if metric == "macro_f1" else metric
        pairs = zip(truth.T, scores.T, strict=True)
        thresholds = [choose_threshold(*pair, each, rule) for pair in pairs]
        return self.model_copy(update={"thresholds": thresholds})

    @property
    def cutoffs(self) -> list[float]:
        return self.thresholds or [0.5] * len(self.classes)

    def knows(self, labels: pl.Series) -> np.ndarray:
        known = pl.element().is_in([*self.classes, ""])
        return labels.str.split(self.SEPARATOR).list.eval(known).list.all().to_numpy()

    def decode(self, encoded: np.ndarray) -> pl.Series:
        names = np.array(self.classes)
        return pl.Series([self.SEPARATOR.join(names[row]) for row in encoded > 0], dtype=pl.String)

    def errors(self, truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (self.decide(scores) != truth).sum(axis=1).astype(np.float64)

    def default_metric(self, truth: np.ndarray) -> str:
        return "macro_f1"
