"""`fullcycle check fairness`"""

from typing import Annotated

import polars as pl
import typer

from fullcycle.analysis.fairness.predictions import audit_fairness
from fullcycle.cli.output import AsJson, comma_list, print_json, print_table, say
from fullcycle.data.sources import read
from fullcycle.data.types import typed
from fullcycle.errors import FullcycleError
from fullcycle.reports.fairness import Attribute, Rate
from fullcycle.schema.frames import require_column
from fullcycle.stats.estimate import figure


def fairness(
    source: Annotated[str, typer.Argument(help="A table of labels, predictions and groups.")],
    label: Annotated[str, typer.Option("--label", "--target", help="The column of true values.")],
    prediction: Annotated[str, typer.Option(help="The column of predictions or scores.")],
    sensitive: Annotated[str, typer.Option(help="The columns of groups, with commas.")],
    criterion: Annotated[
        str,
        typer.Option(
            help="Or equal_opportunity, demographic_parity, four_fifths, predictive_parity."
        ),
    ] = "equalized_odds",
    tolerance: Annotated[float, typer.Option(help="The largest gap that counts as fair.")] = 0.1,
    threshold: Annotated[
        float | None, typer.Option(help="The score from which a prediction is positive.")
    ] = None,
    positive: Annotated[str | None, typer.Option(help="The positive label.")] = None,
    task: Annotated[
        str | None, typer.Option(help="binary, multiclass, multilabel or regression.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(help="A column that joins rows that are alike.")
    ] = None,
    enforce_intersections: Annotated[
        bool, typer.Option("--enforce-intersections", help="Let intersections decide too.")
    ] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 if the audit fails.")] = False,
    as_json: AsJson = False,
) -> None:
    """Audit any model's predictions for gaps between groups."""
    rows = read(source)

    def column(name: str, option: str) -> pl.Series:
        return typed(require_column(rows, name, option).to_frame()).to_series()

    labels, said = column(label, "--label"), column(prediction, "--prediction")
    known = labels.is_not_null() & said.is_not_null()
    if not known.any():
        raise FullcycleError(f"No row of {source} has both a label and a prediction.")
    groups = [column(name, "--sensitive").filter(known) for name in comma_list(sensitive)]
    report = audit_fairness(
        labels.filter(known),
        said.filter(known),
        {each.name: each for each in groups},
        criterion=criterion,
        tolerance=tolerance,
        positive=positive,
        threshold=threshold,
        task=task,
        enforce_intersections=enforce_intersections,
        units=column(group, "--group").filter(known) if group else None,
    )
    report.rows_left_out = rows.height - report.rows
    if as_json:
        print_json(report)
    else:
        say(report.headline, "bold")
        for note in report.notes:
            say(f"  {note}")
        for attribute in report.attributes:
            if not attribute.advisory:
                _print_groups(attribute)
    if check and report.verdict == "fail":
        raise typer.Exit(1)


def _print_groups(attribute: Attribute) -> None:
    """The criterion's rates with their intervals, then the others without."""
    output, groups = attribute.gaps[0].output, attribute.groups
    compared = sorted(gap.rate for gap in attribute.gaps if gap.output == output)
    measured = dict.fromkeys(rate.name for group in groups for rate in group.rates)
    others = [name for name in measured if name not in (*compared, "label_rate")]
    say(f"\nBy {attribute.name}, about {output!r}: {attribute.verdict}", "bold")
    print_table(
        ["Group", "Rows", *map(_heading, compared)],
        [[g.name, f"{g.rows:,}", *(g.rate(n, output) or "-" for n in compared)] for g in groups],
    )
    say()
    print_table(
        ["Group", *map(_heading, others)],
        [[g.name, *(_value(g.rate(name, output)) for name in others)] for g in groups],
    )
    if attribute.unlisted_groups:
        say(f"{attribute.unlisted_groups:,} smaller groups were audited and are not shown.")


def _heading(rate: str) -> str:
    return rate.replace("_", " ").capitalize()


def _value(rate: Rate | None) -> str:
    return figure(rate.value) if rate else "-"
