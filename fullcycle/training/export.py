"""Exports a model, and proves that the export answers as the model does."""

import time
from dataclasses import dataclass

import numpy as np
import polars as pl

from fullcycle.errors import FullcycleError
from fullcycle.inputs import Input
from fullcycle.inputs.runtime import Runner
from fullcycle.training.problem import Examples, Model

# In raw output, relative to its size. Rounding in float32 stays well below it.
TOLERANCE = 2e-3
TIMED_CALLS = 3


@dataclass(frozen=True)
class Export:
    graph: bytes
    runner: Runner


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
    return Export(graph, runner)


def milliseconds(exports: list[Export], encoding: Input, row: pl.DataFrame) -> float:
    """How long it takes to encode one row and run these graphs on it."""
    times = []
    for _ in range(TIMED_CALLS):
        start = time.perf_counter()
        views = encoding.encode(row)
        for each in exports:
            each.runner(views)
        times.append(time.perf_counter() - start)
    return 1000 * min(times)
