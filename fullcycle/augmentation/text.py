"""The slips that people make in writing."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from fullcycle.augmentation.context import Context
from fullcycle.errors import FullcycleError

Step = Callable[[list[str], Context], list[str]]

SLIP_RATE = 0.1
# A word with the space after it. Chinese and Japanese have no spaces, so a character stands in.
_WORD = re.compile(r"[\u3040-\u9fff]\s*|[^\s\u3040-\u9fff]+\s*")


def _slips(count: int, context: Context) -> np.ndarray:
    """Where to slip: at least once, or the copy would be no different."""
    wanted = max(context.rng.binomial(count, SLIP_RATE * context.settings.strength), 1)
    return context.rng.permutation(count)[:wanted]


def misspell(words: list[str], context: Context) -> list[str]:
    words = list(words)
    for position in _slips(len(words), context):
        word = words[position]
        if (length := len(word.rstrip())) > 2:
            at = context.rng.integers(1, length - 1)
            first, second = word[at], word[at + 1]
            slip = str(context.rng.choice([second, first * 2 + second, second + first]))
            words[position] = word[:at] + slip + word[at + 2 :]
    return words


def drop_words(words: list[str], context: Context) -> list[str]:
    dropped = set(_slips(len(words), context))
    return [word for position, word in enumerate(words) if position not in dropped] or words


def swap_words(words: list[str], context: Context) -> list[str]:
    words = list(words)
    for at in _slips(max(len(words) - 1, 0), context):
        words[at], words[at + 1] = words[at + 1], words[at]
    return words


STEPS = {step.__name__: step for step in (misspell, drop_words, swap_words)}


def apply(steps: Sequence[Step], rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    def rewrite(text: str) -> str:
        words = _WORD.findall(text + " ")
        for step in steps:
            words = step(words, context)
        return "".join(words).strip()

    if not (names := context.columns("text")):
        raise FullcycleError(
            f"augment.recipes: {steps[0].__name__} needs a text feature, and there is none. "
            "Take it off the list."
        )
    return rows.with_columns(
        pl.Series(name, [text and rewrite(text) for text in rows[name]], pl.String)
        for name in names
    )
