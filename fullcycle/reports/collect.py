"""What was read, and what was inferred about it."""

from typing import ClassVar

from fullcycle.errors import listing
from fullcycle.params.data import Kind
from fullcycle.reports.base import Report
from fullcycle.storage import Record

_USERS_OWN_CHOICES = ("target", "time", "group", "sensitive", "ignored", "metadata")


class ColumnSummary(Record):
    name: str
    kind: Kind
    left_out: str | None
    missing: int


class CollectReport(Report):
    stage: ClassVar = "collect"

    rows: int
    """The labelled rows, those of the test source included."""
    unlabelled: int
    test_rows: int
    task: str
    target: list[str]
    classes: dict[str, int]
    positive: str | None
    columns: list[ColumnSummary]
    remarks: list[str]
    """What the reader assumed or skipped."""
    skipped_files: dict[str, str] = {}
    """The media files that could not be used, each with the reason."""
    last_source_row: int | None = None
    """Rows with a higher number are labelled traffic."""

    @property
    def headline(self) -> str:
        features = sum(column.left_out is None for column in self.columns)
        detail = f", {len(self.classes)} classes" if self.classes else ""
        if self.positive is not None:
            detail = f", positive class {self.positive!r}"
        return (
            f"{self.rows:,} rows and {features:,} feature{'s' * (features != 1)}, "
            f"to predict {listing(self.target, most=3)} ({self.task}{detail})."
        )

    @property
    def notes(self) -> list[str]:
        notes = list(self.remarks)
        if skipped := list(self.skipped_files.items()):
            shown = "; ".join(f"{name} ({reason})" for name, reason in skipped[:5])
            notes.append(f"Files skipped: {len(skipped):,}. {shown}{'; ...' * (len(skipped) > 5)}")
        if self.unlabelled:
            notes.append(f"Set aside for having no label: {self.unlabelled:,} of the rows read.")
        unused = [c for c in self.columns if c.left_out and c.left_out not in _USERS_OWN_CHOICES]
        if unused:
            shown = ", ".join(f"{column.name!r} ({column.left_out})" for column in unused[:6])
            rest = f" and {len(unused) - 6:,} more" if len(unused) > 6 else ""
            notes.append(f"Left out of the features: {shown}{rest}.")
        return notes
