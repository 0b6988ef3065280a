"""A fitted linear model, and its export."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from scipy import sparse

from fullcycle.training.design import Design
from fullcycle.training.graph import INTEGER, Graph
from fullcycle.training.problem import Examples, Model


@dataclass
class Features:
    """The design matrix, followed by the text terms if there are any."""

    design: Design
    terms: int
    presence: bool = False
    """Whether a term counts as 1 wherever it occurs."""

    def matrix(self, examples: Examples) -> Any:
        matrix = self.design.matrix(examples)
        if not self.terms:
            return matrix
        terms = examples["terms"][:, : self.terms]
        return sparse.hstack([matrix, terms.sign() if self.presence else terms], format="csr")


@dataclass
class LinearModel(Model):
    features: Features
    weights: np.ndarray
    bias: np.ndarray
    strength: float

    def raw(self, examples: Examples) -> np.ndarray:
        return self.features.matrix(examples) @ self.weights + self.bias

    def export(self) -> onnx.ModelProto:
        graph, design, terms = Graph(), self.features.design, self.features.terms
        ends = len(self.weights) - terms - np.array([sum(design.sizes), 0])
        of_numbers, of_slots, of_terms = np.split(self.weights, ends)
        parts = [graph.op("MatMul", design.build_numbers(graph), of_numbers), self.bias]
        if design.cells:
            picked = graph.op("Gather", of_slots, design.build_slots(graph))
            parts.append(graph.op("ReduceSum", picked, [1], keepdims=0))
        if terms:
            # Terms beyond those that the model uses all pick a last row of zeros.
            rows = graph.op("Min", graph.view("terms.indices", INTEGER), terms)
            picked = graph.op("Gather", np.pad(of_terms, ((0, 1), (0, 0))), rows)
            values = graph.op("Unsqueeze", graph.view("terms.values"), [1])
            values = graph.op("Sign", values) if self.features.presence else values
            parts.append(graph.op("Squeeze", graph.op("MatMul", values, picked), [1]))
        return graph.finish(graph.op("Sum", *parts))
