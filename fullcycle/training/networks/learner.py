"""Trains a Keras network with Adam and early stopping, and exports it."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import keras
import numpy as np
import onnx
import tensorflow as tf
import tf2onnx

from fullcycle.params.train import Network
from fullcycle.reports.train import Curve
from fullcycle.spool import LARGE_BYTES
from fullcycle.tasks.links import IDENTITY, MEDIAN, SIGMOID, SOFTMAX
from fullcycle.training.families.baseline import prior
from fullcycle.training.graph import OPSETS, Graph
from fullcycle.training.networks.batches import Batches
from fullcycle.training.networks.health import examine
from fullcycle.training.problem import Examples, Learner, Model

LOSSES = {
    SIGMOID: lambda: keras.losses.BinaryCrossentropy(from_logits=True),
    SOFTMAX: lambda: keras.losses.CategoricalCrossentropy(from_logits=True),
    IDENTITY: keras.losses.MeanSquaredError,
    MEDIAN: keras.losses.MeanAbsoluteError,
}
# Learning from the dev rows too continues from the chosen weights, for this share of the epochs.
REFIT_SHARE = 0.35
# Dev loss can look bad for this many updates, while batch normalisation settles.
SETTLING_STEPS = 100
BATCH_VALUES = 2**19


class Feed(Protocol):
    """How views reach a network, in training and in its exported graph."""

    def arrays(self, examples: Examples) -> list[np.ndarray]: ...

    def build(self, graph: Graph) -> list[str]: ...


@dataclass
class TrainedNetwork(Model):
    network: keras.Model
    feed: Feed
    epochs: int

    def raw(self, examples: Examples) -> np.ndarray:
        size = sum(each.size for each in self.feed.arrays(examples.take(examples.index[:1])))
        parts = np.array_split(examples.index, math.ceil(examples.rows * size / BATCH_VALUES))
        batches = (self.feed.arrays(examples.take(part)) for part in parts)
        # Called directly, since tracing a predict function costs more than it would save.
        return np.vstack([self.network(unwrap(batch), training=False) for batch in batches])

    def export(self) -> onnx.ModelProto:
        """The second output is what the last layer sees, for a later model to start from."""
        graph, network = Graph(), self.network
        if isinstance(last := network.layers[-1], keras.layers.Dense):
            network = keras.Model(network.input, [network.output, last.input])
        return graph.finish(*graph.inline(to_onnx(network), *self.feed.build(graph)))


@dataclass(frozen=True)
class NetworkLearner(Learner):
    options: Network

    complexity: ClassVar = 6
    steps: ClassVar[dict[str, int]]
    """How many updates each effort allows, unless the epochs are set."""

    @abstractmethod
    def feed(self, train: Examples) -> Feed: ...

    @abstractmethod
    def build(self, feed: Any, train: Examples) -> keras.Model:
        """A new network from the feed's arrays to raw outputs."""

    def head(self, hidden: Any, train: Examples, kernel: str = "glorot_uniform") -> Any:
        """The output layer. It starts at the trivial baseline, which saves the first epochs."""
        start = keras.initializers.Constant(prior(self.problem.link, train.goal))
        return keras.layers.Dense(
            self.problem.outputs, kernel_initializer=kernel, bias_initializer=start
        )(hidden)

    def activated(self, layer: Any, inputs: Any, pool: Any = None) -> Any:
        """`layer` with the penalty, normalisation and ReLU that the settings ask for.

        Pooling comes before them, which leaves them a quarter of the work.
        """
        if self.options.l2:
            layer.kernel_regularizer = keras.regularizers.L2(self.options.l2)
        hidden = pool(layer(inputs)) if pool else layer(inputs)
        if self.options.batch_norm:
            hidden = keras.layers.BatchNormalization(momentum=0.9)(hidden)
        return keras.layers.ReLU()(hidden)

    def batch_size(self, rows: int) -> int:
        return self.options.batch_size or int(np.clip(rows // 50, 16, 256))

    def fit(
        self, train: Examples, dev: Examples | None, earlier: Sequence[TrainedNetwork] = ()
    ) -> TrainedNetwork:
        keras.utils.set_random_seed(self.problem.settings.seed)
        tf.config.experimental.enable_op_determinism()
        feed = earlier[0].feed if dev is None else self.feed(train)
        network, size = self.build(feed, train), self.batch_size(train.rows)
        batches, rate = math.ceil(train.rows / size), self.options.learning_rate
        allowed = self.steps[self.problem.settings.effort] // batches
        epochs = self.options.epochs or int(np.clip(allowed, 3, 100))
        if dev is None:
            network.set_weights(earlier[0].network.get_weights())
            epochs, rate = math.ceil(earlier[0].epochs * REFIT_SHARE), rate * REFIT_SHARE
        loss = LOSSES[self.problem.aim]()
        schedule = _schedule(rate, epochs * batches)
        network.compile(keras.optimizers.Adam(schedule), loss, steps_per_execution=min(batches, 16))
        callbacks = [self._progress(epochs), keras.callbacks.TerminateOnNaN()]
        held = None
        if dev is not None:
            held = _fed(feed, dev, size)
            patience = max(self.options.patience, SETTLING_STEPS // batches)
            callbacks.append(
                keras.callbacks.EarlyStopping(patience=patience, restore_best_weights=True)
            )
        data = _fed(feed, train, size)
        given = (data, None, None) if isinstance(data, Batches) else (*data, size)
        history = network.fit(*given, epochs, 0, callbacks, validation_data=held).history
        if held is None:
            return TrainedNetwork(network, feed, epochs)
        curve = Curve(train=history["loss"], dev=history["val_loss"])
        probe = train.sample(128)
        findings = examine(network, loss, unwrap(feed.arrays(probe)), probe.goal, history["loss"])
        best = 1 + int(np.argmin(history["val_loss"]))
        return TrainedNetwork(network, feed, best, curve=curve, findings=findings)

    def _progress(self, epochs: int) -> keras.callbacks.Callback:
        def report(epoch: int, logs: dict[str, float]) -> None:
            dev = f", dev loss {logs['val_loss']:.4f}" if "val_loss" in logs else ""
            print(
                f"  {self.name}: epoch {epoch + 1}/{epochs}, loss {logs['loss']:.4f}{dev}",
                flush=True,
            )

        return keras.callbacks.LambdaCallback(on_epoch_end=report)


def _fed(feed: Feed, examples: Examples, size: int) -> Batches | tuple[Any, np.ndarray]:
    if examples.rows * sum(each.nbytes for each in feed.arrays(examples.sample(1))) < LARGE_BYTES:
        return unwrap(feed.arrays(examples)), examples.goal
    return Batches(examples, lambda batch: unwrap(feed.arrays(batch)), size)


def unwrap(arrays: list[Any]) -> Any:
    """Keras wants a lone input bare, and several in a tuple."""
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def to_onnx(network: keras.Model) -> onnx.ModelProto:
    signature = [tf.TensorSpec(each.shape, each.dtype) for each in network.inputs]
    function = tf.function(lambda *arrays: network(unwrap(list(arrays)), training=False))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return tf2onnx.convert.from_function(function, signature, opset=OPSETS[""])[0]


def _schedule(peak: float, steps: int) -> Any:
    warm_up = max(steps // 10, 1)
    return keras.optimizers.schedules.CosineDecay(
        peak / 10, max(steps - warm_up, 1), alpha=0.01, warmup_target=peak, warmup_steps=warm_up
    )
