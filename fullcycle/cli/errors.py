"""`fullcycle errors`"""

from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from fullcycle.analysis import review
from fullcycle.analysis.tags import TAGS, read_sample, read_tags, sample_errors, tally
from fullcycle.cli.output import AsJson, print_json, print_table, say
from fullcycle.data import corrections, sheets
from fullcycle.errors import FullcycleError
from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.schema.columns import Schema
from fullcycle.workspace import Workspace

errors = typer.Typer(help="Read the model's errors, and correct labels.", no_args_is_help=True)


@errors.command()
def export(
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many errors.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives another sample.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Write a random sample of held-out errors to a sheet, for you to tag."""
    workspace = Workspace.find()
    sample, path = sample_errors(review.read_judged(workspace), count, seed), workspace.error_tags
    schema = Schema.read(workspace.schema)
    if sample.is_empty():
        raise FullcycleError("The model made no error on held-out rows, so there is none to tag.")
    if path.exists() and any(tags for _, tags in read_tags(path, schema)):
        raise FullcycleError(f"{path} holds your tags. Rename or delete it to start a new sample.")
    sheets.write_sheet(review.sheet(sample, workspace, **{TAGS: None}), path)
    _written(
        path,
        sample.height,
        f"Write what went wrong in the {TAGS} column, with commas between tags. "
        "Then run `fullcycle errors tags`.",
        as_json,
    )


@errors.command()
def tags(
    sheet: Annotated[Path | None, typer.Argument(help="By default the exported sheet.")] = None,
    as_json: AsJson = False,
) -> None:
    """Count your tags, and show what fixing each kind of error would gain."""
    workspace = Workspace.find()
    wrong = review.read_judged(workspace).filter(pl.col(review.ERROR) > 0)
    report, schema = AnalyzeReport.load(workspace), Schema.read(workspace.schema)
    if not (path := sheet or workspace.error_tags).exists():
        raise FullcycleError(
            f"{path} does not exist. Run `fullcycle errors export` to make a sheet."
        )
    keys = sheets.row_keys(review.with_values(wrong, workspace), schema)
    sizes, metric = wrong[review.ERROR].to_numpy(), schema.task.metric(report.metric)
    sample = read_sample(path, schema)
    found = tally(sample, keys, sizes, metric, report.dev_error.value)
    if as_json:
        return print_json(found)
    if found.tags:
        print_table(
            ["Tag", "Errors", "Share", f"Gain in {report.metric} if fixed"],
            [(each.name, each.count, f"{each.share.value:.0%}", each.gain) for each in found.tags],
        )
    say(f"{found.sampled - found.untagged:,} of the {found.sampled:,} errors have a tag.")
    if picked := len(read_tags(path, schema)) - len(sample):
        say(f"Left out, as they were picked by hand and not by chance: {picked:,}.")
    if found.stale:
        say(
            f"Left out, as the model now gets them right or the rows have changed: {found.stale:,}."
        )
    return None


@errors.command()
def labels(
    count: Annotated[
        int | None,
        typer.Option("--count", "-n", min=1, help="By default all that look wrong, or 20."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write the labels most likely to be wrong to the corrections file, for you to review."""
    workspace = Workspace.find()
    judged = review.read_judged(workspace)
    ranked = judged.sort(review.WRONG_LABEL, descending=True, maintain_order=True)
    suspects = int((ranked[review.WRONG_LABEL] > 0.5).sum())
    listed = ranked.head(count or max(suspects, 20))
    own = {corrections.CORRECT: None, "chance_wrong": listed[review.WRONG_LABEL].round(3)}
    lines = review.sheet(listed, workspace, **own)
    corrections.record(workspace.corrections, lines, Schema.read(workspace.schema))
    _written(
        workspace.corrections,
        listed.height,
        f"Labels more likely wrong than right: {suspects:,} of the {judged.height:,} checked.\n"
        f"Fill in {corrections.CORRECT} where the label is wrong. Then run `dvc repro`.",
        as_json,
    )


def _written(path: Path, rows: int, advice: str, as_json: bool) -> None:
    if as_json:
        print_json({"path": path, "rows": rows})
    else:
        say(f"Wrote {rows:,} rows to {path}.\n{advice}")
