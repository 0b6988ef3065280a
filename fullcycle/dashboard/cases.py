"""One row of the data as a person reads it: its values, text, picture, sound or curve."""

import io
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import Any, Self

import soundfile

from fullcycle.inputs.decoding import UnreadableError, read_image, read_sound
from fullcycle.schema.columns import ROW, Schema

MOST_VALUES, MOST_CHARACTERS, MOST_SECONDS = 40, 1500, 10
LEAST_CURVE_VALUES, MOST_CURVE_POINTS = 24, 300
_SOUND_RATE, _PICTURE_SIDE, _CRISP_SIDE = 16_000, 256, 96


@dataclass
class Case:
    number: int
    """In the source, from 1."""
    label: str
    values: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    picture: str | None = None
    sound: str | None = None
    """Both are `data:` addresses, so that a page needs no second request."""
    curve: str | None = None
    """The points of a line in a square of side 100."""
    left_out: int = 0

    @classmethod
    def of(cls, row: dict[str, Any], schema: Schema) -> Self:
        case = cls(row[ROW] + 1, spelt(row.get(schema.task.targets[0])))
        cells = {c.name: row[c.name] for c in schema.columns if c.name in row}
        cells.pop(schema.task.targets[0], None)
        steps = [cells.get(column.name) for column in schema.features if column.kind == "number"]
        if len(steps) == len(schema.features) >= LEAST_CURVE_VALUES:
            case.curve = _curve([step for step in steps if step is not None])
        shown: dict[str, Callable[[str, Any], None]] = {
            "text": case._add_text,
            "image": case._add_picture,
            "audio": case._add_sound,
        }
        for column in (each for each in schema.columns if each.name in cells):
            if column.kind in shown and cells[column.name]:
                try:
                    shown[column.kind](column.name, cells[column.name])
                except UnreadableError as error:
                    case.values[column.name] = f"Cannot be shown: {error}."
            elif len(case.values) < MOST_VALUES:
                case.values[column.name] = _cut(spelt(cells[column.name]), 200)
            else:
                case.left_out += 1
        return case

    def _add_text(self, name: str, text: str) -> None:
        self.texts[name] = _cut(text, MOST_CHARACTERS)

    def _add_picture(self, _: str, content: bytes) -> None:
        """Through the model's own reader, which also knows formats that browsers do not."""
        picture = read_image(content)
        picture.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
        form = "png" if max(picture.size) <= _CRISP_SIDE else "jpeg"
        picture.save(stream := io.BytesIO(), form)
        self.picture = _address(f"image/{form}", stream)

    def _add_sound(self, name: str, content: bytes) -> None:
        samples, rate = read_sound(content, _SOUND_RATE)
        if len(samples) > MOST_SECONDS * rate:
            self.values[name] = f"The first {MOST_SECONDS} of {len(samples) / rate:.0f} s"
        clip = samples[: MOST_SECONDS * rate].clip(-1, 1)
        soundfile.write(stream := io.BytesIO(), clip, rate, format="WAV")
        self.sound = _address("audio/wav", stream)


def spelt(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.7g}"
    return "(missing)" if value is None else str(value)


def _curve(values: list[float]) -> str:
    values = values[:: 1 + len(values) // MOST_CURVE_POINTS]
    low, high, last = min(values, default=0), max(values, default=0), max(len(values) - 1, 1)
    heights = [100 * (high - value) / (high - low or 1) for value in values]
    return " ".join(f"{100 * at / last:.1f},{height:.0f}" for at, height in enumerate(heights))


def _address(media_type: str, stream: io.BytesIO) -> str:
    return f"data:{media_type};base64,{b64encode(stream.getvalue()).decode()}"


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"
