"""A network on a text's embedding and its telling words, for when there are many texts."""

from dataclasses import dataclass
from typing import ClassVar, Self

import keras
import numpy as np
from keras import layers

from fullcycle.params.train import Network
from fullcycle.training.graph import INTEGER, Graph
from fullcycle.training.networks.learner import NetworkLearner
from fullcycle.training.problem import Examples, Learner, Problem

KEYWORDS, FEWEST_USES = 1_000, 5
# A keyword is rare, so it must be loud to be heard beside a thousand standardised values.
KEYWORD_GAIN = 6.0
UNITS, INPUT_DROPOUT = 512, 0.15
SAMPLE_ROWS = 100_000


@dataclass(frozen=True)
class Reading:
    """Feeds the embedding, and whether each keyword occurs."""

    keywords: np.ndarray
    terms: int
    mean: np.ndarray
    scale: np.ndarray
    """Of each value of the embedding."""

    @classmethod
    def fit(cls, train: Examples, words: int) -> Self:
        """For each output, the words that go with it most, by a chi-squared score."""
        terms, goal = train["terms"], train.goal
        present = terms[:, : max(words, 1)].sign()
        uses = np.asarray(present.sum(axis=0)).T
        scores = (present.T @ (goal - goal.mean(axis=0))) ** 2 / np.maximum(uses, 1)
        ranked = np.argsort(-scores * (uses >= FEWEST_USES), axis=0, kind="stable")
        keywords = np.unique(ranked[: 1 + KEYWORDS // goal.shape[1]])
        seen = train.sample(SAMPLE_ROWS // 10)["embedding"]
        return cls(keywords, terms.shape[1], seen.mean(0), seen.std(0) + 0.01 * seen.std())

    def arrays(self, examples: Examples) -> list[np.ndarray]:
        present = examples["terms"][:, self.keywords].astype(bool).astype(np.uint8)
        return [examples["embedding"], present.toarray()]

    def build(self, graph: Graph) -> list[str]:
        # Every other term lands in one more column, which is cut off.
        count, embedding = len(self.keywords), graph.view("embedding")
        column_of_term = np.full(self.terms, count)
        column_of_term[self.keywords] = np.arange(count)
        columns = graph.op("Gather", column_of_term, graph.view("terms.indices", INTEGER))
        zeros = graph.op("Mul", graph.columns(embedding, [0]), np.zeros(count + 1))
        ones = graph.op("Sign", graph.view("terms.values"))
        present = graph.op("ScatterElements", zeros, columns, ones, axis=1, reduction="max")
        return [embedding, graph.op("Slice", present, [0], [count], [1])]


@dataclass(frozen=True)
class Reader(NetworkLearner):
    words: int

    slow: ClassVar = True
    steps: ClassVar = {"fast": 600, "balanced": 1_400, "best": 2_000}

    def feed(self, train: Examples) -> Reading:
        return Reading.fit(train.sample(SAMPLE_ROWS), self.words)

    def build(self, feed: Reading, train: Examples) -> keras.Model:
        inputs = keras.Input(feed.mean.shape), keras.Input(feed.keywords.shape)
        standard = (inputs[0] - feed.mean) / feed.scale
        joined = layers.Concatenate()([standard, inputs[1] * KEYWORD_GAIN])
        hidden = self.activated(layers.Dense(UNITS), layers.Dropout(INPUT_DROPOUT)(joined))
        return keras.Model(inputs, self.head(layers.Dropout(self.options.dropout)(hidden), train))


def learners(problem: Problem, words: int) -> list[Learner]:
    epochs = problem.settings.pretrained.epochs
    options = Network(dropout=0.5, batch_norm=False, learning_rate=0.0015, epochs=epochs)
    return [Reader("pretrained (network)", problem, options, words)]
