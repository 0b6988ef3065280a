"""Prometheus metrics, added up over all workers."""

import os
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"

_OWN = CollectorRegistry()
_REQUESTS = Histogram(
    "fullcycle_request_seconds",
    "Requests, and the time taken to answer them.",
    ["route", "status"],
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=_OWN,
)
_PREDICTIONS = Counter("fullcycle_predictions", "Rows answered.", ["version"], registry=_OWN)
WARNED = Counter("fullcycle_warned_predictions", "Rows answered with a warning.", registry=_OWN)
LABELS = Counter("fullcycle_labels", "Labels received.", ["outcome"], registry=_OWN)
TRIAL_FAILURES = Counter(
    "fullcycle_trial_failures", "Rows that the version on trial could not score.", registry=_OWN
)
LOAD_FAILURES = Counter("fullcycle_load_failures", "Versions that did not load.", registry=_OWN)
LIVE_VERSION = Gauge(
    "fullcycle_live_version", "The live version.", multiprocess_mode="mostrecent", registry=_OWN
)

predictions_by = cache(_PREDICTIONS.labels)
_requests = cache(_REQUESTS.labels)


def count_request(route: str, status: int, seconds: float) -> None:
    _requests(route, status).observe(seconds)


def exposition() -> bytes:
    if SHARED_FOLDER_VARIABLE not in os.environ:
        return generate_latest(_OWN)
    shared = CollectorRegistry()
    MultiProcessCollector(shared)  # type: ignore[no-untyped-call]
    return generate_latest(shared)
