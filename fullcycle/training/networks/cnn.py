"""Convolutional networks: 2-D for images, 1-D for sound and other series."""

from dataclasses import dataclass
from typing import ClassVar, Self

import keras
import numpy as np
from keras import layers

from fullcycle.errors import FullcycleError
from fullcycle.params.train import Cnn
from fullcycle.training.graph import BYTE, FLOAT, Graph
from fullcycle.training.networks.learner import NetworkLearner
from fullcycle.training.problem import Examples, Learner, Problem

FIRST_FILTERS = {"fast": 16, "balanced": 16, "best": 32}
MOST_FILTERS = 128
# Blocks are added until no side is longer than this.
SMALL_ENOUGH = 6


@dataclass(frozen=True)
class Raw:
    """Feeds one view to a network as it is."""

    view: str
    rank: int
    is_bytes: bool

    @classmethod
    def of(cls, examples: Examples) -> Self | None:
        if "pixels" in examples:
            return cls("pixels", 4, True)
        return cls("series", 3, False) if "series" in examples else None

    def arrays(self, examples: Examples) -> list[np.ndarray]:
        return [examples[self.view]]

    def build(self, graph: Graph) -> list[str]:
        view = graph.view(self.view, BYTE if self.is_bytes else FLOAT, self.rank)
        return [graph.op("Cast", view, to=FLOAT)]


@dataclass(frozen=True)
class Convolutional(NetworkLearner):
    options: Cnn
    source: Raw

    slow: ClassVar = True
    steps: ClassVar = {"fast": 500, "balanced": 2400, "best": 8000}

    def feed(self, train: Examples) -> Raw:
        return self.source

    def batch_size(self, rows: int) -> int:
        return min(super().batch_size(rows), self.options.batch_size or 128)

    def build(self, feed: Raw, train: Examples) -> keras.Model:
        inputs = keras.Input(train.sample(1)[feed.view].shape[1:])
        hidden = layers.Rescaling(1 / 255)(inputs) if feed.is_bytes else inputs
        flat = feed.rank == 3
        convolution, pool = (
            (layers.Conv1D, layers.MaxPooling1D) if flat else (layers.Conv2D, layers.MaxPooling2D)
        )
        for filters in self.options.filters or self._filters(max(inputs.shape[1:-1]), flat):
            layer = convolution(filters, 5 if flat else 3, padding="same")
            hidden = self.activated(layer, hidden, pool(2, padding="same"))
        # An event may come at any time in a series, while a picture's layout matters.
        hidden = layers.GlobalMaxPooling1D()(hidden) if flat else layers.Flatten()(hidden)
        hidden = self.activated(layers.Dense(128), layers.Dropout(self.options.dropout)(hidden))
        return keras.Model(inputs, self.head(hidden, train))

    def _filters(self, side: int, flat: bool) -> list[int]:
        first = FIRST_FILTERS[self.problem.settings.effort] * (2 if flat else 1)
        blocks = max(int(np.ceil(np.log2(side / SMALL_ENOUGH))), 1)
        return [min(first << block, MOST_FILTERS) for block in range(blocks)]


def learners(problem: Problem) -> list[Learner]:
    if not (source := Raw.of(problem.examples())):
        raise FullcycleError(
            "train.models: cnn needs images, sound or a signal, and this is a "
            f"{problem.input.name} input. Take it off the list, or set train.input to signal."
        )
    return [Convolutional("cnn", problem, problem.settings.cnn, source)]
