"""Where the rows come from, what they must look like, and how they are divided."""

import codecs
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from fullcycle.params.section import Names, Section, Share

Kind = Literal["number", "category", "date", "text", "image", "audio"]
DateOrder = Literal["day_first", "month_first"]
DecimalMark = Literal[".", ","]


def _spell_boolean(given: Any) -> Any:
    """YAML reads an unquoted true or false as a boolean."""
    return str(given).lower() if isinstance(given, bool) else given


Label = Annotated[str, BeforeValidator(_spell_boolean)]


class Data(Section):
    source: str
    """A file, folder or glob, a URL, a database URL, or `module:function`.
    In a URL, `$NAME` is read from the environment."""
    query: str | None = None
    """The SQL query or table to read, when the source is a database."""
    test_source: str | None = None
    """Rows that replace the test split."""
    target: Names = Field(default_factory=list)
    """The column to predict, or one column for each label."""
    task: Literal["binary", "multiclass", "multilabel", "regression"] | None = None
    """Inferred from the target unless set."""
    positive: Label | None = None
    """The class that precision, recall and F1 are about."""
    sensitive: Names = Field(default_factory=list)
    """Columns whose groups the audit compares."""
    train_on_sensitive: bool = False
    """Let the model see the sensitive columns."""
    time: str | None = None
    """The column that orders rows in time, or `row_order` if the source is in time order."""
    group: str | None = None
    """Rows that share a value in this column stay on one side of the split."""
    ignore: Names = Field(default_factory=list)
    """Columns that the model must not see."""
    types: dict[str, Kind] = Field(default_factory=dict)
    """Overrides the inferred type of a column. A column named here is never an identifier."""
    columns: Names = Field(default_factory=list)
    """Column names for a file that has no header."""
    labels: dict[Label, Label | None] = Field(default_factory=dict)
    """Renames labels. A label mapped to null marks its rows as unlabelled."""
    missing: Names = Field(default_factory=list)
    """Marks that mean a missing value, besides the usual ones such as `?` and `NA`."""
    date_order: DateOrder | None = None
    """How to read 03/04/2020 when no other date in the file shows the order."""
    decimal: DecimalMark | None = None
    """The decimal mark, for reading 1,234 when no other number in the file shows it."""
    encoding: str | None = None
    """The encoding of text files that are not Unicode, such as `cp1251`. Guessed unless set."""
    sheet: str | None = None
    """The sheet to read from a workbook. By default the largest that has the named columns."""

    @field_validator("encoding")
    @classmethod
    def _refuse_unknown_encodings(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"there is no encoding {name!r}. Name one such as cp1250.") from None

    @property
    def named_columns(self) -> dict[str, list[str]]:
        """The columns that each setting names."""
        return {
            "target": self.target,
            "sensitive": self.sensitive,
            "time": [self.time] if self.time else [],
            "group": [self.group] if self.group else [],
            "ignore": self.ignore,
            "types": list(self.types),
        }


class Validate(Section):
    max_bad_share: Share = 0.05
    """Bad rows are quarantined up to this share. Past it the run stops."""
    allow: Names = Field(default_factory=list)
    """Columns that may give the target away, because they really are known in time."""


class Split(Section):
    dev: Share = 0.2
    """The share of rows on which choices are made."""
    test: Share = 0.2
    """The share of rows kept for the final estimate, the audit and the gate."""
    seed: int = 0
    """Another seed gives another random split."""

    @model_validator(mode="after")
    def _leave_rows_for_each_side(self) -> Self:
        if min(self.dev, self.test) == 0 or self.dev + self.test >= 1:
            raise ValueError("dev and test must each be above 0, and together below 1.")
        return self
