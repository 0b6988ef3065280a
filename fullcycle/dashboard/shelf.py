"""The registry's versions, with what is kept beside each."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from fullcycle.dashboard.view import View
from fullcycle.release.catalogue import Entry, Step, catalogue, timeline
from fullcycle.release.evidence import CARD, REPORTS, VERDICT
from fullcycle.release.registry import Version
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.deploy import Verdict
from fullcycle.reports.evaluate import EvaluateReport
from fullcycle.reports.split import SplitReport
from fullcycle.reports.train import TrainReport
from fullcycle.storage import Document

MOST_STEPS = 30


@dataclass(frozen=True)
class Release:
    number: int
    settings: dict[str, Any]
    """By their dotted names."""
    gate: Verdict | None
    split: SplitReport | None
    train: TrainReport | None
    evaluate: EvaluateReport | None
    audit: AuditReport | None


@dataclass
class Shelf:
    view: View

    @cached_property
    def entries(self) -> list[Entry]:
        """The newest first."""
        return self.view.attempt(lambda: catalogue(self.view.registry)[::-1], [])

    @property
    def timeline(self) -> list[Step]:
        return timeline(self.view.history)[::-1][:MOST_STEPS]

    @cached_property
    def chosen(self) -> Release | None:
        return self._first_kept(self.view.number("version"), *(e.version for e in self.entries))

    @cached_property
    def rival(self) -> Release | None:
        history, own = self.view.history, self.chosen.number if self.chosen else None
        wanted = [self.view.number("against"), history.live, history.fallback]
        wanted += [entry.version for entry in self.entries]
        return self._first_kept(*(number for number in wanted if number != own))

    def release(self, number: int | None) -> Release | None:
        if number is None or not (version := self._read(Version, number, "version.json")):
            return None
        return Release(
            number,
            _dotted(version.lineage.settings) if version.lineage else {},
            self._read(Verdict, number, VERDICT),
            self._read(SplitReport, number, f"{REPORTS}/split.json"),
            self._read(TrainReport, number, f"{REPORTS}/train.json"),
            self._read(EvaluateReport, number, f"{REPORTS}/evaluate.json"),
            self._read(AuditReport, number, f"{REPORTS}/audit.json"),
        )

    def card(self, number: int) -> Markup | None:
        path = self.view.registry.folder(number) / CARD
        return _as_html(path.read_text(encoding="utf-8")) if path.exists() else None

    def _first_kept(self, *numbers: int | None) -> Release | None:
        return next(filter(None, map(self.release, numbers)), None)

    def _read[D: Document](self, kind: type[D], number: int, name: str) -> D | None:
        path = self.view.registry.folder(number) / name
        return self.view.attempt(lambda: kind.read(path), None) if path.exists() else None


def _dotted(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            flat |= _dotted(value, f"{prefix}{name}.")
        else:
            # A webhook's address, or a signed one, is a secret, and the report gets sent around.
            flat[prefix + name] = "(an address)" if "://" in str(value) else value
    return flat


@lru_cache(maxsize=8)
def _as_html(card: str) -> Markup:
    """With no tags, links or images of the card's own, and its headings below the page's."""
    parser = MarkdownIt("zero").enable(["heading", "list", "table", "escape", "backticks"])
    tokens = parser.parse(card)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
