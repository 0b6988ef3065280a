"""A multi-layer perceptron, with an embedding for each category."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar

import keras
from keras import layers, ops

from fullcycle.params.train import Mlp
from fullcycle.training.design import Design
from fullcycle.training.networks.learner import NetworkLearner, unwrap
from fullcycle.training.problem import Examples, Learner, Problem

EMBEDDING_WIDTH = 16
# A category with more levels than this is an id, such as a user or an item.
ID_LEVELS = 50
MOST_CROSSED_IDS = 4


@dataclass(frozen=True)
class Perceptron(NetworkLearner):
    options: Mlp
    view: str = "dense"

    steps: ClassVar = {"fast": 600, "balanced": 1500, "best": 4000}

    def feed(self, train: Examples) -> Design:
        return Design.plain(self.problem, train, self.view)

    def build(self, feed: Design, train: Examples) -> keras.Model:
        inputs = [
            keras.Input(a.shape[1:], dtype=a.dtype.name) for a in feed.arrays(train.sample(1))
        ]
        # Far-out values are squeezed towards 3 standard deviations.
        parts = [inputs[0] * ops.rsqrt(1 + ops.square(inputs[0] / 3))]
        products = []
        if feed.cells:
            embedded = layers.Embedding(sum(feed.sizes), EMBEDDING_WIDTH)(inputs[1])
            parts.append(layers.Flatten()(embedded))
            products = _id_products(embedded, feed.sizes)
        hidden = layers.Concatenate()(parts + products) if feed.cells else parts[0]
        for units in self.options.layers:
            hidden = self.activated(layers.Dense(units), hidden)
            hidden = layers.Dropout(self.options.dropout)(hidden)
        hidden = layers.Concatenate()([hidden, *products]) if products else hidden
        return keras.Model(unwrap(inputs), self.head(hidden, train))


def _id_products(embedded: Any, sizes: list[int]) -> list[Any]:
    """Layers learn products slowly, and a rating is the product of a user and an item."""
    ids = [position for position, size in enumerate(sizes) if size > ID_LEVELS]
    return [embedded[:, a] * embedded[:, b] for a, b in combinations(ids[:MOST_CROSSED_IDS], 2)]


def learners(problem: Problem) -> list[Learner]:
    return [Perceptron("mlp", problem, problem.settings.mlp)]
