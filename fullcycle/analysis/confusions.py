"""The classes that are most often taken for each other."""

import numpy as np

from fullcycle.analysis.yardstick import Yardstick
from fullcycle.reports.mistakes import Confused

MOST = 5


def most_confused(judge: Yardstick, scores: np.ndarray) -> list[Confused]:
    """Pairs of classes or, where a row has many labels, those missed or wrongly given."""
    task, truth = judge.task, judge.truth
    decided, total = task.decide(scores), task.errors(truth, scores).sum()
    before = judge.error(scores).value

    def confused(actual: str | None, predicted: str | None, cells: np.ndarray) -> Confused:
        rows = int(cells.any(axis=1).sum())
        gain = before - judge.error(np.where(cells, truth, scores)).value
        return Confused(
            actual=actual, predicted=predicted, rows=rows, share=rows / total, gain=gain
        )

    if len(names := task.stratum_names) > 1:
        actual, predicted = task.strata(truth), task.strata(decided)
        pairs = np.where(actual != predicted, actual * len(names) + predicted, -1)
        return [
            confused(names[pair // len(names)], names[pair % len(names)], (pairs == pair)[:, None])
            for pair in _commonest(np.bincount(pairs[pairs >= 0]))
        ]
    if not task.cutoffs:
        return []
    wrong, outputs = np.hstack([truth > decided, truth < decided]), len(task.outputs)
    found = []
    for position in _commonest(wrong.sum(axis=0)):
        name = task.outputs[position % outputs]
        cells = wrong[:, [position]] & (np.arange(outputs) == position % outputs)
        missed = position < outputs
        found.append(confused(name if missed else None, None if missed else name, cells))
    return found


def _commonest(counts: np.ndarray) -> list[int]:
    return [at for at in np.argsort(-counts, kind="stable")[:MOST].tolist() if counts[at]]
