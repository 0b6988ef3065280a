"""Feeds Keras from the pool a batch at a time, where a copy of the rows would be too large."""

import math
from collections.abc import Callable
from typing import Any

import keras
import numpy as np

from fullcycle.training.problem import Examples


class Batches(keras.utils.PyDataset):  # type: ignore[misc]
    def __init__(self, examples: Examples, inputs: Callable[[Examples], Any], size: int) -> None:
        super().__init__()
        self._examples, self._inputs, self._size = examples, inputs, size
        self._random = np.random.default_rng(0)
        self.on_epoch_end()

    def __len__(self) -> int:
        return math.ceil(self._examples.rows / self._size)

    def __getitem__(self, number: int) -> tuple[Any, np.ndarray]:
        batch = self._examples.take(self._order[number * self._size :][: self._size])
        return self._inputs(batch), batch.goal

    def on_epoch_end(self) -> None:
        self._order = self._random.permutation(self._examples.index)
