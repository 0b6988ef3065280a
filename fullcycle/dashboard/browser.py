"""The error browser: pages of held-out rows, and the tags and corrections that a person gives."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from fullcycle.analysis import review
from fullcycle.analysis.tags import TAGS, read_tags, record_tags, sample_errors
from fullcycle.dashboard.cases import Case, spelt
from fullcycle.data import corrections, sheets
from fullcycle.errors import FullcycleError
from fullcycle.schema.columns import ROW, Schema
from fullcycle.workspace import Workspace

PAGE_ROWS = 12
SAMPLE = "sample"


@dataclass(frozen=True)
class Mistake:
    case: Case
    key: str
    prediction: str
    wrong_label: float
    tags: str
    correction: str


@dataclass(frozen=True)
class Sheet:
    show: str
    mistakes: list[Mistake]
    page: int
    pages: int
    total: int
    classes: list[str]
    known_tags: list[str]


@dataclass
class Browser:
    workspace: Workspace

    def sheet(self, show: str, page: int) -> Sheet:
        """`show` is `worst`, `labels` or `slice-N`. Anything else is the fair sample."""
        show, listed = self._listed(show)
        if not (pages := -(-listed.height // PAGE_ROWS)):
            return Sheet(show, [], 1, 1, 0, [], [])
        page = min(page, pages)
        rows = review.with_values(listed.slice((page - 1) * PAGE_ROWS, PAGE_ROWS), self.workspace)
        keys, path = sheets.row_keys(rows, self._schema), self.workspace.error_tags
        tags: dict[int, set[str]] = {}
        for key, given in read_tags(path, self._schema) if path.exists() else []:
            tags.setdefault(key, set()).update(given)
        corrected = _filled(self.workspace.corrections, corrections.CORRECT)
        mistakes = [
            Mistake(
                case=Case.of(row, self._schema),
                key=name,
                prediction=spelt(row[review.PREDICTION]),
                wrong_label=row[review.WRONG_LABEL],
                tags=", ".join(sorted(tags.get(key, ()))),
                correction=corrected.get((name, str(row[ROW] + 1)), ""),
            )
            for row, key, name in zip(
                rows.to_dicts(), keys.tolist(), sheets.spelt(keys), strict=True
            )
        ]
        classes, known = getattr(self._schema.task, "classes", []), set().union(*tags.values())
        return Sheet(show, mistakes, page, pages, listed.height, classes, sorted(known))

    def tag(self, number: int, key: str, tags: str, show: str) -> int:
        """Returns how many errors of the random sample this shows to have been read.

        They are all those up to the end of the page, since a share needs the untagged ones too.
        """
        line, (_, sample) = self._line(number, key, **{TAGS: tags or None}), self._listed(SAMPLE)
        place = sample[ROW].index_of(number - 1) if show == SAMPLE else None
        read = sample.head(0 if place is None else (place // PAGE_ROWS + 1) * PAGE_ROWS)
        drawn = review.sheet(read, self.workspace, **{TAGS: None}) if read.height else line.clear()
        record_tags(self.workspace.error_tags, line, drawn)
        return read.height

    def correct(self, number: int, key: str, label: str) -> None:
        if not label:
            raise FullcycleError("Give a label. The row's own takes a correction back.")
        line = self._line(number, key, **{corrections.CORRECT: label})
        corrections.record(self.workspace.corrections, line, self._schema)

    @cached_property
    def _schema(self) -> Schema:
        return Schema.read(self.workspace.schema)

    def _listed(self, show: str) -> tuple[str, pl.DataFrame]:
        judged = review.read_judged(self.workspace)
        wrong, (kind, _, place) = judged.filter(pl.col(review.ERROR) > 0), show.partition("-")
        if show == "worst":
            return show, wrong
        if show == "labels":
            return show, wrong.sort(review.WRONG_LABEL, descending=True, maintain_order=True)
        if kind == "slice" and place.isdecimal() and len(place) < 4:
            return show, wrong.filter(pl.col(review.SLICES).list.contains(int(place)))
        return SAMPLE, sample_errors(judged, judged.height)

    def _line(self, number: int, key: str, **own: str | None) -> pl.DataFrame:
        """The key shows whether the number still means the row that the page showed."""
        judged = review.read_judged(self.workspace).filter(pl.col(ROW) == number - 1)
        line = review.sheet(judged, self.workspace, **own) if judged.height else None
        if line is None or line[sheets.KEY].item() != key:
            raise FullcycleError("The rows have changed since this page was made. Reload it.")
        return line


def _filled(path: Path, column: str) -> dict[tuple[str, str], str]:
    """By each line's key and row number."""
    if not path.exists():
        return {}
    sheet = sheets.read_sheet(path, column).drop_nulls(column).to_dicts()
    return {(line[sheets.KEY], line.get(sheets.NUMBER, "")): line[column] for line in sheet}
