"""Which part of a digit reader is worth working on? Run: python examples/ceiling/read_digits.py

The reader finds the line on a page, cuts it into characters, and recognises each. The pages are
rendered here, so what every part should have given is known.
"""

from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from sklearn.linear_model import LogisticRegression

import fullcycle

HEIGHT, WIDTH, LINE_HEIGHT, INK = 80, 140, 24, 0.4
FONT = ImageFont.load_default(20)


def render(rng):
    """A page, its line, the line's characters, and the digits that they show."""
    digits = "".join(rng.choice(list("0123456789"), 5))
    picture = Image.new("L", (WIDTH, HEIGHT))
    pen, top, left, spans = ImageDraw.Draw(picture), int(rng.integers(24, 54)), 10, []
    for digit in digits:
        pen.text((left, top + rng.integers(-1, 2)), digit, 255, FONT)
        spans.append(slice(left, left + 12))
        left += 10 if rng.random() < 0.02 else 14  # now and then two digits touch
    if rng.random() < 0.2:
        pen.ellipse((60, 4, 60 + rng.integers(15, 45), 16), 255)  # a blot
    page = np.asarray(picture) / 255 + rng.normal(0, 0.08, (HEIGHT, WIDTH))
    line = page[top : top + LINE_HEIGHT]
    return page, line, [line[:, span] for span in spans], digits


def find(page):
    """The band of the page that has the most ink, centred on it."""
    ink = (page > INK).sum(axis=1)
    top = np.convolve(ink, np.hanning(LINE_HEIGHT) ** 0.25, "valid").argmax()
    return page[top : top + LINE_HEIGHT]


def cut(line):
    """The runs of columns that have ink."""
    edges = np.flatnonzero(np.diff((line > INK).any(axis=0), prepend=False, append=False))
    return [line[:, start:stop] for start, stop in edges.reshape(-1, 2)]


def features(character):
    inked = np.argwhere(character > INK)
    (top, left), (bottom, right) = inked.min(axis=0), inked.max(axis=0) + 1
    trimmed = Image.fromarray(character[top:bottom, left:right].astype(np.float32))
    return np.asarray(trimmed.resize((3, 4))).ravel()


def recognise(model, characters):
    return "".join(model.predict([features(each) for each in characters]))


def analyse(pages=500):
    rng = np.random.default_rng(0)
    _, _, characters, digits = zip(*(render(rng) for _ in range(30)), strict=True)
    examples = [features(each) for line in characters for each in line]
    model = LogisticRegression(alpha=0.3).fit(examples, list("".join(digits)))

    images, lines, characters, digits = zip(*(render(rng) for _ in range(pages)), strict=True)
    return fullcycle.ceiling_analysis(
        components={"find": find, "cut": cut, "recognise": partial(recognise, model)},
        inputs=images,
        truths={"find": lines, "cut": characters, "recognise": digits},
    )


if __name__ == "__main__":
    print(analyse())
