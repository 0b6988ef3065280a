"""Small learnable data of each input kind. Every row shows two independent yes-or-no traits."""

import io

import numpy as np
import polars as pl
import soundfile
from PIL import Image

ROWS = 240
RATE = 8000


def png(pixels):
    Image.fromarray(pixels).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def wav(samples, rate=RATE):
    soundfile.write(stream := io.BytesIO(), samples, rate, format="WAV")
    return stream.getvalue()


def tone(hertz, rate=RATE, seconds=0.25):
    return 0.3 * np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)


def table(a, b, rng):
    day = np.datetime64("2024-01-01") + np.timedelta64(rng.integers(300), "D")
    return {
        "size": None if rng.random() < 0.05 else round(2.5 * a + rng.normal(), 3),
        "weight": round(1.5 * (a + b) + rng.normal(), 3),
        "colour": ["red", "blue"][b if rng.random() < 0.85 else 1 - b],
        "seen": str(day),
    }


def text(a, b, rng):
    filler = rng.choice(["the", "parcel", "came", "today", "and", "was", "left", "outside"], 7)
    words = [*filler, ["cheap", "costly"][a], ["很好", "太差"][b]]
    return {"review": " ".join(rng.permutation(words))}


def signal(a, b, rng):
    steps = np.linspace(0, 1, 32)
    wave = np.sin(2 * np.pi * ((1 + 2 * a) * steps + rng.random())) + 2 * b * steps
    return {f"t{n}": round(value, 3) for n, value in enumerate(wave + rng.normal(0, 0.1, 32))}


def image(a, b, rng):
    pixels = rng.integers(0, 60, (12, 12), dtype=np.uint8)
    pixels[rng.integers(2, 10)] += np.uint8(90 * a)
    pixels[:, rng.integers(2, 10)] += np.uint8(90 * b)
    return {"file": png(pixels)}


def audio(a, b, rng):
    mixed = a * tone(rng.uniform(400, 500)) + b * tone(rng.uniform(2000, 2400))
    return {"file": wav(mixed + rng.normal(0, 0.02, len(mixed)))}


INPUTS = {make.__name__: make for make in (table, text, signal, image, audio)}
TASKS = {
    "binary": lambda a, b, rng: ["no", "yes"][a],
    "multiclass": lambda a, b, rng: ["none", "one", "both"][a + b],
    "multilabel": lambda a, b, rng: "|".join(["a"] * a + ["b"] * b) or "neither",
    "regression": lambda a, b, rng: round(100 + 20 * a + 10 * b + rng.normal(0, 3), 2),
}


def write_rows(folder, kind, task, rows=ROWS, seed=0):
    """Writes `folder/rows.csv`, with the label in `y` and any media files beside it."""
    rng, records = np.random.default_rng(seed), []
    folder.mkdir(parents=True)
    for number, (a, b) in enumerate(rng.integers(2, size=(rows, 2)).tolist()):
        record = INPUTS[kind](a, b, rng) | {"y": TASKS[task](a, b, rng)}
        if "file" in record:
            name = f"{number}.{'png' if kind == 'image' else 'wav'}"
            (folder / name).write_bytes(record["file"])
            record["file"] = name
        records.append(record)
    pl.DataFrame(records).write_csv(folder / "rows.csv")
    return folder / "rows.csv"
