"""How the groups of one sensitive attribute fare."""

from fullcycle.errors import listing
from fullcycle.reports.base import Outcome
from fullcycle.stats.estimate import Estimate, figure
from fullcycle.storage import Record


class Rate(Estimate):
    """The intervals of one rate hold for all of an attribute's groups at once."""

    name: str
    output: str
    """The class or label that it is about."""
    rows: int
    """How many of the group's rows it rests on."""


class Group(Record):
    name: str
    rows: int
    rates: list[Rate]
    """One that rests on no rows is left out. A mean of a single row is too."""

    def rate(self, name: str, output: str | None = None) -> Rate | None:
        return next((r for r in self.rates if r.name == name and output in (None, r.output)), None)


class Gap(Record):
    """How far apart the groups are in one rate of the criterion."""

    rate: str
    output: str
    verdict: Outcome
    size: Estimate | None = None
    """None if fewer than two groups have the rate. For the four-fifths rule, 1 minus the ratio."""
    extremes: dict[str, float] = {}
    """The highest group and the lowest, with their rates."""
    concerned: list[str] = []
    """The groups that stand in the way of a pass."""
    rows_needed: int | None = None
    """About how many rows in all would settle an inconclusive gap."""

    def describe(self, name_output: bool) -> str:
        rate = self.rate.replace("_", " ") + (f" of {self.output!r}" if name_output else "")
        if self.size is None:
            return f"too few groups have a {rate} to compare"
        ends = " against ".join(f"{figure(v)} for {name!r}" for name, v in self.extremes.items())
        return f"the {rate} is {ends}, a gap of {self.size}"


class Attribute(Record):
    name: str
    columns: list[str]
    """More than one for an intersection."""
    advisory: bool
    """Whether it is left out of the audit's verdict."""
    verdict: Outcome
    gaps: list[Gap]
    """The one that decides the verdict comes first."""
    groups: list[Group]
    unlisted_groups: int
    """How many more were audited. The largest are listed, and those that a gap names."""
    too_small: list[str]
    """The listed groups that have too few rows to judge some rate of the criterion."""
    rows_needed: int | None
    by_value: bool = False
    """Whether these are a number's values, because they fail where its quartiles do not."""

    def group(self, name: str) -> Group:
        return {group.name: group for group in self.groups}[name]

    @property
    def summary(self) -> str:
        gap = self.gaps[0]
        said = f"By {self.name}, {gap.describe(len({each.output for each in self.gaps}) > 1)}."
        if self.by_value:
            return f"{said} Its quartiles hide this. If it is a quantity and no code, set bands."
        if self.rows_needed:
            about = f" It concerns {listing(gap.concerned, 4)}." if gap.concerned[2:] else ""
            return f"{said}{about} About {self.rows_needed:,} rows would settle it."
        return said
