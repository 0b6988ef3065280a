"""Ratios and differences of numbers that move together, such as rooms per household.

What such a pair does not share often matters most, and a tree needs many splits to see it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.stats import rankdata

from fullcycle.inputs.runtime import Runner
from fullcycle.inputs.table import Table
from fullcycle.training.graph import Graph
from fullcycle.training.problem import Examples, Problem

MOST_PAIRS, LEAST_CORRELATION = 10, 0.3
FEWEST_VALUES = 20
SAMPLE_ROWS, MOST_COLUMNS = 2_000, 500
# In standard deviations. It keeps a divisor of zero clear of rounding error.
CUSHION = 1e-4


@dataclass(frozen=True)
class Contrasts:
    """The view `dense`, followed by one column for each pair.

    Only elementwise operations are used, so a row gets the same bits in a batch of any size.
    """

    pairs: np.ndarray
    """Two rows of positions in the view."""
    zeros: np.ndarray
    """Where each of those columns has its zero, once standardised."""
    divided: np.ndarray
    signs: np.ndarray

    @classmethod
    def fit(cls, problem: Problem, train: Examples) -> Self:
        numbers = table.numbers if isinstance(table := problem.input.plain, Table) else []
        values = np.nan_to_num(train.sample(SAMPLE_ROWS)["dense"])
        # A contrast with the date would go on changing after the training rows end.
        usable = [
            at
            for at, number in enumerate(numbers[:MOST_COLUMNS])
            if number.part != "days" and len(np.unique(values[:, at])) > FEWEST_VALUES
        ]
        ranks = rankdata(values[:, usable], axis=0)
        together = np.triu(np.corrcoef(ranks.T), 1) if usable[1:] else np.zeros((0, 0))
        found = np.argwhere(np.abs(together) > LEAST_CORRELATION)
        found = found[np.argsort(-np.abs(together[*found.T]), kind="stable")[:MOST_PAIRS]].T
        pairs, signs = np.array(usable, dtype=np.int64)[found], np.sign(together[*found])
        zeros = np.array([-number.mean / number.scale - CUSHION for number in numbers])
        amounts = np.array([number.low >= 0 for number in numbers], dtype=bool)
        return cls(pairs, zeros[pairs], amounts[pairs].all(axis=0) & (signs > 0), signs)

    def build(self, graph: Graph) -> str:
        view = graph.view("dense")
        if not self.pairs.size:
            return view
        first, second = (
            graph.op("Sub", graph.columns(view, positions), zeros)
            for positions, zeros in zip(self.pairs, self.zeros, strict=True)
        )
        difference = graph.op("Sub", first, graph.op("Mul", second, self.signs))
        ratio = graph.op("Div", first, second)
        return graph.join([view, graph.op("Where", self.divided, ratio, difference)])

    def matrix(self, examples: Examples) -> np.ndarray:
        return examples.mapped(self._runner.outputs)[0] if self.pairs.size else examples["dense"]

    @cached_property
    def _runner(self) -> Runner:
        graph = Graph()
        return Runner(graph.finish(self.build(graph)).SerializeToString())
