"""`fullcycle check slices`"""

from typing import Annotated

import typer

from fullcycle.analysis.slices.frames import find_slices
from fullcycle.analysis.slices.predictions import row_errors
from fullcycle.cli.output import AsJson, comma_list, print_json, print_table, say
from fullcycle.data.sources import read
from fullcycle.data.types import typed
from fullcycle.errors import FullcycleError
from fullcycle.schema.frames import require_column
from fullcycle.stats.estimate import figure


def slices(
    source: Annotated[str, typer.Argument(help="A table of features, labels and predictions.")],
    label: Annotated[str | None, typer.Option(help="The column of true values.")] = None,
    prediction: Annotated[str | None, typer.Option(help="The column of predictions.")] = None,
    error: Annotated[
        str | None, typer.Option(help="In place of those two, a column of each row's loss.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(help="A column that joins rows that are alike.")
    ] = None,
    ignore: Annotated[str | None, typer.Option(help="Columns not to search, with commas.")] = None,
    max_slices: Annotated[int, typer.Option(min=1, help="The most to report.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Find the groups of rows on which any model does worst."""
    if bool(error) == bool(label or prediction) or bool(label) != bool(prediction):
        raise FullcycleError("Give both --label and --prediction, or else --error alone.")
    if (rows := read(source)).is_empty():
        raise FullcycleError(f"{source} has no rows.")

    options = {"--label": label, "--prediction": prediction, "--error": error}
    outcome = [require_column(rows, name, option) for option, name in options.items() if name]
    errors, error_name = row_errors(*outcome)
    unsearched = [each.name for each in outcome]
    unsearched += [require_column(rows, name, "--ignore").name for name in comma_list(ignore)]
    # The model's own scores would mark its errors without explaining them.
    unsearched += [name for name in rows.columns if name.startswith("probability_")]
    known = errors.is_not_null()
    groups = require_column(rows, group, "--group").filter(known) if group else None
    features = typed(rows.drop(unsearched))
    if not (features.width and known.any()):
        raise FullcycleError(f"{source} needs a column to search, and rows with a known outcome.")
    found = find_slices(features.filter(known), errors.filter(known), max_slices, groups)
    for each in found:
        each.examples = known.arg_true().gather(each.examples).to_list()
    if as_json:
        return print_json(found)
    left_out = f"; {errors.null_count():,} more have no outcome" if errors.null_count() else ""
    overall = figure(errors.drop_nulls().to_numpy().mean())
    say(f"The {error_name} is {overall} on {known.sum():,} rows{left_out}.")
    if not found:
        return say("No slice is worse than that beyond noise.")
    return print_table(
        ["Slice", "Rows", error_name.capitalize(), "Excess errors"],
        [(s.rule, f"{s.rows:,}", figure(s.error), figure(s.excess_errors)) for s in found],
    )
