"""Measures what each remedy would cost and gain, and applies the one that the user chose."""

from dataclasses import replace
from typing import get_args

import numpy as np
import polars as pl

from fullcycle.analysis.held_out import HeldOut
from fullcycle.bundle import Manifest
from fullcycle.params.fairness import Fairness, Method
from fullcycle.reports.audit import Remedy, TradeOff
from fullcycle.training.mitigation.correction import Corrector
from fullcycle.training.outcome import Outcome

# The aims on a curve, and how far inside the tolerance a remedy should land: as shares of it.
AIMS, WELL_INSIDE = (1.0, 0.75, 0.5, 0.25, 0.1), 0.6


def try_remedies(
    manifest: Manifest, rows: pl.DataFrame, held: HeldOut, settings: Fairness, tolerance: float
) -> list[Remedy]:
    """Each point is what training would give with that setting, since it runs the same code."""
    remedies = []
    for method in get_args(Method):
        corrector = Corrector(manifest, rows, held, settings.model_copy(update={"method": method}))
        if not corrector.rosters:
            break
        aims = [round(share * tolerance, 4) for share in AIMS]
        tried = [_measure(corrector, aim, corrector.shifts(aim)) for aim in aims]
        plain = _measure(corrector, None, None)
        useful = [point for point in tried if _beats_baseline(corrector, point)]
        gaining = [point for point in useful if point.gap < min(plain.gap, tolerance)]
        inside = [point for point in gaining if point.gap <= WELL_INSIDE * tolerance]
        best = inside[0] if inside else min(gaining, key=lambda point: point.gap, default=None)
        setting = None
        if best:
            setting = {"method": method, "gap": best.aim} | settings.model_dump(
                exclude_defaults=True
            )
        curve, metric = [plain, *tried], manifest.metric
        remedies.append(
            Remedy(method=method, metric=metric, curve=curve, best=best, setting=setting)
        )
    return remedies


def mitigate(
    outcome: Outcome, rows: pl.DataFrame, settings: Fairness
) -> tuple[Outcome, np.ndarray]:
    """Returns the outcome with a corrected bundle, and the held-out scores as it gives them."""
    bundle, report = outcome.bundle, outcome.report
    corrector = Corrector(bundle.manifest, rows, outcome.held_out, settings)
    if not corrector.rosters or not bundle.manifest.weights:
        why = "no model beat the baseline" if corrector.rosters else "the groups have too few rows"
        report.findings.append(f"train.fairness was not applied: {why}.")
        return outcome, outcome.held_out.scores
    shifts = corrector.shifts(settings.gap)
    before, after = _measure(corrector, None, None), _measure(corrector, settings.gap, shifts)
    moves = after.change_from(before, report.metric)
    report.findings.append(f"On held-out rows, train.fairness ({settings.method}) takes {moves}.")
    bundle = corrector.build_into(bundle, shifts)
    report.features = [column.name for column in bundle.schema.features]
    return replace(outcome, bundle=bundle), corrector.held_scores(shifts)


def _beats_baseline(corrector: Corrector, point: TradeOff) -> bool:
    """A model that tells nothing has no gaps either, and is no remedy."""
    truth, manifest = corrector.balancer.truth, corrector.manifest
    task, metric = corrector.task, corrector.task.metric(manifest.metric)
    trivial = task.score(manifest.metric, truth, np.broadcast_to(manifest.baseline, truth.shape))
    if point.score is None or trivial is None or trivial == metric.bounds[metric.sign > 0]:
        return True
    return (point.score - trivial) * metric.sign > 0


def _measure(corrector: Corrector, aim: float | None, shifts: np.ndarray | None) -> TradeOff:
    balancer = corrector.balancer
    scores = balancer.scores if shifts is None else corrector.sample_scores(shifts)
    score = corrector.task.score(corrector.manifest.metric, balancer.truth, scores)
    return TradeOff(aim=aim, gap=round(balancer.gap(scores), 4), score=score)
