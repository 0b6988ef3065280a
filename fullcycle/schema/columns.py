"""What was decided about each column. It is stored in the bundle and never inferred again."""

import unicodedata

from fullcycle.params.data import DateOrder, DecimalMark, Kind
from fullcycle.storage import Document, Record
from fullcycle.tasks import AnyTask

# Columns that the stages add to the user's own.
ROW = "__row"
"""The row's position in the source, from 0."""
KEY = "__key"
"""A stable hash of the row's identity: it says which rows a model has seen."""
UNIT = "__unit"
"""A stable hash shared by rows that must stay together: duplicates, or one group."""
GIVEN_TEST = "__test"
"""Whether the row came from `data.test_source`. The split removes this column."""
PROBLEM = "__problem"
"""Why the row cannot be used, if it cannot. Only the snapshot and the quarantine have it."""
DROPPED = "__dropped"
"""Marks the rows of a recipe that takes them away instead of adding them."""
ADDED = (ROW, KEY, UNIT, GIVEN_TEST, PROBLEM)

PATH = "path"
"""Names the file that a row of images or sound came from."""

# Reasons for leaving a column out that later stages act on.
IDENTIFIER = "identifier"
IGNORED = "ignored"
EMPTY = "empty"


class Column(Record):
    name: str
    kind: Kind
    left_out: str | None = None
    """Why the model does not see it. None for a feature."""

    # How the training data spelt its values. It settles what one value alone cannot.
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    unit: str | None = None
    """What was typed after each number."""
    digits: int | None = None
    """The width of codes that have leading zeros."""
    no_yes: tuple[str, str] | None = None
    """The two values of a category that is a boolean."""


class Schema(Document):
    columns: list[Column]
    task: AnyTask
    sensitive: list[str] = []
    time: str | None = None
    """The column that orders the rows, if the split is by time. It may be ROW."""
    group: str | None = None
    missing: list[str] = []
    """The user's own marks for a missing value."""
    labels: dict[str, str | None] = {}
    """The user's renaming of labels."""
    label_columns: list[str] = []
    """The yes-or-no columns from which the target was joined, if it was."""
    label_separator: str | None = None
    """What stands between a row's labels in the source, if it can have several."""
    identity: list[str] = []
    """The columns from which KEY is made."""
    contents: list[str] = []
    """The columns in which two rows must agree to be duplicates."""

    @property
    def features(self) -> list[Column]:
        return [column for column in self.columns if column.left_out is None]

    @property
    def source_names(self) -> list[str]:
        """The columns that the source has, in its order."""
        joined = self.task.targets if self.label_columns else []
        return [column.name for column in self.columns if column.name not in joined]


def clean_name(name: str) -> str:
    """A column's name without padding, and in brackets if Polars would take it for a pattern."""
    name = " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())
    return f"({name})" if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def name_key(name: str) -> str:
    """What two spellings of one column's name share."""
    return clean_name(name).casefold()
