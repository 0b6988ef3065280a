"""Ceiling analysis for features that other components make, whose true values are known too."""

from collections.abc import Mapping

import polars as pl

from fullcycle.analysis.refits import Twin
from fullcycle.analysis.yardstick import Yardstick
from fullcycle.errors import FullcycleError, require_known
from fullcycle.reports.ceiling import Ceiling, Component
from fullcycle.schema.columns import Schema
from fullcycle.schema.conform import conform

MODEL = "this model"
_SETTING = "analyze.upstream"


def check_upstream(upstream: Mapping[str, str], schema: Schema) -> None:
    features = [column.name for column in schema.features]
    columns = [column.name for column in schema.columns]
    for feature, true_value in upstream.items():
        require_known(feature, features, "feature", _SETTING)
        require_known(true_value, columns, "column", _SETTING)
        if true_value in features:
            raise FullcycleError(
                f"{_SETTING}: the model has learnt from {true_value!r}, the true value of "
                f"{feature!r}, which it will not have in use. Add it to data.ignore."
            )


def upstream_ceiling(
    upstream: Mapping[str, str], schema: Schema, twin: Twin, rows: pl.DataFrame, judge: Yardstick
) -> Ceiling:
    """Scores are in the project's metric. A row with no true value keeps the one it has."""
    columns = {column.name: column for column in schema.features}
    stages = [twin.score(rows)]
    for feature, true_value in upstream.items():
        truth = rows.get_column(true_value).alias(feature).to_frame()
        mended = conform(truth, schema, [columns[feature]]).to_series()
        rows = rows.with_columns(mended.zip_with(mended.is_not_null(), rows.get_column(feature)))
        stages.append(twin.score(rows))
    stages.append(judge.truth.astype(float))
    scores = [judge.convert(judge.error(each).value) for each in stages]
    components = [
        Component(name=name, score=scores[at + 1], gain=judge.gain(stages[at], stages[at + 1]))
        for at, name in enumerate([*upstream, MODEL])
    ]
    return Ceiling(score=scores[0], components=components)
