"""Which real rows new ones are made from: those of `augment.classes` and `augment.where`."""

from typing import Any

import numpy as np
import polars as pl
from pydantic import ValidationError

from fullcycle.analysis.slices.rules import matches
from fullcycle.errors import FullcycleError, require_known
from fullcycle.inputs import fit_input
from fullcycle.params import Params
from fullcycle.reports.slices import Condition
from fullcycle.schema.columns import Schema

_EXAMPLES = (
    "Write conditions such as {column: plan, test: equals, value: basic} "
    "or {column: age, test: within, above: 30, up_to: 50}."
)


def aimed(rows: pl.DataFrame, schema: Schema, params: Params) -> np.ndarray:
    settings, task = params.augment, schema.task
    inside = np.ones(rows.height, dtype=bool)
    for condition in map(_condition, settings.where):
        inside &= _meeting(condition, rows, schema, params)
    if settings.classes:
        if not (memberships := task.probabilities(task.encode(rows))):
            raise FullcycleError("augment.classes: the target has none. Aim with augment.where.")
        for name in settings.classes:
            require_known(name, list(memberships), "class", "augment.classes")
        inside &= np.any([memberships[name] for name in settings.classes], axis=0)
    if not inside.any():
        raise FullcycleError("No training row fits augment.where and augment.classes. Widen them.")
    return inside


def _condition(given: dict[str, Any]) -> Condition:
    for key in given:
        require_known(key, list(Condition.model_fields), "key", "augment.where")
    if isinstance(value := given.get("value"), int | float):  # YAML reads 1 and true as such
        given = given | {"value": str(value).lower()}
    try:
        return Condition.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise FullcycleError(
            f"augment.where: {problem['loc'][0]}: {problem['msg']}. {_EXAMPLES}"
        ) from None


def _meeting(
    condition: Condition, rows: pl.DataFrame, schema: Schema, params: Params
) -> np.ndarray:
    if condition.column not in schema.source_names:
        # The diagnosis also slices by what it measures, such as a picture's brightness.
        rows = fit_input(rows, schema, params.train).summarise(rows)
        known = list(dict.fromkeys([*schema.source_names, *rows.columns]))
        require_known(condition.column, known, "column", "augment.where")
    try:
        return matches([condition], rows)
    except ValueError, TypeError, pl.exceptions.PolarsError:
        raise FullcycleError(
            f"augment.where: `{condition}` does not suit that column's values. {_EXAMPLES}"
        ) from None
