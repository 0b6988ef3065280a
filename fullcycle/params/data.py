"""Where the rows come from, what they must look like, and how they are divided."""

from typing import Literal

from pydantic import Field

from fullcycle.params.section import Names, Section, Share

Kind = Literal["number", "category", "date", "text", "image", "audio"]


class Data(Section):
    source: str
    """A file, folder or glob, a URL, or `module:function`."""
    test_source: str | None = None
    """Rows that replace the test split."""
    target: Names = Field(default_factory=list)
    """The column to predict, or one column for each label."""
    task: Literal["binary", "multiclass", "multilabel", "regression"] | None = None
    """Inferred from the target unless set."""
    positive: str | None = None
    """The class that precision, recall and F1 are about."""
    sensitive: Names = Field(default_factory=list)
    """Columns whose groups the audit compares."""
    train_on_sensitive: bool = False
    """Let the model see the sensitive columns."""
    time: str | None = None
    """The column that orders rows in time."""
    group: str | None = None
    """Rows that share a value in this column stay on one side of the split."""
    ignore: Names = Field(default_factory=list)
    """Columns that the model must not see."""
    types: dict[str, Kind] = Field(default_factory=dict)
    """Overrides the inferred type of a column."""


class Validate(Section):
    max_bad_share: Share = 0.05
    """Bad rows are quarantined up to this share. Past it the run stops."""


class Split(Section):
    dev: Share = 0.2
    """The share of rows on which choices are made."""
    test: Share = 0.2
    """The share of rows kept for the final estimate, the audit and the gate."""
    seed: int = 0
    """Another seed gives another random split."""
