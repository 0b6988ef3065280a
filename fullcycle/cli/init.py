"""`fullcycle init`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fullcycle.cli.output import AsJson, comma_list, print_json, print_table, say
from fullcycle.project.creation import Created, create, portable_source
from fullcycle.project.settings import SettingsFile

MOST_COLUMNS_SHOWN = 40
Maybe = str | None


def init(
    directory: Annotated[Path, Argument(help="The project's folder. It may exist already.")],
    data: Annotated[str, Option(help="A file, folder, glob, URL or module:function.")],
    target: Annotated[Maybe, Option(help="The column to predict; several for multi-label.")] = None,
    test_data: Annotated[Maybe, Option(help="Rows that replace the test split.")] = None,
    task: Annotated[Maybe, Option(help="binary, multiclass, multilabel or regression.")] = None,
    metric: Annotated[Maybe, Option(help="The number that models are judged by.")] = None,
    sensitive: Annotated[Maybe, Option(help="Columns to audit for fairness: A,B")] = None,
    time: Annotated[Maybe, Option(help="Split in the order of this column.")] = None,
    group: Annotated[Maybe, Option(help="Keep rows that share this column together.")] = None,
    ignore: Annotated[Maybe, Option(help="Columns that the model must not see: A,B")] = None,
    effort: Annotated[Maybe, Option(help="fast, balanced or best.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any other setting.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a project for your data, and print what was inferred."""
    project, settings = directory.resolve(), SettingsFile()
    given = {
        "data.source": portable_source(data, project),
        "data.test_source": test_data and portable_source(test_data, project),
        "data.target": comma_list(target),
        "data.task": task,
        "data.sensitive": comma_list(sensitive),
        "data.time": time,
        "data.group": group,
        "data.ignore": comma_list(ignore),
        "scope.metric": metric,
        "train.effort": effort,
    }
    for key, value in given.items():
        if value:
            settings.set(key, value)
    for assignment in assignments or []:
        settings.assign(assignment)
    created = create(project, settings)
    if as_json:
        print_json(created)
    else:
        _describe(created, directory)


def _describe(created: Created, directory: Path) -> None:
    say(created.summary, "bold")
    say(f"Input: {created.input}. Task: {created.task}. Metric: {created.metric}.\n")
    # In a wide table, the columns that are left out are the ones worth a look.
    shown = sorted(created.columns, key=lambda column: column.left_out is None)[:MOST_COLUMNS_SHOWN]
    rows = [(c.name, c.kind, c.left_out or "feature") for c in created.columns if c in shown]
    print_table(["column", "type", "use"], rows)
    if hidden := len(created.columns) - len(shown):
        say(f"and {hidden:,} more; --json lists them all")
    for note in created.notes:
        say(f"- {note}")
    say("\nWrote params.yaml (settings), contract.json (data checks) and dvc.yaml (stages).")
    if not created.committed:
        say("The folder is in your git repository, so nothing was committed.")
    move = "" if created.project == Path.cwd() else f"cd {shlex.quote(str(directory))} && "
    say(f"Next: {move}dvc repro")
