"""Handwritten digits (Alpaydin and Kaynak, UCI). A column of file contents is read as images."""

import io

from PIL import Image
from sklearn.datasets import load_digits


def png(pixels):
    Image.fromarray((pixels * 15).astype("uint8")).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def load():
    digits = load_digits()
    return {"image": [png(pixels) for pixels in digits.images], "digit": digits.target}
