"""The model card: what a version is for, where it came from, and how well it does for whom."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from fullcycle.release.evidence import CARD, REPORTS, VERDICT
from fullcycle.release.registry import Registry
from fullcycle.reports.cycle import read_reports
from fullcycle.reports.deploy import DeployReport, Verdict
from fullcycle.stats.estimate import figure
from fullcycle.storage import write_text
from fullcycle.workspace import Workspace

# What Markdown could take for markup. An underscore within a word is none.
_MARKUP = re.compile(r"[\\`*\[\]<|~]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])")


def write_version_card(workspace: Workspace, number: int) -> None:
    folder = Registry(workspace.registry).folder(number)
    write_text(folder / CARD, _render(workspace, folder / REPORTS, number))


def write_candidate_card(workspace: Workspace) -> None:
    """The card of the newest model, beside the reports that it is drawn from."""
    number = DeployReport.load(workspace).candidate
    write_text(workspace.reports / CARD, _render(workspace, workspace.reports, number))


def _render(workspace: Workspace, reports: Path, number: int | None) -> str:
    registry = Registry(workspace.registry)
    stored = registry.folder(number) / VERDICT if number else None
    registered = number and registry.folder(number).exists()
    templates = Environment(
        loader=PackageLoader("fullcycle.dashboard"),
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"figure": figure, "commas": "{:,}".format, "words": _words}
    return templates.get_template(CARD).render(
        name=workspace.home.name,
        number=number,
        scope=workspace.params.scope,
        lineage=registry.version(number).lineage if number and registered else None,
        verdict=Verdict.read(stored) if stored and stored.exists() else None,
        **read_reports(reports),
    )


def _as_text(value: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))


def _words(name: str) -> str:
    return name.replace("_", " ")
