"""Learns a correction on held-out rows, and builds it into a bundle."""

from functools import cached_property, reduce

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.groups import Partition, fit_groupings
from fullcycle.analysis.held_out import HeldOut
from fullcycle.bundle import Bundle, Manifest
from fullcycle.errors import FullcycleError, require_known
from fullcycle.params.fairness import Fairness
from fullcycle.schema.grouping import JOINER, Grouping, Roster
from fullcycle.training.mitigation.constraints import MOST_GROUPS
from fullcycle.training.mitigation.membership import Membership, estimated, known
from fullcycle.training.mitigation.shifts import Balancer

# Rows times outputs, beyond which shifts are learnt on a sample.
MOST_WORK, LEAST_ROWS = 60_000, 10_000


class Corrector:
    """`rows` are the train rows, then the dev rows. `held` has the uncorrected model's scores."""

    def __init__(
        self, manifest: Manifest, rows: pl.DataFrame, held: HeldOut, settings: Fairness
    ) -> None:
        self.manifest, self.rows, self.held, self.settings = manifest, rows, held, settings
        self.task = manifest.data.task
        most = max(MOST_WORK // len(self.task.outputs), LEAST_ROWS)
        sample = np.sort(np.random.default_rng(0).permutation(len(held.positions))[:most])
        self._used, self.rosters = held.positions[sample], []
        used, partitions = rows[self._used], []
        for groupings in _attributes(rows.select(manifest.data.sensitive), settings):
            partition = reduce(Partition.crossed, [Partition.of(g, used) for g in groupings])
            sizes = partition.totals()
            largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
            names = [partition.names[g] for g in largest if sizes[g] >= settings.min_rows]
            if len(names) > 1:
                partitions.append(partition)
                self.rosters.append(Roster(groupings=groupings, names=names))
        truth = self.task.encode(used)
        self.balancer = Balancer(self.task, truth, held.scores[sample], partitions, settings)

    @cached_property
    def membership(self) -> Membership:
        if self.settings.method == "thresholds":
            return known(self.rosters, self.rows)
        return estimated(self.rosters, self.rows, self.manifest.input.plain)

    def shifts(self, aim: float) -> np.ndarray:
        return self.balancer.solve(self.membership.values[self._used], aim)

    def sample_scores(self, shifts: np.ndarray) -> np.ndarray:
        """The corrected scores of the balancer's rows."""
        return self._shifted(self.balancer.scores, self._used, shifts)

    def held_scores(self, shifts: np.ndarray) -> np.ndarray:
        return self._shifted(self.held.scores, self.held.positions, shifts)

    def build_into(self, bundle: Bundle, shifts: np.ndarray) -> Bundle:
        manifest, graphs = bundle.manifest.model_copy(), self.membership.graphs(shifts[:-1])
        files = {f"correction-{number}.onnx": graph for number, graph in enumerate(graphs, 1)}
        manifest.weights = manifest.weights | dict.fromkeys(files, 1 / len(files))
        manifest.bias = (manifest.bias + shifts[-1]).tolist()
        manifest.corrected = [partition.name for partition in self.balancer.partitions]
        manifest.rosters = [] if self.membership.models else self.rosters
        return Bundle(manifest, bundle.files | files)

    def _shifted(self, scores: np.ndarray, positions: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        link = self.task.link
        correction = self.membership.values[positions] @ shifts[:-1] + shifts[-1]
        return link.activate(link.invert(scores) + correction)


def _attributes(sensitive: pl.DataFrame, settings: Fairness) -> list[list[Grouping]]:
    """The groupings behind each attribute, of which an intersection has several."""
    if not sensitive.columns:
        raise FullcycleError(
            "train.fairness: data.sensitive names no column, so there are no groups to treat "
            "alike. Name one, or remove train.fairness.method."
        )
    by_name = {grouping.column: grouping for grouping in fit_groupings(sensitive, settings.bands)}
    wanted = [[n] if n in by_name else n.split(JOINER) for n in settings.attributes or by_name]
    for name in (name for names in wanted for name in names):
        require_known(name, list(by_name), "sensitive column", "train.fairness.attributes")
    return [[by_name[name] for name in names] for names in wanted]
