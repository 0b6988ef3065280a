"""Would more data help, and how much would reach the goal?"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fullcycle.analysis.forecast import PowerLaws, objection, summary
from fullcycle.analysis.refits import Fit
from fullcycle.analysis.yardstick import Yardstick
from fullcycle.reports.curves import CurvePoint, Forecast, LearningCurve, RowsNeeded

TIMES = (2, 4)


def learning_curve(
    fits: Sequence[Fit],
    everything: Yardstick,
    judge: Yardstick,
    wanted_gain: float | None = None,
    seconds_per_label: float | None = None,
) -> LearningCurve:
    """`fits` have more and more rows, and `judge` holds the rows that they were scored on."""
    points = [
        CurvePoint(
            rows=fit.rows,
            train_error=fit.train_error(everything),
            dev_error=judge.estimate(fit.scores),
        )
        for fit in fits
    ]
    measures = [judge.error(fit.scores) for fit in fits]
    # Neighbouring fits share the dev rows' luck. What is left in their difference is their own.
    steps = [(fewer - more).standard_error()[0] / np.sqrt(2) for fewer, more in pairwise(measures)]
    rows, errors = np.array([fit.rows for fit in fits]), np.array([m.value for m in measures])
    noise = np.array(steps + steps[-1:])
    if reason := objection(rows, errors, noise):
        return LearningCurve(points=points, declined=reason)
    laws, shared_noise = PowerLaws.fit(rows, errors, noise), measures[-1].standard_error()[0]
    forecasts = [
        Forecast(
            rows=times * fits[-1].rows,
            times=times,
            error=summary(laws.error(times * fits[-1].rows, shared_noise)),
            gain=summary(laws.gain(times * fits[-1].rows)),
        )
        for times in TIMES
    ]
    needed = None
    if wanted_gain is not None and wanted_gain > 0:
        needed = _rows_needed(laws, wanted_gain, seconds_per_label)
    return LearningCurve(points=points, forecasts=forecasts, needed=needed)


def _rows_needed(laws: PowerLaws, gain: float, seconds_per_label: float | None) -> RowsNeeded:
    more = summary(laws.rows_for(gain) - laws.rows)
    likely, fewest, most = (
        int(float(f"{np.ceil(rows):.2g}")) if np.isfinite(rows) else None
        for rows in (more.value, more.low, more.high)
    )
    hours = likely * seconds_per_label / 3600 if likely and seconds_per_label else None
    return RowsNeeded(likely=likely, fewest=fewest, most=most, hours=hours)
