"""Would more or less capacity, or regularisation, help?"""

from fullcycle.analysis.refits import Fit, Knob, Refits
from fullcycle.analysis.yardstick import Yardstick
from fullcycle.reports.curves import Remedy, Trial, ValidationCurve

# About four settings are tried, so each is held to a quarter of 5%.
SIGNIFICANT = 0.0125
# A change that removes less than this share of the error is no remedy.
LEAST_GAIN = 0.015


def validation_curves(refits: Refits, everything: Yardstick) -> list[ValidationCurve]:
    return [_curve(knob, refits, everything) for knob in refits.knobs()]


def remedy(judge: Yardstick, before: Fit, after: Fit, settings: dict[str, object]) -> Remedy | None:
    """The change of settings, if it gains beyond noise."""
    gain = judge.gain(before.scores, after.scores)
    slight = gain.value <= LEAST_GAIN * judge.error(before.scores).value
    if slight or judge.p_better(before.scores, after.scores) > SIGNIFICANT:
        return None
    return Remedy(settings=settings, gain=gain, rows=after.rows)


def _curve(knob: Knob, refits: Refits, everything: Yardstick) -> ValidationCurve:
    judge, rows = everything.take(refits.judging), refits.trial_rows
    changes = [{} if value == knob.current else {knob.setting: value} for value in knob.values]
    fits = refits.trials(changes)
    trials = [
        Trial(
            value=value,
            train_error=fit.train_error(everything),
            dev_error=judge.estimate(fit.scores),
            dev_loss=judge.task.loss(judge.truth, fit.scores).mean(),
            current=value == knob.current,
        )
        for value, fit in zip(knob.values, fits, strict=True)
    ]
    curve = ValidationCurve(role=knob.role, setting=knob.setting, rows=rows, trials=trials)
    now = knob.values.index(knob.current)
    winners = [at for at, fit in enumerate(fits) if remedy(judge, fits[now], fit, changes[at])]
    if winners:
        best = min(winners, key=lambda at: trials[at].dev_error.value)
        # A small sample wants more restraint than all the rows do, so the gain is measured again.
        before, after = (refits.fit(refits.checking_rows, changes[at]) for at in (now, best))
        if found := remedy(judge, before, after, changes[best]):
            curve.better, curve.remedy = "more" if best > now else "less", found
    return curve
