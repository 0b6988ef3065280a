"""Looks inside a trained network for the classic failures, and names the remedy."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

DEAD_SHARE = 0.5
# The first layer's gradient, relative to the last one's.
VANISHING_RATIO = 1e-4
# An epoch's loss, relative to the lowest before it.
EXPLODING_RATIO = 10.0
EXPLODING_NORM = 1e3


def examine(
    network: keras.Model, loss: Any, inputs: Any, goal: np.ndarray, losses: list[float]
) -> list[str]:
    relus = [layer.output for layer in network.layers if isinstance(layer, keras.layers.ReLU)]
    kernels = [weight for weight in network.trainable_weights if weight.name == "kernel"]
    probe = keras.Model(network.input, [network.output, *relus])
    with tf.GradientTape() as tape:
        raw, *activations = keras.tree.flatten(probe(inputs, training=False))
        value = loss(goal, raw)
    gradients = tape.gradient(value, kernels, unconnected_gradients="zero")
    norms = [float(tf.norm(gradient)) for gradient in gradients]

    findings = []
    surged = np.array(losses[1:]) > EXPLODING_RATIO * np.minimum.accumulate(losses)[:-1] + 1
    if surged.any() or not np.max([*norms, *losses]) < EXPLODING_NORM:
        findings.append(
            "Gradients exploded: the loss or its gradient grew out of all proportion. "
            "Lower learning_rate, or turn batch_norm on."
        )
    elif len(norms) > 1 and norms[0] <= VANISHING_RATIO * norms[-1]:
        findings.append(
            "Gradients vanish: the first layer hardly learns. "
            "Use fewer or wider layers, or turn batch_norm on."
        )
    for number, activation in enumerate(activations, start=1):
        fired = np.asarray(activation).reshape(-1, activation.shape[-1]).any(axis=0)
        if (dead := 1 - fired.mean()) > DEAD_SHARE:
            findings.append(
                f"{dead:.0%} of the ReLUs in layer {number} are dead: they never fire. "
                "Lower learning_rate, or turn batch_norm on."
            )
            break
    return findings
