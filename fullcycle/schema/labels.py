"""Reads labels, so that every spelling of a class gives the same one."""

import unicodedata
from collections.abc import Mapping, Sequence

import polars as pl

from fullcycle.errors import FullcycleError
from fullcycle.schema import cells
from fullcycle.schema.parse import as_text, map_distinct
from fullcycle.tasks import Multilabel

BAR = Multilabel.SEPARATOR


def label_key(text: str) -> str:
    """What two spellings of one class share, whatever their case, width or closing full stop."""
    key = cells.label(cells.tidy(unicodedata.normalize("NFKC", text))).casefold()
    return key.removesuffix(".") if len(key) > 1 and key not in cells.MISSING_MARKS else key


class LabelReader:
    """Applies the user's renaming and missing marks, and spells known classes as they are known."""

    def __init__(
        self,
        renamed: Mapping[str, str | None],
        missing: Sequence[str],
        classes: Sequence[str] = (),
        separator: str | None = None,
    ) -> None:
        self._renamed = {label_key(old): new for old, new in renamed.items()}
        self._missing = {label_key(mark) for mark in missing}
        self._separator = separator
        self._known = {label_key(name): name for name in classes}
        by_truth = {cells.BOOLEANS.get(key): name for key, name in self._known.items()}
        if len(classes) == 2 and set(by_truth) == {False, True} and not separator:
            self._known = {word: by_truth[truth] for word, truth in cells.BOOLEANS.items()}

    def read(self, given: pl.Series) -> pl.Series:
        read = self._several if self._separator else self._one
        return map_distinct(as_text(given), read, pl.String())

    def _one(self, given: str) -> str | None:
        key = label_key(given)
        if key in self._renamed:
            if (new := self._renamed[key]) is None:
                return None
            given, key = new, label_key(new)
        elif key not in self._known and cells.is_missing(key, self._missing):
            return None
        return self._known.get(key, cells.label(cells.tidy(given)))

    def _several(self, given: str) -> str | None:
        """An empty cell says that no label applies. A missing mark says that nobody knows."""
        text = cells.tidy(given)
        if is_list := text.startswith("[") and text.endswith("]"):
            text = text[1:-1].replace(",", BAR)
        parts = text.replace(self._separator or BAR, BAR).split(BAR)
        names = {self._one(part.strip(" '\"") if is_list else part) for part in parts}
        if text and names == {None}:
            return None
        return BAR.join(sorted(name for name in names if name))


def join_labels(flags: pl.DataFrame, missing: Sequence[str]) -> pl.Series:
    """One column of labels from a yes-or-no column for each; null if any of them is missing."""
    parts = []
    for given in flags:
        words = LabelReader({}, missing).read(given).str.to_lowercase()
        truths = words.replace_strict(cells.BOOLEANS, default=None, return_dtype=pl.Boolean)
        for row in (truths.is_null() & words.is_not_null()).arg_true().head(1):
            raise FullcycleError(
                f"Row {row + 1}, column {given.name!r}: {given[row]!r} is not a yes or a no. "
                "With several targets, each says whether one label applies. To predict "
                "several numbers or classes, make a project for each."
            )
        name = given.name.replace(BAR, "/")
        parts.append(truths.replace_strict({True: name + BAR, False: ""}, return_dtype=pl.String))
    return pl.select(pl.concat_str(parts).str.strip_suffix(BAR)).to_series()
