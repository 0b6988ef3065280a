"""Hashes of rows that are the same on every machine and with every version of every library."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
import polars as pl

from fullcycle import spool


def mix(bits: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser: each bit of the result depends on every bit of the input."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def hash_text(text: str) -> np.uint64:
    return _digests([text.encode()])[0]


def hash_rows(columns: Iterable[pl.Series], height: int) -> np.ndarray:
    """A sum over the cells, so that neither the columns' order nor an empty column matters."""
    total = np.zeros(height, dtype=np.uint64)
    for values in columns:
        total += hash_cells(values)
    return total


def hash_cells(values: pl.Series) -> np.ndarray:
    """Zero for a missing cell."""
    hashes = mix(_bits(values) + hash_text(values.name.casefold()))
    return (
        np.where(values.is_null().to_numpy(), np.uint64(0), hashes)
        if values.null_count()
        else hashes
    )


def _bits(values: pl.Series) -> np.ndarray:
    if values.dtype == pl.Binary:
        return _digests(spool.contents(values))
    if values.dtype == pl.String:
        return _text_bits(values.fill_null(""))
    if values.dtype.is_temporal():
        return values.to_physical().fill_null(0).cast(pl.Int64).to_numpy().view(np.uint64)
    return _number_bits(values)


def _number_bits(values: pl.Series) -> np.ndarray:
    """The leading 40 bits of the fraction: saving as text often changes the last few."""
    numbers = values.cast(pl.Float64).fill_null(0).to_numpy() + 0.0  # -0.0 becomes 0.0
    bits = numbers.view(np.uint64)
    rounded = (bits + np.uint64(1 << 11)) >> np.uint64(12) << np.uint64(12)
    return np.where(numbers == np.rint(numbers), bits, rounded)


def _text_bits(texts: pl.Series) -> np.ndarray:
    """A code hashes as the number that it spells, so that changing its kind moves no row."""
    distinct = texts.unique()
    numbers = distinct.cast(pl.Float64, strict=False)
    is_word = (numbers.is_null() | ~(numbers.abs() < 1e15)).fill_null(True)
    bits = _number_bits(numbers).copy()
    words = distinct.filter(is_word).to_list()
    bits[is_word.to_numpy()] = _digests(word.casefold().encode() for word in words)
    return texts.replace_strict(distinct, pl.Series(bits), return_dtype=pl.UInt64).to_numpy()


def _digests(values: Iterable[bytes]) -> np.ndarray:
    joined = b"".join(blake2b(value, digest_size=8).digest() for value in values)
    return np.frombuffer(joined, dtype="<u8")
