"""Whether the model treats the sensitive groups alike, and what to do if it does not."""

import json
from typing import Any, ClassVar

from fullcycle.errors import listing
from fullcycle.params.fairness import Method
from fullcycle.reports.base import Outcome, Report
from fullcycle.reports.fairness import Attribute
from fullcycle.stats.estimate import figure
from fullcycle.storage import Record


class Presence(Record):
    group: str
    rows: int
    share: float
    label_rates: dict[str, float]
    """The mean label of each output: a class's share, or the mean of a number."""


class Proxy(Record):
    feature: str
    strength: float
    """Cramér's V, from 0 (unrelated) to 1 (one tells the other)."""


class DataAudit(Record):
    """One attribute in the rows that the model learnt from."""

    attribute: str
    is_input: bool
    groups: list[Presence]
    proxies: list[Proxy]


class TradeOff(Record):
    """What was measured on held-out rows, none of them a test row."""

    aim: float | None
    """The value of `train.fairness.gap`. None for the model without mitigation."""
    gap: float
    score: float | None

    def change_from(self, before: TradeOff, metric: str) -> str:
        gap = f"the gap from {figure(before.gap)} to {figure(self.gap)}"
        if before.score is None or self.score is None:
            return gap
        return f"{gap} and {metric} from {figure(before.score)} to {figure(self.score)}"


class Remedy(Record):
    method: Method
    metric: str
    curve: list[TradeOff]
    """From no mitigation to the strictest."""
    best: TradeOff | None
    """The cheapest point that is well inside the tolerance and beats the trivial baseline."""
    setting: dict[str, Any] | None
    """The value of `train.fairness` that gives it."""

    @property
    def advice(self) -> str:
        kind = {
            "constrained": "Constrained training, which needs no sensitive column to predict,",
            "thresholds": "Per-group thresholds, which need the group in every request,",
        }[self.method]
        after = self.best or self.curve[-1]
        moves = after.change_from(self.curve[0], self.metric)
        if self.best is None:
            return f"{kind} would not do: the strictest takes {moves}."
        return f"{kind} would take {moves}: set train.fairness to {json.dumps(self.setting)}"


class AuditReport(Report):
    stage: ClassVar = "audit"

    verdict: Outcome
    criterion: str
    tolerance: float
    rows: int
    rows_left_out: int = 0
    """For lack of a label or a prediction."""
    rows_without_groups: int = 0
    """Labelled traffic that was left out, since its requests lack a sensitive column."""
    attributes: list[Attribute] = []
    """Each sensitive column, then their intersections."""
    data: list[DataAudit] = []
    remedies: list[Remedy] = []
    likely_sensitive: list[str] = []
    """Columns that are not declared as sensitive, and whose names suggest that they are."""

    def attribute(self, name: str) -> Attribute:
        return {attribute.name: attribute for attribute in self.attributes}[name]

    @property
    def deciding(self) -> list[Attribute]:
        """The attributes that give the audit its verdict."""
        return [a for a in self.attributes if not a.advisory and a.verdict == self.verdict]

    @property
    def headline(self) -> str:
        if self.verdict == "not_applicable":
            return "Fairness was not checked: data.sensitive names no column."
        said = {"pass": "passes", "fail": "fails", "inconclusive": "is inconclusive"}[self.verdict]
        names = ", ".join(attribute.name for attribute in self.deciding)
        rule = f"{self.criterion.replace('_', ' ')} within {self.tolerance:g}"
        return f"The fairness audit {said} by {names} ({rule}, on {self.rows:,} rows)."

    @property
    def notes(self) -> list[str]:
        notes = [each.summary for each in self.deciding if self.verdict != "pass"]
        notes += [remedy.advice for remedy in self.remedies]
        notes += [
            f"Advisory: {each.summary}"
            for each in self.attributes
            if each.advisory and each.verdict == "fail"
        ]
        notes += [
            f"Too few rows to judge by {each.name}: {listing(each.too_small, 4)}."
            for each in self.attributes
            if each.too_small and not each.advisory
        ]
        notes += [
            f"The model can tell {each.attribute} from {listing(p.feature for p in each.proxies)}."
            for each in self.data
            if each.proxies
        ]
        if self.rows_left_out:
            notes.append(
                f"Rows left out for lack of a label or prediction: {self.rows_left_out:,}."
            )
        if unsent := self.rows_without_groups:
            notes.append(f"Traffic left out, since requests lack a sensitive column: {unsent:,}.")
        if self.likely_sensitive:
            names = listing(self.likely_sensitive)
            notes.append(f"To audit what looks sensitive, add to data.sensitive: {names}.")
        return notes
