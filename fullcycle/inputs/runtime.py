"""Runs an ONNX graph on views."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import onnxruntime


class Ragged(NamedTuple):
    """A sparse matrix in compressed-row form."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    width: int


class Runner:
    """A graph's inputs are named after views. A sparse view arrives padded, as two inputs."""

    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Idle threads that spin would starve the next graph of the same bundle.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self.views = sorted({each.name.split(".")[0] for each in self._session.get_inputs()})

    def outputs(self, views: Mapping[str, Any]) -> list[np.ndarray]:
        feed: dict[str, np.ndarray] = {}
        for name in self.views:
            view = views[name]
            feed |= {name: view} if isinstance(view, np.ndarray) else _padded(name, view)
        return self._session.run(None, feed)

    def __call__(self, views: Mapping[str, Any]) -> np.ndarray:
        return self.outputs(views)[0]


def _padded(name: str, sparse: Ragged) -> dict[str, np.ndarray]:
    lengths = np.diff(sparse.indptr)
    filled = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    indices, values = np.zeros(filled.shape, np.int64), np.zeros(filled.shape, np.float32)
    indices[filled], values[filled] = sparse.indices, sparse.data
    return {f"{name}.indices": indices, f"{name}.values": values}
