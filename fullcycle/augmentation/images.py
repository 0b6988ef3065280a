"""Distortions of pictures."""

import io
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from PIL import Image, ImageEnhance
from scipy import ndimage

from fullcycle.augmentation.context import Context
from fullcycle.inputs.decoding import read_image


class Draft:
    """A picture and the warps still to be made. They are made at once, since each would blur it."""

    def __init__(self, picture: Image.Image) -> None:
        self.picture = picture
        self._centre = (np.array(picture.size[::-1])[:, None, None] - 1) / 2
        self.looks = np.indices(picture.size[::-1]) - self._centre
        """For each pixel, how far down and across from the centre it takes its colour."""

    def finished(self) -> Image.Image:
        source = self.looks + self._centre
        bands = (
            ndimage.map_coordinates(np.asarray(band), source, order=1, mode="nearest")
            for band in self.picture.split()
        )
        return Image.merge(self.picture.mode, [Image.fromarray(band) for band in bands])


Step = Callable[[Draft, Context], None]


def shift(draft: Draft, context: Context) -> None:
    # Whole pixels, so that a shift alone leaves the picture sharp.
    offset = np.round([context.within(0.08 * side) for side in draft.looks.shape[1:]])
    draft.looks += offset[:, None, None]


def rotate(draft: Draft, context: Context) -> None:
    angle = np.radians(context.within(12))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    draft.looks = np.tensordot(turn, draft.looks, axes=1)


def zoom(draft: Draft, context: Context) -> None:
    draft.looks *= np.exp([context.within(0.12), context.within(0.12)])[:, None, None]


def elastic(draft: Draft, context: Context) -> None:
    side, noise = min(draft.picture.size), context.rng.normal(size=draft.looks.shape)
    field = ndimage.gaussian_filter(noise, (0, side / 7, side / 7), mode="wrap")
    draft.looks += field * 0.035 * side * context.settings.strength / (field.std() or 1)


def contrast(draft: Draft, context: Context) -> None:
    brighter = ImageEnhance.Brightness(draft.picture).enhance(np.exp(context.within(0.2)))
    draft.picture = ImageEnhance.Contrast(brighter).enhance(np.exp(context.within(0.3)))


def flip(draft: Draft, context: Context) -> None:
    draft.looks[1] *= -1


STEPS = {step.__name__: step for step in (shift, rotate, zoom, elastic, contrast, flip)}


def apply(steps: Sequence[Step], rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    def distorted(content: bytes) -> bytes:
        draft = Draft(read_image(content))
        for step in steps:
            step(draft, context)
        draft.finished().save(stream := io.BytesIO(), "PNG", compress_level=1)
        return stream.getvalue()

    return context.with_changed_files(rows, "image", distorted)
