"""The design matrix: views made fit for models that need plain, complete numbers.

It is defined once, as part of an ONNX graph. Training runs that same graph to get its features.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from fullcycle.errors import FullcycleError, require_known
from fullcycle.inputs.runtime import Runner
from fullcycle.inputs.table import Table
from fullcycle.params.train import Linear
from fullcycle.training.graph import FLOAT, INTEGER, Graph
from fullcycle.training.problem import Examples, Problem

MOST_PRODUCTS = 5_000
MOST_CROSSED_CELLS = 1_000_000
CROSS_BUCKETS = 10


@dataclass(frozen=True)
class Level:
    """One column as whole numbers below `size`: a category's code, or a number's bucket."""

    position: int
    size: int
    edges: np.ndarray | None = None

    def build(self, graph: Graph, view: str) -> str:
        values = graph.columns(view, [self.position])
        if self.edges is not None:
            passed = graph.op("Cast", graph.op("Greater", values, self.edges), to=FLOAT)
            level = graph.op("ReduceSum", passed, [1])
            values = graph.op("Where", graph.op("IsNaN", values), values, level)
        return graph.op("Cast", graph.fill_missing(values, self.size - 1.0), to=INTEGER)


@dataclass
class Design:
    """Gives a matrix of numbers, and a matrix of slots: positions of the ones in a one-hot code."""

    view: str
    numbers: int
    """The view's first columns are numbers. The rest are category codes."""
    gaps: list[int] = field(default_factory=list)
    products: list[np.ndarray] = field(default_factory=list)
    projection: np.ndarray | None = None
    cells: list[list[Level]] = field(default_factory=list)
    """Each list of levels is crossed into one slot."""

    @classmethod
    def plain(cls, problem: Problem, train: Examples, view: str = "dense") -> Self:
        table = problem.input.plain
        if view != "dense" or not isinstance(table, Table):
            return cls(view, train.sample(1)[view].shape[1])
        first = len(table.numbers)
        # Two more levels: unseen, then missing.
        levels = [Level(first + i, len(c.keys) + 2) for i, c in enumerate(table.categories)]
        gaps = [position for position, number in enumerate(table.numbers) if number.missing]
        return cls(view, first, gaps, cells=[[level] for level in levels])

    @classmethod
    def expanded(cls, problem: Problem, train: Examples, options: Linear) -> Self:
        design = cls.plain(problem, train)
        numbers = train.sample(50_000)["dense"][:, : design.numbers]
        design._add_crosses(problem, numbers, options)
        if options.buckets:
            levels = [_bucket(numbers, i, options.buckets) for i in range(design.numbers)]
            design.cells += [[level] for level in levels]
        if options.pca and design.numbers:
            design.projection = _components(np.nan_to_num(numbers), options.pca)
        width = design.numbers if design.projection is None else design.projection.shape[1]
        design.products = _products(width, options.degree)
        return design

    @property
    def sizes(self) -> list[int]:
        return [int(np.prod([level.size for level in cell])) for cell in self.cells]

    def build_numbers(self, graph: Graph) -> str:
        view = graph.view(self.view)
        if not self.numbers:
            return graph.op("Mul", graph.fill_missing(graph.columns(view, [0]), 0.0), 0.0)
        values = graph.fill_missing(graph.op("Slice", view, [0], [self.numbers], [1]), 0.0)
        if self.projection is not None:
            values = graph.op("MatMul", values, self.projection)
        parts = [values]
        for factors in self.products:
            grouped = graph.columns(values, factors)
            parts.append(graph.op("ReduceProd", grouped, [2], keepdims=0))
        if self.gaps:
            missing = graph.op("IsNaN", graph.columns(view, self.gaps))
            parts.append(graph.op("Cast", missing, to=FLOAT))
        return graph.join(parts)

    def build_slots(self, graph: Graph) -> str:
        view, slots = graph.view(self.view), []
        for first, *others in self.cells:
            slot = first.build(graph, view)
            for level in others:
                slot = graph.op("Add", graph.op("Mul", slot, level.size), level.build(graph, view))
            slots.append(slot)
        return graph.op("Add", graph.join(slots), np.cumsum([0, *self.sizes[:-1]]))

    def build(self, graph: Graph) -> list[str]:
        return [self.build_numbers(graph), *([self.build_slots(graph)] if self.cells else [])]

    def arrays(self, examples: Examples) -> list[np.ndarray]:
        """The numbers and, if there are any, the slots."""
        return self._runner.outputs(examples)

    def matrix(self, examples: Examples) -> np.ndarray | sparse.csr_matrix:
        """The numbers, then the slots in one-hot form."""
        if not self.cells:
            return examples.mapped(self.arrays)[0]
        width = self._runner(examples.take(examples.index[:1])).shape[1]

        def entries(part: Examples) -> list[np.ndarray]:
            numbers, slots = self.arrays(part)
            places = np.hstack([np.broadcast_to(np.arange(width), numbers.shape), width + slots])
            return [np.hstack([numbers, np.ones_like(slots, np.float32)]), places.astype(np.int32)]

        values, places = examples.mapped(entries)
        starts = np.arange(0, values.size + 1, values.shape[1])
        shape = examples.rows, width + sum(self.sizes)
        return sparse.csr_matrix((values.ravel(), places.ravel(), starts), shape)

    @cached_property
    def _runner(self) -> Runner:
        graph = Graph()
        return Runner(graph.finish(*self.build(graph)).SerializeToString())

    def _add_crosses(self, problem: Problem, numbers: np.ndarray, options: Linear) -> None:
        names = table.field_names if isinstance(table := problem.input.plain, Table) else []
        categories = {cell[0].position: cell[0] for cell in self.cells}
        for cross in options.crosses:
            for name in cross:
                require_known(name, names, "feature", "train.linear.crosses")
            buckets = options.buckets or CROSS_BUCKETS
            positions = [names.index(name) for name in cross]
            self.cells.append(
                [categories.get(i) or _bucket(numbers, i, buckets) for i in positions]
            )
            if self.sizes[-1] > MOST_CROSSED_CELLS:
                raise FullcycleError(
                    f"train.linear.crosses: {cross} has {self.sizes[-1]:,} cells, and the limit "
                    f"is {MOST_CROSSED_CELLS:,}. Cross fewer columns, or use fewer buckets."
                )


@dataclass(frozen=True)
class OneHot:
    """The design as one dense matrix, for models that cannot look a slot up."""

    design: Design

    def arrays(self, examples: Examples) -> list[np.ndarray]:
        if (width := sum(self.design.sizes)) > MOST_PRODUCTS:
            raise FullcycleError(
                f"train.models: the categories need {width:,} one-hot columns, and a kernel or "
                f"your own model may get {MOST_PRODUCTS:,}. Add the largest to data.ignore."
            )
        matrix = self.design.matrix(examples)
        return [matrix if isinstance(matrix, np.ndarray) else matrix.toarray()]

    def build(self, graph: Graph) -> list[str]:
        numbers, *slots = self.design.build(graph)
        if not slots:
            return [numbers]
        ones = graph.op("OneHot", slots[0], sum(self.design.sizes), [0.0, 1.0])
        return [graph.join([numbers, graph.op("ReduceSum", ones, [1], keepdims=0)])]


def _bucket(numbers: np.ndarray, position: int, buckets: int) -> Level:
    seen = numbers[:, position][~np.isnan(numbers[:, position])]
    cuts = np.linspace(0, 1, max(buckets, 2) + 1)[1:-1]
    edges = np.unique(np.quantile(seen, cuts, method="lower")) if len(seen) else np.zeros(1)
    return Level(position, len(edges) + 2, edges)


def _components(numbers: np.ndarray, retained: float) -> np.ndarray:
    return PCA(retained, svd_solver="covariance_eigh").fit(numbers).components_.T


def _products(width: int, degree: int) -> list[np.ndarray]:
    if (count := comb(width + degree, degree) - width - 1) > MOST_PRODUCTS:
        raise FullcycleError(
            f"train.linear.degree: {degree} gives {count:,} products, and the limit is "
            f"{MOST_PRODUCTS:,}. Lower it, or set train.linear.pca."
        )
    orders = range(2, degree + 1) if width else ()
    return [np.array(list(combinations_with_replacement(range(width), n))) for n in orders]
