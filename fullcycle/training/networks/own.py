"""The user's own Keras builder."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import keras
import numpy as np

from fullcycle.errors import FullcycleError
from fullcycle.training.design import Design, OneHot
from fullcycle.training.networks.cnn import Convolutional, Raw
from fullcycle.training.networks.learner import Feed, NetworkLearner
from fullcycle.training.problem import Examples


@dataclass(frozen=True)
class OwnNetwork(NetworkLearner):
    builder: Callable[[tuple[int, ...], int], keras.Model]
    """From the shape of one example and the number of outputs to a model that gives logits."""

    slow: ClassVar = True
    steps: ClassVar = Convolutional.steps

    def feed(self, train: Examples) -> Feed:
        return Raw.of(train) or OneHot(Design.plain(self.problem, train))

    def build(self, feed: Feed, train: Examples) -> keras.Model:
        example: np.ndarray = feed.arrays(train.sample(1))[0]
        inputs = keras.Input(example.shape[1:])
        scaled = keras.layers.Rescaling(1 / 255)(inputs) if example.dtype == np.uint8 else inputs
        own = self.builder(example.shape[1:], self.problem.outputs)
        outputs = own(scaled)
        activation = getattr(own.layers[-1], "activation", keras.activations.linear)
        squashed = activation in (keras.activations.sigmoid, keras.activations.softmax)
        if outputs.shape[1:] != (self.problem.outputs,) or squashed:
            raise FullcycleError(
                f"train.models: {self.name} must end in Dense({self.problem.outputs}) with no "
                "activation. Fullcycle adds the sigmoid or softmax."
            )
        return keras.Model(inputs, outputs)
