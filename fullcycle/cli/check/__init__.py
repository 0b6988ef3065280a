"""`fullcycle check`"""

from pkgutil import resolve_name

import typer

CHECKS = {
    "drift": "fullcycle.cli.check.drift:drift",
    "slices": "fullcycle.cli.check.slices:slices",
    "fairness": "fullcycle.cli.check.fairness:fairness",
}

check = typer.Typer(
    help="Run an analysis on anyone's files, with no project.", no_args_is_help=True
)
for name, command in CHECKS.items():
    check.command(name)(resolve_name(command))
