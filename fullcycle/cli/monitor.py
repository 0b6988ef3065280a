"""`fullcycle monitor`"""

from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from fullcycle.cli.output import AsJson, print_json, print_table, say
from fullcycle.monitoring.check import check
from fullcycle.monitoring.history import History
from fullcycle.monitoring.labelling import write_rows_to_label
from fullcycle.reports.monitor import ASSUMPTION, Alert, MonitorReport, Window
from fullcycle.stats.estimate import figure
from fullcycle.workspace import Workspace

Numbers = Annotated[list[int] | None, typer.Option(help="Mark this alert as seen.")]
ToLabel = Annotated[Path | None, typer.Option(help="Write the most useful rows to label, as CSV.")]


def monitor(acknowledge: Numbers = None, to_label: ToLabel = None, as_json: AsJson = False) -> None:
    """Check the logged traffic now. It never retrains."""
    workspace = Workspace.find()
    with History.of(workspace) as history:
        for number in acknowledge or []:
            history.acknowledge(number)
    report = check(workspace)
    report.save(workspace)
    written = write_rows_to_label(workspace, to_label) if to_label else 0
    if as_json:
        print_json(report)
        return
    print_report(report)
    if to_label:
        say(f"\nWrote {written:,} rows to {to_label}. Fill in the labels, then run:")
        say(f"  fullcycle feedback {to_label}")


def print_report(report: MonitorReport) -> None:
    say(report.headline, "bold yellow" if report.alerts else "bold green")
    if report.window:
        say()
        print_table(
            None, [(Text(name, "bold"), said) for name, said in _facts(report, report.window)]
        )
    if report.alerts:
        say("\nAlerts", "bold")
        print_table(None, [_row(alert) for alert in report.alerts])
    for line in filter(None, [report.plan.reason, *report.remarks]):
        say(f"\n{line}")


def _facts(report: MonitorReport, window: Window) -> list[tuple[str, str]]:
    facts = [
        (
            "Window",
            f"{window.rows:,} predictions of v{window.version}, to {window.end:%Y-%m-%d %H:%M} UTC",
        )
    ]
    if window.reference is not None:
        facts.append(("Held out", f"{window.metric} {figure(window.reference)}"))
    if window.estimated:
        facts.append(("Estimated", f"{window.metric} {window.estimated}. {ASSUMPTION}"))
    if labelled := report.labelled:
        score = f"{window.metric} {labelled.score}" if labelled.score else f"loss {labelled.loss}"
        share = f"{min(report.labels / report.rows, 1):.0%} of predictions have one"
        facts.append(("Measured", f"{score} on the newest {labelled.labels:,} labels; {share}."))
        facts.append(("Fairness", labelled.fairness_summary))
    return facts


def _row(alert: Alert) -> tuple[str, Text, Text]:
    kind = alert.kind.replace("_", " ") + (" (seen)" if alert.acknowledged else "")
    return (
        str(alert.id),
        Text(kind, "yellow"),
        Text.assemble(alert.change, "\n", (alert.advice, "dim")),
    )
