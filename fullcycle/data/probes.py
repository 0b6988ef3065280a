"""Quick, rough models that say how much of the target some columns explain."""

from collections.abc import Sequence

import numpy as np
import polars as pl

_COARSE, _FINE = 12, 256
_PASSES = 3
_PRIOR_ROWS = 5
_FOLDS = 3


class Probe:
    """Scores are shares of the target's variance, on rows that the model did not learn from."""

    def __init__(self, columns: Sequence[pl.Series], truth: np.ndarray) -> None:
        self._truth = (truth - truth.mean(axis=0)).T.astype(np.float64)
        self._variance = float((self._truth**2).sum())
        self.alone: dict[str, float] = {}
        self._codes: dict[str, np.ndarray] = {}
        middling = int(np.sqrt(len(truth)))
        for values in columns:
            codings = _codings(values, (_COARSE, middling, _FINE))
            scores = [self._leaving_one_out(codes) for codes in codings]
            self.alone[values.name] = max(scores)
            self._codes[values.name] = codings[int(np.argmax(scores))]

    def together(self, names: Sequence[str]) -> float:
        """The score of a sum of one effect for each column, or of the best column if higher."""
        names = sorted(names, key=self.alone.__getitem__, reverse=True)
        fold = np.random.default_rng(0).integers(_FOLDS, size=self._truth.shape[1])
        error = sum(self._held_out_error(names, fold == number) for number in range(_FOLDS))
        return max([0.0, 1 - error / self._variance, *(self.alone[name] for name in names[:1])])

    def _leaving_one_out(self, codes: np.ndarray) -> float:
        others = np.maximum(np.bincount(codes)[codes] - 1, 1)
        error = 0.0
        for truth in self._truth:
            guess = (np.bincount(codes, truth)[codes] - truth) / others
            error += ((truth - guess) ** 2).sum()
        return 1 - error / self._variance

    def _held_out_error(self, names: Sequence[str], held: np.ndarray) -> float:
        residuals, learning = self._truth.copy(), ~held
        for done in range(_PASSES):
            for name in names:
                codes = self._codes[name]
                rows = np.bincount(codes, learning) + _PRIOR_ROWS * (1 + done)
                for residual in residuals:
                    residual -= (np.bincount(codes, residual * learning) / rows)[codes]
        guesses = self._truth - residuals
        low, high = self._truth.min(axis=1)[:, None], self._truth.max(axis=1)[:, None]
        return float(((self._truth - guesses.clip(low, high))[:, held] ** 2).sum())


def _codings(values: pl.Series, resolutions: Sequence[int]) -> list[np.ndarray]:
    """Small whole numbers for the values, in bins if they are quantities. Missing is a value."""
    distinct = values.rank("dense").fill_null(0).to_numpy().astype(np.intp)
    if values.dtype == pl.String or distinct.max() <= min(resolutions):
        return [distinct]
    # By middle rank, a value that many rows share has a bin to itself.
    place = (values.rank("average") / (len(values) + 1)).to_numpy()
    return [np.nan_to_num(place * bins + 1).astype(np.intp) for bins in resolutions]
