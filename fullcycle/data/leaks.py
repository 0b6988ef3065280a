"""Looks for columns that give the target away."""

from collections.abc import Collection

import numpy as np
import polars as pl

from fullcycle.data.classes import memberships
from fullcycle.data.formulas import exact_formula
from fullcycle.data.probes import Probe
from fullcycle.errors import listing
from fullcycle.reports.validate import Finding
from fullcycle.schema.columns import Schema

# Shares of the target's variance. For two even classes, 0.8 is about 95% accuracy. An honest
# measurement often explains that much of a quantity, so a quantity has a higher bar.
_GIVES_CLASS_AWAY, _GIVES_QUANTITY_AWAY = 0.8, 0.96
_FAR_WORSE_BY, _FAR_WORSE_TIMES = 0.25, 3
_NEARLY_PERFECT = 0.98
_NOTABLE, _DOMINANT_SHARE, _FEWEST_RIVALS = 0.1, 1 / 3, 4
_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 30, 10_000, 4_000_000
_MOST_CLASSES, _MOST_RIVALS = 12, 40
_RARE_ROWS = 200


def find_leaks(rows: pl.DataFrame, schema: Schema, allowed: Collection[str]) -> list[Finding]:
    """`rows` should hold no copies, which would let any column with many values look telling."""
    kinds = {column.name: column.kind for column in schema.features}
    names = [name for name, kind in kinds.items() if kind in ("number", "category", "date")]
    if rows.height < _FEWEST_ROWS or not names:
        return []
    rows = _sample(rows, schema, min(_MOST_ROWS, max(500, _MOST_CELLS // len(names))))
    truth, bar = _truth(rows, schema)
    if not truth.std(axis=0).any():
        return []
    probe = Probe([rows[name].to_physical() for name in names], truth)
    ranked = sorted(names, key=probe.alone.__getitem__, reverse=True)[:_MOST_RIVALS]
    suspects = [name for name in ranked if name not in allowed]
    found = _telling(probe, ranked, suspects, bar) if suspects and len(kinds) > 1 else None
    if found and found.severity == "stop":
        return [found]
    return [each for each in [_formula(rows, schema, allowed) or found] if each]


def _sample(rows: pl.DataFrame, schema: Schema, size: int) -> pl.DataFrame:
    """Rows in a random order, with enough of each rare class to judge by."""
    order = np.random.default_rng(0).permutation(rows.height)
    pairs = memberships(rows.select(schema.task.targets)[order], schema.task)
    first = pairs.filter(pl.int_range(pl.len()).over("label") < _RARE_ROWS)["position"]
    return rows[order[np.union1d(np.arange(min(size, rows.height)), first.to_numpy()[:size])]]


def _truth(rows: pl.DataFrame, schema: Schema) -> tuple[np.ndarray, float]:
    """The target as a matrix, and the share of it that a column must explain to give it away."""
    if memberships(rows, schema.task).is_empty():
        # Ranks keep a few huge values from deciding the score.
        return rows[schema.task.targets[0]].rank().to_numpy()[:, None], _GIVES_QUANTITY_AWAY
    truth = schema.task.encode(rows)
    return truth[:, np.argsort(-truth.sum(axis=0))[:_MOST_CLASSES]], _GIVES_CLASS_AWAY


def _telling(probe: Probe, ranked: list[str], suspects: list[str], bar: float) -> Finding | None:
    name = suspects[0]
    if (alone := probe.alone[name]) < _NOTABLE:
        return None
    rest = probe.together([other for other in ranked if other != name])
    facts = f"{name!r} alone explains {alone:.0%} of the target, and all other columns {rest:.0%}."
    ask = "If it is not known when a prediction is needed, add it to data.ignore."
    if (
        alone >= bar
        and alone - rest >= _FAR_WORSE_BY
        and 1 - rest >= _FAR_WORSE_TIMES * (1 - alone)
    ):
        message = f"{facts} That looks like a leak. {ask} If it is, add it to validate.allow."
        return Finding(kind="leak", severity="stop", columns=[name], message=message)
    if alone >= _NEARLY_PERFECT:
        return _perfect(probe, ranked, suspects)
    if len(ranked) > _FEWEST_RIVALS and rest < (1 - _DOMINANT_SHARE) * probe.together(ranked):
        message = f"{facts} A model will lean on it. {ask}"
        return Finding(kind="dominant", severity="warning", columns=[name], message=message)
    return None


def _perfect(probe: Probe, ranked: list[str], suspects: list[str]) -> Finding:
    """Two copies of a leak would each hide the other, so they are judged as one."""
    names = [name for name in suspects if probe.alone[name] >= _NEARLY_PERFECT]
    others = [name for name in ranked if name not in names]
    rest = probe.together(others)
    message = (
        f"The target is given almost exactly by each of {listing(names)}, and all other columns "
        f"explain {rest:.0%}. Add those that are not known when a prediction is needed to "
        "data.ignore, and the rest to validate.allow."
    )
    if others and rest < 0.5:
        return Finding(kind="leak", severity="stop", columns=names, message=message)
    return Finding(kind="dominant", severity="warning", columns=names, message=message)


def _formula(rows: pl.DataFrame, schema: Schema, allowed: Collection[str]) -> Finding | None:
    target = rows[schema.task.targets[0]].cast(pl.Float64, strict=False)
    numbers = [column.name for column in schema.features if column.kind == "number"]
    if target.null_count() or target.n_unique() <= 2 or len(numbers) < 2:
        return None
    names = exact_formula(rows.select(numbers), target.to_numpy())
    if not names or set(names) <= set(allowed):
        return None
    message = (
        f"The target is an exact formula of {listing(names)}. Add those that are not known when a "
        "prediction is needed to data.ignore. If all are known, add them to validate.allow."
    )
    return Finding(kind="formula", severity="stop", columns=names, message=message)
