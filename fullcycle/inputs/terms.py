"""TF-IDF of words and character runs. Runs need no word breaks, so any script works."""

import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self
from zlib import crc32

import numpy as np
import polars as pl

from fullcycle.inputs.runtime import Ragged

LONGEST_TEXT = 10_000
MOST_TERMS = 120_000
LONGEST_RUN = 5
CHUNK_CHARACTERS = 400_000
# A term is hashed into one of these slots. The lower half is for words.
_BITS = 22
_WORD = re.compile(r"\w+|[^\w\s]")
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Terms:
    slots: np.ndarray
    rarity: np.ndarray

    @classmethod
    def fit(cls, texts: pl.DataFrame) -> Self:
        holders = np.zeros(1 << _BITS, dtype=np.int64)
        for _, (_, slots, _) in _chunks(texts):
            np.add.at(holders, slots, 1)
        repeated = np.flatnonzero(holders > 1)
        kept = np.sort(repeated[np.argsort(-holders[repeated], kind="stable")[:MOST_TERMS]])
        kept = kept if len(kept) else np.zeros(1, dtype=np.int64)
        rarity = 1 + np.log((1 + texts.height) / (1 + holders[kept]))
        return cls(kept.astype(np.int32), rarity.astype(np.float32))

    def __call__(self, texts: pl.DataFrame) -> Ragged:
        data, indices, lengths = [], [], [np.zeros(1, dtype=np.int64)]
        for height, (rows, slots, counts) in _chunks(texts):
            known = (term := self._term_of_slot[slots]) >= 0
            rows, term = rows[known], term[known]
            weights = (1 + np.log(counts[known])) * self.rarity[term]
            # Words and runs each get unit length, or the far more numerous runs would drown words.
            part = rows * 2 + (slots[known] >> _BITS - 1)
            data.append((weights / np.sqrt(np.bincount(part, weights**2))[part]).astype(np.float32))
            indices.append(term)
            lengths.append(np.bincount(rows, minlength=height))
        ends = np.cumsum(np.concatenate(lengths))
        return Ragged(np.concatenate(data), np.concatenate(indices), ends, len(self.slots))

    @property
    def words(self) -> int:
        """How many terms are words or pairs of words. They come first."""
        return int(np.searchsorted(self.slots, 1 << _BITS - 1))

    def to_bytes(self) -> bytes:
        np.savez(stream := io.BytesIO(), slots=self.slots, rarity=self.rarity)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(**np.load(io.BytesIO(content)))

    @cached_property
    def _term_of_slot(self) -> np.ndarray:
        table = np.full(1 << _BITS, -1, dtype=np.int32)
        table[self.slots] = np.arange(len(self.slots))
        return table


def _chunks(texts: pl.DataFrame) -> Iterator[tuple[int, tuple[np.ndarray, ...]]]:
    """For a few rows at a time: their number, and the row, slot and count of each term in them."""
    usual = sum(
        min(column.str.len_chars().to_numpy().mean(), LONGEST_TEXT)
        for column in texts.fill_null("")
    )
    for part in texts.iter_slices(1 + int(CHUNK_CHARACTERS / (usual + 1))):
        found = [pair for at, column in enumerate(part) for pair in _hashed(column, salt=at)]
        pairs, counts = np.unique(np.concatenate(found), return_counts=True)
        yield part.height, (pairs >> _BITS, pairs & (1 << _BITS) - 1, counts)


def _hashed(column: pl.Series, salt: int) -> Iterator[np.ndarray]:
    texts = [
        unicodedata.normalize("NFKC", (text or "")[:LONGEST_TEXT]).casefold() for text in column
    ]
    words = [[crc32(word.encode()) for word in _WORD.findall(text)] for text in texts]
    codes = np.fromiter(chain.from_iterable(words), np.uint64)
    yield from _runs(codes, [len(each) for each in words], 2, salt, half=0)
    spaced = [f" {' '.join(text.split())} " for text in texts]
    letters = np.frombuffer("".join(spaced).encode("utf-32-le"), "<u4").astype(np.uint64)
    yield from _runs(letters, [len(each) for each in spaced], LONGEST_RUN, salt, half=1)


def _runs(
    codes: np.ndarray, lengths: list[int], longest: int, salt: int, half: int
) -> Iterator[np.ndarray]:
    """Row and slot, packed in one number, of every run of codes within one row."""
    rows = np.repeat(np.arange(len(lengths)), lengths)
    state = np.full(len(codes) + 1, salt << 32, dtype=np.uint64)
    for extra in range(longest):
        state = (state[:-1] ^ codes[extra:]) * _MIX
        state ^= state >> np.uint64(29)
        whole = rows[: len(state)] == rows[extra:]
        slots = (state[whole] >> np.uint64(65 - _BITS)).astype(np.int64) | half << _BITS - 1
        yield rows[extra:][whole] << _BITS | slots
