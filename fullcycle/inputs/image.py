"""Images."""

from typing import Self

import numpy as np
import polars as pl
from PIL import Image, ImageOps

from fullcycle import spool
from fullcycle.inputs.base import Views
from fullcycle.inputs.decoding import read_image
from fullcycle.inputs.files import FileInput, some_files
from fullcycle.params.train import Effort, Train
from fullcycle.schema.columns import Column

# The most values in the thumbnail that models without convolutions see.
THUMBNAIL_VALUES = 1024
# A network that was pretrained on photos has little to say about icons and glyphs.
PHOTO_SIDE = 48
# With more images than this, a network can learn its own features.
MANY_IMAGES = 5_000


class Pictures(FileInput):
    """Its view `pixels` is rows by height by width by channels; `dense` is a flat thumbnail."""

    name: str = "image"
    width: int
    height: int
    channels: int
    photos: bool = False
    crop: bool = False
    """Whether another shape is cut to fit, as pretrained networks expect, or squeezed."""

    @classmethod
    def fit(cls, rows: pl.DataFrame, features: list[Column], settings: Train) -> Self:
        column = features[0].name
        pictures = [read_image(content) for content in some_files(rows, column)]
        usual = np.median([picture.size for picture in pictures], axis=0)
        width, height = np.ceil(usual * min(1, settings.image_size / np.sqrt(usual.prod())))
        coloured = any(p.mode == "RGB" and np.ptp(np.asarray(p), axis=2).any() for p in pictures)
        return cls(
            column=column,
            width=width,
            height=height,
            channels=3 if coloured else 1,
            photos=usual.min() >= PHOTO_SIDE or (coloured and usual.min() >= PHOTO_SIDE * 2 / 3),
        )

    def encode(self, rows: pl.DataFrame) -> Views:
        shape = self.height, self.width, self.channels
        views = Views(
            pixels=lambda: self.decoded(rows, self._pixels, np.uint8, shape),
            dense=lambda: np.vstack([*map(_thumbnails, spool.in_parts(views["pixels"]))]),
        )
        return views

    def summarise(self, rows: pl.DataFrame) -> pl.DataFrame:
        pixels = self.encode(rows)["pixels"]
        parts = spool.in_parts(pixels) if len(pixels) else [pixels]
        return pl.concat(_properties(part.astype(np.float32) / 255) for part in parts)

    def default_families(self, effort: Effort, rows: int) -> list[str]:
        if not self.photos:
            return ["cnn"] if rows > MANY_IMAGES else ["linear", "cnn"]
        return ["pretrained", *(["cnn"] if effort == "best" or rows > MANY_IMAGES else ["linear"])]

    def _pixels(self, content: bytes) -> np.ndarray:
        picture = read_image(content).convert("RGB" if self.channels == 3 else "L")
        fit = ImageOps.fit if self.crop else Image.Image.resize
        return np.asarray(fit(picture, (self.width, self.height), Image.Resampling.BICUBIC))


def _thumbnails(pixels: np.ndarray) -> np.ndarray:
    rows, height, width, channels = pixels.shape
    step = min(int(np.ceil(np.sqrt(pixels[0].size / THUMBNAIL_VALUES))), height, width)
    whole = pixels[:, : height // step * step, : width // step * step]
    blocks = whole.reshape(rows, height // step, step, width // step, step, channels)
    return blocks.mean(axis=(2, 4), dtype=np.float32).reshape(rows, -1) / np.float32(255)


def _properties(pixels: np.ndarray) -> pl.DataFrame:
    grey = pixels.mean(axis=3)
    found = {
        "brightness": grey.mean(axis=(1, 2)),
        "contrast": grey.std(axis=(1, 2)),
        "sharpness": np.abs(grey - np.roll(grey, 1, axis=2)).mean(axis=(1, 2)),
        "colourfulness": np.ptp(pixels, axis=3).mean(axis=(1, 2)),
    }
    return pl.DataFrame(found).cast(pl.Float64)
