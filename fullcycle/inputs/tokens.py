"""Text as a pretrained transformer reads it."""

from functools import cached_property

import numpy as np
import polars as pl
from tokenizers import CompiledTokenizer, Padding, Tokenizer, Truncation

from fullcycle.inputs.base import Encoding, Views
from fullcycle.inputs.terms import LONGEST_TEXT

TOKENIZER = "tokenizer.json"
MOST_TOKENS = 256


class Tokens(Encoding):
    name: str = "tokens"
    columns: list[str]

    def encode(self, rows: pl.DataFrame) -> Views:
        texts = [
            "\n".join(filter(None, row))[:LONGEST_TEXT] for row in rows[self.columns].iter_rows()
        ]
        encoded = self._tokenizer.encode_batch(texts)
        ids = np.array([each.ids for each in encoded], dtype=np.int64)
        return Views(
            input_ids=lambda: ids,
            attention_mask=lambda: np.array([e.attention_mask for e in encoded], dtype=np.int64),
            token_type_ids=lambda: np.zeros_like(ids),
        )

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        tokenizer = Tokenizer.from_str(self.assets[TOKENIZER].decode())
        # The file may ask for a fixed length, which wastes most of the work on short texts.
        tokenizer.padding = Padding(pad_id=tokenizer.padding.pad_id if tokenizer.padding else 0)
        tokenizer.truncation = Truncation(max_length=MOST_TOKENS)
        return tokenizer.compile()
