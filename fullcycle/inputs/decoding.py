"""The one loader of images and of sound, for training and for serving."""

import io

import numpy as np
import soundfile
import soxr
from PIL import Image, ImageOps

from fullcycle.errors import FullcycleError

MOST_PIXELS = 80_000_000
MOST_SECONDS = 600
MOST_SAMPLES = 120_000_000
# No model looks at more than this, so larger pictures are reduced as they are read.
SHORT_SIDE = 256
_WHITES = (1, 2**8 - 1, 2**12 - 1, 2**16 - 1)
IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF")


class UnreadableError(FullcycleError):
    """Says what is wrong with a file. The caller knows which file it was."""


def read_image(content: bytes) -> Image.Image:
    """Upright, grey or RGB, with transparency shown on white."""
    try:
        picture: Image.Image = Image.open(io.BytesIO(content), formats=IMAGE_FORMATS)
        if picture.width * picture.height > MOST_PIXELS:
            raise UnreadableError(f"it has more than {MOST_PIXELS:,} pixels")
        picture.draft(None, (SHORT_SIDE, SHORT_SIDE))
        ImageOps.exif_transpose(picture, in_place=True)
        picture = _plain_colours(picture)
    except Image.DecompressionBombError:
        raise UnreadableError(f"it has more than {MOST_PIXELS:,} pixels") from None
    except OSError, ValueError, SyntaxError, EOFError:
        raise UnreadableError("it is not a whole image in a known format") from None
    if (excess := min(picture.size) / SHORT_SIDE) > 1:
        size = round(picture.width / excess), round(picture.height / excess)
        return picture.resize(size, Image.Resampling.BICUBIC)
    return picture


def _plain_colours(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Pillow would clip deep grey. Files do not give their range: take the first that fits.
        levels = np.nan_to_num(np.asarray(picture, dtype=np.float64)).clip(min=0)
        white = next((top for top in _WHITES if levels.max() <= top), levels.max())
        return Image.fromarray(np.round(levels * 255 / white).astype(np.uint8))
    if picture.has_transparency_data:
        paper = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(paper, picture.convert("RGBA"))
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def read_sound(content: bytes, rate: int | None = None) -> tuple[np.ndarray, int]:
    """Mono samples at `rate`, or at the file's own, and that rate."""
    try:
        with soundfile.SoundFile(io.BytesIO(content)) as file:
            own = file.samplerate
            if file.frames > MOST_SECONDS * own or file.frames * file.channels > MOST_SAMPLES:
                raise UnreadableError(f"it is longer than {MOST_SECONDS} s, or as large")
            samples = np.nan_to_num(file.read(dtype="float32", always_2d=True).mean(axis=1))
    except soundfile.SoundFileError:
        raise UnreadableError("it is not sound in a known format") from None
    if not len(samples):
        raise UnreadableError("it holds no sound")
    return (
        (samples, own) if rate in (None, own) else (soxr.resample(samples, own, rate), rate or own)
    )
