"""Raw outputs for models that give only probabilities, in NumPy and in ONNX."""

import numpy as np

from fullcycle.tasks.links import IDENTITY, SOFTMAX, Link
from fullcycle.training.graph import Graph

# A unanimous vote is strong evidence, not certainty.
_DOUBT = 0.002


def to_raw(link: Link, scores: np.ndarray) -> np.ndarray:
    return scores if link is IDENTITY else link.invert(scores * (1 - 2 * _DOUBT) + _DOUBT)


def build_raw(graph: Graph, link: Link, scores: str) -> str:
    if link is IDENTITY:
        return scores
    softened = graph.op("Add", graph.op("Mul", scores, 1 - 2 * _DOUBT), _DOUBT)
    if link is SOFTMAX:
        return graph.op("Log", softened)
    return graph.op("Log", graph.op("Div", softened, graph.op("Sub", 1.0, softened)))
