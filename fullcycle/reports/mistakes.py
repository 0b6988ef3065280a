"""What single rows tell. Rows are named by their position in the source, from 0."""

from fullcycle.stats.estimate import Estimate
from fullcycle.storage import Record


class Confused(Record):
    actual: str | None
    """None for a label that was given to rows that do not have it."""
    predicted: str | None
    """None for a label that was missed."""
    rows: int
    share: float
    """Of all errors."""
    gain: float
    """What the metric would gain without these errors."""


class LabelReview(Record):
    checked: int
    """Only rows that were held out can be checked."""
    suspects: int
    """How many labels are more likely wrong than right."""
    rows: list[int]
    """The likeliest of them."""
    gain: float
    """What the metric would gain if the model were right about them all."""


class Tag(Record):
    name: str
    count: int
    share: Estimate
    """Of all errors. Tags overlap, so the shares may add up to more than 1."""
    gain: Estimate
    """What the metric would gain without such errors."""


class Tally(Record):
    sampled: int
    """The rows of the sheet that the model still gets wrong."""
    untagged: int
    stale: int
    """The rows of the sheet that are now right, or no longer held out."""
    tags: list[Tag]
