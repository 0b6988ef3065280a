"""timm's ResNets, rebuilt from Keras layers and filled from their safetensors."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import keras
import numpy as np
from keras import layers
from safetensors.numpy import load_file

from fullcycle.errors import FullcycleError
from fullcycle.inputs.image import Pictures
from fullcycle.inputs.transfer import SOURCE, Transfer
from fullcycle.params.train import Network
from fullcycle.training.graph import Graph
from fullcycle.training.networks.cnn import Raw
from fullcycle.training.networks.learner import NetworkLearner, to_onnx
from fullcycle.training.problem import Examples, Learner, Problem
from fullcycle.training.transfer.sources import model_file

ARCHITECTURES = ("resnet18", "resnet34", "resnet50", "resnet101", "resnet152")
HEAD_GAIN = 100.0


def build_encoder(name: str, home: Path) -> keras.Model:
    """From pixels between 0 and 255 to the pooled features."""
    config = json.loads(model_file(name, home, "config.json").read_bytes())
    if config.get("architecture") not in ARCHITECTURES:
        raise FullcycleError(
            f"train.pretrained.model: {name} is not one of timm's {', '.join(ARCHITECTURES)}. "
            "Name one of those, such as timm/resnet50.a1_in1k."
        )
    stack = _Stack(load_file(model_file(name, home, "model.safetensors")))
    wanted = config["pretrained_cfg"]
    mean, std = np.array(wanted["mean"]), np.array(wanted["std"])
    pixels = keras.Input((*wanted["input_size"][1:], 3))
    hidden = layers.Rescaling((1 / 255 / std).tolist(), (-mean / std).tolist())(pixels)
    hidden = layers.ReLU()(stack.convolve(hidden, "conv1", "bn1", stride=2))
    hidden = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(hidden))
    for stage in range(1, 5):
        block = 0
        while f"layer{stage}.{block}.conv1.weight" in stack.weights:
            stride = 2 if stage > 1 and block == 0 else 1
            hidden, block = stack.residual(hidden, f"layer{stage}.{block}", stride), block + 1
    return keras.Model(pixels, layers.GlobalAveragePooling2D()(hidden))


def export_encoder(name: str, home: Path) -> bytes:
    graph = Graph()
    outputs = graph.inline(to_onnx(build_encoder(name, home)), *Raw("pixels", 4, True).build(graph))
    # The root keeps a few strongly firing features from drowning the rest.
    return graph.finish(graph.op("Sqrt", *outputs)).SerializeToString()


@dataclass(frozen=True)
class _Stack:
    weights: dict[str, np.ndarray]

    def residual(self, inputs: Any, block: str, stride: int) -> Any:
        depth = 3 if f"{block}.conv3.weight" in self.weights else 2
        hidden = inputs
        for step in range(1, depth + 1):
            own_stride = stride if step == depth - 1 else 1
            hidden = self.convolve(hidden, f"{block}.conv{step}", f"{block}.bn{step}", own_stride)
            hidden = layers.ReLU()(hidden) if step < depth else hidden
        if f"{block}.downsample.0.weight" in self.weights:
            inputs = self.convolve(inputs, f"{block}.downsample.0", f"{block}.downsample.1", stride)
        return layers.ReLU()(hidden + inputs)

    def convolve(self, inputs: Any, conv: str, norm: str, stride: int) -> Any:
        kernel = self.weights[f"{conv}.weight"].transpose(2, 3, 1, 0)
        # PyTorch pads both sides alike, which "same" does not do with a stride.
        padded = layers.ZeroPadding2D(len(kernel) // 2)(inputs) if len(kernel) > 1 else inputs
        convolution = layers.Conv2D(
            kernel.shape[3], len(kernel), stride, use_bias=False, kernel_initializer="zeros"
        )
        # Its statistics stay frozen: small batches of new data would only spoil them.
        normalisation = layers.BatchNormalization(epsilon=1e-5, trainable=False)
        hidden = normalisation(convolution(padded))
        convolution.set_weights([kernel])
        parts = ("weight", "bias", "running_mean", "running_var")
        normalisation.set_weights([self.weights[f"{norm}.{part}"] for part in parts])
        return hidden


@dataclass(frozen=True)
class FineTuned(NetworkLearner):
    origin: str

    complexity: ClassVar = 7
    slow: ClassVar = True
    steps: ClassVar = {"fast": 60, "balanced": 150, "best": 600}

    def feed(self, train: Examples) -> Raw:
        return Raw(f"{SOURCE}pixels", 4, True)

    def build(self, feed: Raw, train: Examples) -> keras.Model:
        encoder = build_encoder(self.origin, self.problem.home)
        # The gain lets the new head learn quickly at a rate that is gentle on the encoder.
        features = layers.Rescaling(HEAD_GAIN)(layers.UnitNormalization()(encoder.output))
        return keras.Model(encoder.input, self.head(features, train, "zeros"))


def learners(problem: Problem) -> list[Learner]:
    transfer, chosen = problem.input, problem.settings.pretrained
    if not (
        isinstance(transfer, Transfer)
        and isinstance(transfer.source, Pictures)
        and transfer.source.crop
    ):
        raise FullcycleError(
            "train.pretrained.fine_tune: only timm's ResNets can be fine-tuned. Turn it off."
        )
    options = Network(learning_rate=chosen.learning_rate, epochs=chosen.epochs, batch_size=16)
    return [FineTuned("fine-tuned", problem, options, transfer.origin)]
