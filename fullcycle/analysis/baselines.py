"""What the model's error is compared with: the user's figures, or a reference model."""

from fullcycle.analysis.refits import Refits, Rival
from fullcycle.analysis.yardstick import Yardstick
from fullcycle.errors import FullcycleError
from fullcycle.reports.analyze import Baseline
from fullcycle.stats.estimate import Estimate


def stated_error(value: float | None, setting: str, judge: Yardstick) -> float | None:
    """A value of the metric from params.yaml, as an error."""
    if value is None:
        return None
    low, high = judge.task.metric(judge.metric).bounds
    if not low <= value <= high:
        raise FullcycleError(
            f"{setting} is {value:g}, but {judge.metric} lies between {low:g} and {high:g}. "
            "Give a value of that metric, writing a percentage as a share, such as 0.95."
        )
    return judge.convert(value)


def baseline(
    stated: float | None, own: Baseline, rival: Rival | None, refits: Refits, judge: Yardstick
) -> Baseline:
    """Without a stated one, the better of the reference model and the model itself."""
    if stated is not None:
        exact = Estimate(value=stated, low=stated, high=stated)
        return Baseline(error=exact, estimated=False, source="scope.baseline")
    if rival is None:
        return own
    error, ours = judge.estimate(rival.fit.scores), refits.fit(refits.sizes[-1]).scores
    if error.value >= min(own.error.value, judge.error(ours).value):
        return own
    return Baseline(error=error, estimated=True, source=rival.name)


def train_dev_error(refits: Refits, everything: Yardstick) -> Estimate:
    """The error on unseen rows from the train rows' own times and groups.

    The model that was kept from them had fewer rows, so its error is scaled to the real one's.
    """
    positions, scores, fit = refits.train_dev()
    judge = everything.take(refits.judging)
    real, smaller = (judge.error(each.scores).value for each in (refits.fit(refits.sizes[-1]), fit))
    scale = min(real / smaller, 1) if smaller else 1
    found = everything.take(positions).estimate(scores)
    return Estimate(**{end: value * scale for end, value in found})
