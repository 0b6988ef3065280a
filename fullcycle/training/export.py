"""Exports a model, and proves that the export answers as the model does."""

import time
from dataclasses import dataclass

import numpy as np

from fullcycle.errors import FullcycleError
from fullcycle.inputs.runtime import Runner
from fullcycle.training.problem import Examples, Model

# In raw output, relative to its size. Rounding in float32 stays well below it.
TOLERANCE = 2e-3
TIMED_CALLS = 7


@dataclass(frozen=True)
class Export:
    graph: bytes
    views: list[str]
    milliseconds: float
    """For one encoded row."""


def export(name: str, model: Model, probe: Examples) -> Export:
    """`probe` holds real rows, with their missing values and rare categories."""
    try:
        graph = model.export().SerializeToString(deterministic=True)
        runner = Runner(graph)
        exported = runner(probe)
    except Exception as error:  # converters and the runtime raise all kinds
        reason = str(error).strip().splitlines()[0]
        raise FullcycleError(
            f"train.models: {name} cannot be exported to ONNX ({reason}). "
            "Change the model, or take it off the list."
        ) from error
    native = model.raw(probe)
    gap = np.abs(exported - native) / (1 + np.abs(native)) if exported.shape == native.shape else 1
    if not np.max(gap) <= TOLERANCE:
        raise FullcycleError(
            f"train.models: {name} cannot be exported faithfully: on real rows the ONNX copy is "
            f"off by up to {np.max(gap):.3g}. Change the model, or take it off the list."
        )
    return Export(graph, runner.views, _milliseconds(runner, probe.sample(1)))


def _milliseconds(runner: Runner, row: Examples) -> float:
    views, times = {name: row[name] for name in runner.views}, []
    for _ in range(TIMED_CALLS):
        start = time.perf_counter()
        runner(views)
        times.append(time.perf_counter() - start)
    return 1000 * min(times)
