"""Audits any model's predictions, given as people have them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from pydantic import ValidationError

from fullcycle.analysis.fairness.audit import audit_answers
from fullcycle.analysis.fairness.columns import as_column, as_groups
from fullcycle.analysis.fairness.labels import read_answers
from fullcycle.errors import FullcycleError
from fullcycle.params.release import Audit
from fullcycle.reports.audit import AuditReport


def audit_fairness(
    labels: Any,
    predictions: Any,
    groups: Any,
    *,
    criterion: str = "equalized_odds",
    tolerance: float = 0.1,
    positive: Any = None,
    threshold: float | None = None,
    task: str | None = None,
    bands: Mapping[str, Sequence[float]] | None = None,
    min_rows: int = 30,
    enforce_intersections: bool = False,
    units: Any = None,
) -> AuditReport:
    """Compare a model's answers across groups. Rows are matched by position.

    `predictions` are classes or numbers. For two classes they may be probabilities, or any
    scores along with a `threshold`. `groups` is a frame of sensitive columns, or one column.
    Rows with the same value in `units` are not independent.
    """
    given = {"criterion": criterion, "tolerance": tolerance, "bands": bands or {}}
    given |= {"min_rows": min_rows, "enforce_intersections": enforce_intersections}
    try:
        settings = Audit.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise FullcycleError(
            f"{problem['loc'][0]} is {problem['input']!r}. {problem['msg']}."
        ) from None
    truth, said = as_column(labels, "labels"), as_column(predictions, "predictions")
    sensitive = as_groups(groups)
    unit = pl.Series(np.arange(len(truth))) if units is None else as_column(units, "units")
    for name, rows in {
        "predictions": len(said),
        "groups": len(sensitive),
        "units": len(unit),
    }.items():
        if rows != len(truth):
            raise FullcycleError(
                f"There are {len(truth):,} labels but {rows:,} rows of {name}. "
                "Give one of each for every row."
            )
    answers = read_answers(truth, said, task, positive, threshold)
    return audit_answers(answers, sensitive, settings, unit.rank("dense").to_numpy())
