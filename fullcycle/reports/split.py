"""How the rows were divided."""

from typing import ClassVar, Literal

from fullcycle.errors import listing
from fullcycle.reports.base import Report
from fullcycle.storage import Record

Method = Literal["random", "group", "time"]

_HOW = {"random": "at random", "group": "by group", "time": "in time order"}


class Profile(Record):
    says: str
    bars: list[int]
    """Rows in equal bands of values, or in the commonest categories."""


class SplitReport(Report):
    stage: ClassVar = "split"

    method: Method
    train: int
    dev: int
    test: int
    given_test: bool = False
    """Whether the test rows are those of `data.test_source`."""
    set_aside: int = 0
    """Rows that were not used because the given test rows repeat them."""
    overlap: int = 0
    """Dev and test rows that have a duplicate, or a row of their group, on an earlier side."""
    stable: bool = True
    """False if the shares had to be counted out, so that new rows can move old ones."""
    classes: dict[str, dict[str, int]] = {}
    """For each side, the rows of each class."""
    moved_to_train: list[str] = []
    """Classes that would otherwise have had no training row."""
    profiles: dict[str, Profile] = {}
    """By column, from the train rows."""

    @property
    def headline(self) -> str:
        test = "given test" if self.given_test else "test"
        return (
            f"{self.train:,} train, {self.dev:,} dev and {self.test:,} {test} rows, "
            f"split {_HOW[self.method]}."
        )

    @property
    def notes(self) -> list[str]:
        unlearnt, untested = self._absent_from("train"), self._absent_from("test")
        notes = {
            f"No training row has {listing(unlearnt)}, which appears only later.": unlearnt,
            f"Rows of {listing(self.moved_to_train)} were placed in training, "
            "which would have had none.": self.moved_to_train,
            f"No test row has {listing(untested)}, so the test says nothing of it.": untested,
            f"Rows set aside because the test source has them: {self.set_aside:,}.": self.set_aside,
            f"{self.overlap:,} dev and test rows share their values or their group with a row "
            "on an earlier side, so scores may flatter the model on new cases.": self.overlap,
            "There are too few rows or groups for a stable split: "
            "adding data may move some to another side.": not self.stable,
        }
        return [note for note, applies in notes.items() if applies]

    def _absent_from(self, side: str) -> list[str]:
        return [name for name, rows in self.classes.get(side, {}).items() if rows == 0]
