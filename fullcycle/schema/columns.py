"""What was decided about each column. It is stored in the bundle and never inferred again."""

from fullcycle.params.data import Kind
from fullcycle.storage import Document, Record
from fullcycle.tasks import AnyTask

# Columns that the stages add to the user's own.
ROW = "__row"
"""The row's position in the source, from 0."""
KEY = "__key"
"""A stable hash of the row's identity: it says which rows a model has seen."""
UNIT = "__unit"
"""A stable hash shared by rows that must stay together: duplicates, or one group."""


class Column(Record):
    name: str
    kind: Kind
    left_out: str | None = None
    """Why the model does not see it. None for a feature."""


class Schema(Document):
    columns: list[Column]
    task: AnyTask
    sensitive: list[str] = []
    time: str | None = None
    """The column that orders the rows, if the split is by time."""
    group: str | None = None

    @property
    def features(self) -> list[Column]:
        return [column for column in self.columns if column.left_out is None]
