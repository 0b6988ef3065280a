"""Runs an ONNX graph on views."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import onnxruntime

_SHARE_ROWS = 1024


class Ragged(NamedTuple):
    """A sparse matrix in compressed-row form."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    width: int


class Runner:
    """A graph's inputs are named after views. A sparse view arrives padded, as two inputs."""

    def __init__(self, graph: bytes) -> None:
        self._graph = graph
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # It keeps a block for each size of batch, and a server meets them all.
        options.enable_mem_pattern = False
        # Idle threads that spin would starve the next graph of the same bundle.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # Trees are shared out by rows instead. Waking threads costs more than one row does, and
        # a row's sum then has the same order, and so the same bits, in a batch of any size.
        self._is_trees = b"TreeEnsembleRegressor" in graph
        options.intra_op_num_threads = 1 if self._is_trees else 0
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._outputs = [each.name for each in self._session.get_outputs()]
        self.views = sorted({each.name.split(".")[0] for each in self._session.get_inputs()})

    def outputs(self, views: Mapping[str, Any]) -> list[np.ndarray]:
        feed: dict[str, np.ndarray] = {}
        for name in self.views:
            view = views[name]
            feed |= {name: view} if isinstance(view, np.ndarray) else _padded(name, view)
        if not self._is_trees or (rows := len(next(iter(feed.values())))) <= _SHARE_ROWS:
            return self._session.run(self._outputs, feed)
        shares = [
            {name: values[start : start + _SHARE_ROWS] for name, values in feed.items()}
            for start in range(0, rows, _SHARE_ROWS)
        ]
        with ThreadPoolExecutor(os.process_cpu_count()) as threads:
            results = threads.map(partial(self._session.run, self._outputs), shares)
            return [np.concatenate(parts) for parts in zip(*results, strict=True)]

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Runner, (self._graph,)

    def __call__(self, views: Mapping[str, Any]) -> np.ndarray:
        return self.outputs(views)[0]


def _padded(name: str, sparse: Ragged) -> dict[str, np.ndarray]:
    lengths = np.diff(sparse.indptr)
    filled = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    indices, values = np.zeros(filled.shape, np.int64), np.zeros(filled.shape, np.float32)
    indices[filled], values[filled] = sparse.indices, sparse.data
    return {f"{name}.indices": indices, f"{name}.values": values}
