"""Distortions of pictures."""

import io
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from PIL import Image, ImageEnhance, ImageOps
from scipy import ndimage

from fullcycle.augmentation.context import Context
from fullcycle.inputs.decoding import read_image

Step = Callable[[Image.Image, Context], Image.Image]


def _warp(picture: Image.Image, moved: Callable[[np.ndarray], np.ndarray]) -> Image.Image:
    """`moved` maps each pixel's offset from the centre, as down and across, to where it looks."""
    pixels = np.atleast_3d(np.asarray(picture))
    centre = (np.array(pixels.shape[:2])[:, None, None] - 1) / 2
    source = moved(np.indices(pixels.shape[:2]) - centre) + centre
    bands = (ndimage.map_coordinates(band.T, source, order=1, mode="nearest") for band in pixels.T)
    return Image.merge(picture.mode, [Image.fromarray(band) for band in bands])


def shift(picture: Image.Image, context: Context) -> Image.Image:
    # Whole pixels, since each resampling blurs a little.
    offset = np.round([context.within(0.08 * side) for side in picture.size[::-1]])
    return _warp(picture, lambda at: at + offset[:, None, None])


def rotate(picture: Image.Image, context: Context) -> Image.Image:
    angle = np.radians(context.within(12))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return _warp(picture, lambda at: np.tensordot(turn, at, axes=1))


def zoom(picture: Image.Image, context: Context) -> Image.Image:
    factor = np.exp([context.within(0.12), context.within(0.12)])
    return _warp(picture, lambda at: at * factor[:, None, None])


def elastic(picture: Image.Image, context: Context) -> Image.Image:
    side = min(picture.size)
    noise = context.rng.normal(size=(2, picture.height, picture.width))
    field = ndimage.gaussian_filter(noise, (0, side / 7, side / 7), mode="wrap")
    reach = 0.035 * side * context.settings.strength
    return _warp(picture, lambda at: at + field * reach / (field.std() or 1))


def contrast(picture: Image.Image, context: Context) -> Image.Image:
    brighter = ImageEnhance.Brightness(picture).enhance(np.exp(context.within(0.2)))
    return ImageEnhance.Contrast(brighter).enhance(np.exp(context.within(0.3)))


def flip(picture: Image.Image, context: Context) -> Image.Image:
    return ImageOps.mirror(picture)


STEPS = {step.__name__: step for step in (shift, rotate, zoom, elastic, contrast, flip)}


def apply(steps: Sequence[Step], rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    (column,), made = context.columns("image"), []
    for content in rows[column]:
        picture = read_image(content)
        for step in steps:
            picture = step(picture, context)
        picture.info.clear()
        picture.save(stream := io.BytesIO(), "PNG", compress_level=1)
        made.append(stream.getvalue())
    return rows.with_columns(pl.Series(column, made, pl.Binary))
