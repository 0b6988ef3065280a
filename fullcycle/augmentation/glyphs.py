"""Pictures of the class names, drawn from nothing, for reading characters."""

import io
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from fullcycle.augmentation.context import Context
from fullcycle.errors import FullcycleError
from fullcycle.inputs.decoding import read_image

SYSTEM_FONTS = ("/usr/share/fonts", "/System/Library/Fonts", "/Library/Fonts", "C:/Windows/Fonts")
_DRAWN_SIZE = 48
# These fonts put other shapes in the places of letters.
_PICTOGRAMS = re.compile(r"symbol|ding|webd|marlett|d050000l", re.IGNORECASE)

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def glyphs(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Each row gives only its label, its size, and colours for ink and paper to stray from."""
    (column,), given = context.columns("image"), context.settings.fonts
    folders = (context.home / given,) if given else tuple(map(Path, SYSTEM_FONTS))
    if given and not _installed(folders):
        raise FullcycleError(
            f"augment.fonts: {folders[0]} has no readable .ttf or .otf file. Add some."
        )
    made = []
    for content, label in rows.select(column, context.schema.task.targets[0]).iter_rows():
        shapes = _shapes(str(label), folders)
        drawn = _paint(shapes[context.rng.integers(len(shapes))], read_image(content), context)
        drawn.save(stream := io.BytesIO(), "PNG", compress_level=1)
        made.append(stream.getvalue())
    return rows.with_columns(pl.Series(column, made, pl.Binary))


def _paint(shape: Image.Image, like: Image.Image, context: Context) -> Image.Image:
    rng, real = context.rng, np.asarray(like.convert("RGB"), dtype=np.float64).reshape(-1, 3)
    paper = np.median(real, axis=0)
    ink = real[np.abs(real - paper).sum(axis=1).argmax()]
    tints = rng.normal(0, 20 * context.settings.strength, (2, 3))
    turned = shape.rotate(context.within(10), Image.Resampling.BILINEAR, expand=True)
    scale = rng.uniform(0.6, 0.9) * min(like.width / turned.width, like.height / turned.height)
    size = np.maximum(np.array(turned.size) * scale, 1).astype(int)
    corner = ((np.array(like.size) - size) * rng.uniform(0.3, 0.7, 2)).astype(int)
    mask = Image.new("L", like.size)
    mask.paste(turned.resize(size.tolist()), corner.tolist())
    cover = np.asarray(mask.filter(ImageFilter.GaussianBlur(rng.uniform(0, 0.6))))[..., None] / 255
    pixels = (ink + tints[0]) * cover + (paper + tints[1]) * (1 - cover)
    pixels += rng.normal(0, rng.uniform(0, 10), pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).convert(like.mode)


@cache
def _shapes(text: str, folders: tuple[Path, ...]) -> list[Image.Image]:
    """The text in each font that has it. A font that lacks it draws its box for unknowns."""
    shapes = []
    for font in [ImageFont.load_default(_DRAWN_SIZE), *_installed(folders)]:
        shape = _draw(text, font)
        if shape.getbbox() and shape.tobytes() != _draw("\uffff" * len(text), font).tobytes():
            shapes.append(shape)
    if not shapes:
        raise FullcycleError(f"No font can draw {text!r}. Put one that can in augment.fonts.")
    return shapes


def _draw(text: str, font: Font) -> Image.Image:
    page = Image.new("L", (_DRAWN_SIZE * 2 * (len(text) + 1), _DRAWN_SIZE * 3))
    ImageDraw.Draw(page).text((_DRAWN_SIZE / 2, _DRAWN_SIZE / 2), text, 255, font)
    return page.crop(page.getbbox())


@cache
def _installed(folders: tuple[Path, ...]) -> list[Font]:
    files = sorted(file for folder in folders for file in folder.rglob("*.[otOT][tT][fF]"))
    fonts: list[Font] = []
    for file in files:
        if not _PICTOGRAMS.search(file.stem):
            with suppress(OSError):  # a bitmap font, such as emoji, has one size only
                fonts.append(ImageFont.truetype(file, _DRAWN_SIZE))
    return fonts
