"""`fullcycle improve`"""

import json
import sys
from typing import Annotated

from typer import Option

from fullcycle.cli.output import AsJson, print_json, print_table, say
from fullcycle.flows.improve import run_improve
from fullcycle.project.settings import write_settings
from fullcycle.reports.improve import ImproveReport, Trial
from fullcycle.stats.estimate import figure
from fullcycle.workspace import Workspace


def improve(
    apply: Annotated[bool, Option("--apply", help="Write the winners to params.yaml.")] = False,
    restart: Annotated[bool, Option("--restart", help="Forget the earlier trials.")] = False,
    as_json: AsJson = False,
) -> None:
    """Try the diagnosis's remedies as DVC experiments, and keep those that clearly gain."""
    workspace = Workspace.find()
    budget = workspace.params.improve.trials
    print(f"Running the project as it is, then up to {budget} trials.", file=sys.stderr)
    report = run_improve(workspace, restart, _announce)
    if apply and report.winners:
        write_settings(workspace.root / "params.yaml", report.winners)
    if as_json:
        print_json(report.model_dump() | {"winners": report.winners, "applied": apply})
    else:
        _describe(report, apply, budget)


def _announce(trial: Trial) -> None:
    print(*filter(None, [trial.experiment, *_row(trial)]), sep=" | ", file=sys.stderr)


def _row(trial: Trial) -> tuple[str, ...]:
    remedy = ", ".join(f"{key}={json.dumps(value)}" for key, value in trial.settings.items())
    if not trial.gain:
        return trial.finding, remedy, (trial.failure or "").partition("\n")[0], "failed"
    return trial.finding, remedy, trial.gain.in_percent(), "yes" if trial.kept else "no"


def _describe(report: ImproveReport, applied: bool, budget: int) -> None:
    if report.trials:
        say()
        print_table(
            ["Finding", "Remedy", "Share of the loss removed", "Kept"], map(_row, report.trials)
        )
    if report.winners:
        before, after = figure(report.start_score or 0), figure(report.best_score or 0)
        say(f"\nHeld-out {report.metric} went from {before} to {after}, in {report.best}.", "bold")
        say("Run `dvc repro` to test it." if applied else "Add --apply to write it to params.yaml.")
    else:
        say("\nNo change of settings gained beyond noise.", "bold")
    if len(report.trials) >= budget:
        say("The budget is spent. To go on, raise improve.trials.")
    if report.for_people:
        say("\nWhat only you can do", "bold")
        print_table(None, [("-", step) for step in report.for_people])
