"""Fullcycle takes a labelled data set through the whole life of a machine-learning project."""

from pkgutil import resolve_name
from typing import Any

from fullcycle import telemetry
from fullcycle.errors import FullcycleError

# Resolved on first use, so that each command and stage imports only what it needs.
_PUBLIC = {
    "audit_fairness": "fullcycle.analysis.fairness.predictions:audit_fairness",
    "ceiling_analysis": "fullcycle.analysis.ceiling:ceiling_analysis",
    "find_slices": "fullcycle.analysis.slices.frames:find_slices",
    "load": "fullcycle.release.loading:load",
    "check_drift": "fullcycle.monitoring.drift.tables:check_drift",
}

__all__ = ["FullcycleError", *_PUBLIC]

telemetry.turn_off()


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'fullcycle' has no attribute {name!r}")
    return resolve_name(_PUBLIC[name])
