"""What one strategy answered over a replay."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from fullcycle.bundle import Bundle
from fullcycle.reports.replay import Strategy
from fullcycle.stats.intervals import POSITIVE, interval
from fullcycle.stats.measure import mean
from fullcycle.tasks.metrics import Outcomes


@dataclass
class Played:
    """One strategy's scores, in the classes of the first model."""

    first: Bundle
    scores: list[np.ndarray] = field(default_factory=list)
    answers: list[np.ndarray] = field(default_factory=list)
    retrains: int = 0
    released: int = 0

    def answer(self, bundle: Bundle, rows: pl.DataFrame) -> np.ndarray:
        scores = bundle.scores(rows)
        known = [bundle.task.outputs.index(name) for name in self.first.task.outputs]
        self.scores.append(scores[:, known])
        self.answers.append(bundle.task.decide(scores)[:, known])
        return scores

    def result(self, labels: pl.Series) -> Strategy:
        task, metric = self.first.task, self.first.task.metric(self.first.manifest.metric)
        usable = task.knows(labels)
        truth = task.encode(labels.filter(usable).to_frame())
        scores, answers = np.vstack(self.scores)[usable], np.vstack(self.answers)[usable]
        loss = task.loss(truth, scores)
        score = metric.measure(Outcomes(truth, scores, answers, loss))
        return Strategy(
            retrains=self.retrains,
            released=self.released,
            score=interval(score, bounds=metric.bounds) if score else None,
            loss=interval(mean(loss), bounds=POSITIVE),
        )
