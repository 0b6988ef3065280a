"""How much each row belongs to each group: as the row says, or as its features suggest."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import polars as pl

from fullcycle.bundle import GROUPS
from fullcycle.inputs import Input
from fullcycle.params.train import Boosting, Train
from fullcycle.schema.columns import UNIT
from fullcycle.schema.grouping import Roster
from fullcycle.tasks import Regression
from fullcycle.training.export import export
from fullcycle.training.families import family_learners
from fullcycle.training.graph import Graph
from fullcycle.training.problem import Examples, Model, Problem

MOST_FITTED_ROWS, MOST_TREES, PROBE_ROWS = 20_000, 50, 256


@dataclass(frozen=True)
class Membership:
    values: np.ndarray
    """A row for each train and dev row."""
    models: Sequence[Model] = ()
    """Their average gives the values of new rows. With none, new rows name their groups."""
    probe: Examples | None = None

    def graphs(self, shifts: np.ndarray) -> list[bytes]:
        """Graphs whose average output is a row's membership times the shifts."""
        if self.probe is None:
            graph = Graph()
            models = [graph.finish(graph.op("MatMul", graph.view(GROUPS), shifts))]
            return [model.SerializeToString(deterministic=True) for model in models]
        return [export("the correction", _Scaled(m, shifts), self.probe).graph for m in self.models]


@dataclass
class _Scaled(Model):
    inner: Model
    shifts: np.ndarray

    def raw(self, examples: Examples) -> np.ndarray:
        return self.inner.raw(examples) @ self.shifts

    def export(self) -> onnx.ModelProto:
        model = self.inner.export()
        output = model.graph.output[0]
        shifts = onnx.numpy_helper.from_array(self.shifts.astype(np.float32), "shifts")
        model.graph.initializer.append(shifts)
        model.graph.node.append(onnx.helper.make_node("MatMul", [output.name, "shifts"], ["shift"]))
        output.name = "shift"
        return model


def known(rosters: Sequence[Roster], rows: pl.DataFrame) -> Membership:
    return Membership(np.hstack([roster.marks(rows) for roster in rosters]))


def estimated(rosters: Sequence[Roster], rows: pl.DataFrame, encoding: Input) -> Membership:
    """Each half of the rows is estimated from the other, and so no better than new rows will be."""
    # An attribute's largest group is whatever the others leave.
    marks = np.hstack([roster.marks(rows)[:, 1:] for roster in rosters])
    settings = Train(effort="fast", boosting=Boosting(rounds=MOST_TREES))
    task, views = Regression(targets=["membership"]), encoding.encode(rows)
    problem = Problem(task, encoding, "rmse", settings, Path(), marks, views, rows.height)
    family = (
        "boosting" if "boosting" in encoding.default_families("fast", rows.height) else "linear"
    )
    learner, pool = family_learners(family, problem)[0], problem.examples()
    side = np.unique(rows[UNIT].to_numpy(), return_inverse=True)[1] % 2
    halves = [pool.take(np.flatnonzero(side == half)) for half in (0, 1)]
    values, models = np.zeros(marks.shape), []
    for own, other in (halves, halves[::-1]):
        models.append(
            learner.fit(own.sample(MOST_FITTED_ROWS), other.sample(MOST_FITTED_ROWS // 5))
        )
        values[other.index] = models[-1].raw(other)
    return Membership(values, models, pool.sample(PROBE_ROWS))
