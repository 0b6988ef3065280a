"""Distortions of sound, and of signals in columns."""

import io
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import soundfile
import soxr

from fullcycle.augmentation.context import Context
from fullcycle.data.sources import read
from fullcycle.errors import FullcycleError
from fullcycle.inputs.decoding import read_sound

Step = Callable[[np.ndarray, int, Context], np.ndarray]
"""Takes the samples and their rate."""

# A signal in columns has no rate of its own.
_NOMINAL_RATE = 8000
_SIGNAL_TO_NOISE_DB = (0, 20)


def gain(samples: np.ndarray, rate: int, context: Context) -> np.ndarray:
    return samples * 10 ** (context.within(4) / 20)


def shift(samples: np.ndarray, rate: int, context: Context) -> np.ndarray:
    offset = round(context.within(0.06) * len(samples))
    return samples.take(np.arange(len(samples)) + offset, mode="clip")


def speed(samples: np.ndarray, rate: int, context: Context) -> np.ndarray:
    return soxr.resample(samples, rate, rate * np.exp(context.within(0.1)))


def noise(samples: np.ndarray, rate: int, context: Context) -> np.ndarray:
    return _mixed(samples, context.rng.normal(size=len(samples)), context)


def background(samples: np.ndarray, rate: int, context: Context) -> np.ndarray:
    if not context.settings.backgrounds:
        raise FullcycleError(
            "The transform `background` needs recordings: set augment.backgrounds."
        )
    recordings = _recordings(context.settings.backgrounds, context.home, rate)
    chosen = recordings[context.rng.integers(len(recordings))]
    stretch = context.rng.integers(len(chosen)) + np.arange(len(samples))
    return _mixed(samples, chosen.take(stretch, mode="wrap"), context)


def poor_line(samples: np.ndarray, rate: int, context: Context) -> np.ndarray:
    """A narrow band, clipping and a dropout."""
    narrow = rate * context.rng.uniform(0.4, 0.8)
    muffled = soxr.resample(soxr.resample(samples, rate, narrow), narrow, rate)
    ceiling = np.abs(samples).max() * context.rng.uniform(0.4, 1)
    start = context.rng.integers(len(samples))
    muffled[start : start + len(samples) // 25] = 0
    return muffled.clip(-ceiling, ceiling)


STEPS = {step.__name__: step for step in (gain, shift, speed, noise, background, poor_line)}


def apply(steps: Sequence[Step], rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    def distort(samples: np.ndarray, rate: int) -> np.ndarray:
        for step in steps:
            changed = step(samples, rate, context)
            samples = changed if len(changed) else samples
        return samples

    def distorted(content: bytes) -> bytes:
        samples, rate = read_sound(content)
        return _wav(distort(samples, rate), rate)

    if context.columns("audio"):
        return context.with_changed_files(rows, "audio", distorted)
    names = context.columns("number")
    signals = np.ascontiguousarray(np.nan_to_num(rows[names].to_numpy()))
    same_length = [distort(s, _NOMINAL_RATE).take(range(len(names)), mode="clip") for s in signals]
    return rows.with_columns(pl.DataFrame(np.array(same_length), names, orient="row"))


def _mixed(samples: np.ndarray, other: np.ndarray, context: Context) -> np.ndarray:
    below = 10 ** (-context.rng.uniform(*_SIGNAL_TO_NOISE_DB) / 20) * context.settings.strength
    return samples + other * below * samples.std() / (other.std() or 1)


def _wav(samples: np.ndarray, rate: int) -> bytes:
    soundfile.write(
        stream := io.BytesIO(), samples / max(np.abs(samples).max(), 1), rate, format="WAV"
    )
    return stream.getvalue()


@cache
def _recordings(source: str, home: Path, rate: int) -> list[np.ndarray]:
    rows = read(source, home)
    if "audio" not in rows.columns:
        raise FullcycleError(f"augment.backgrounds: {source} holds no sound files. Add some.")
    return [read_sound(content, rate)[0] for content in rows["audio"]]
