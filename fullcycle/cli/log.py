"""`fullcycle log`"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from fullcycle.bundle import MANIFEST, Manifest
from fullcycle.cli.output import AsJson, print_json, say
from fullcycle.data.traffic import keep_rows
from fullcycle.errors import FullcycleError, require_known
from fullcycle.flows.dvc import dvc
from fullcycle.monitoring.log import ANSWER, AT, ID, LABEL, POSITION, PredictionLog
from fullcycle.monitoring.log.erasing import erase_expired, erase_where, not_erased
from fullcycle.monitoring.log.labels import labels_between
from fullcycle.monitoring.log.reading import read_new
from fullcycle.release.registry import Registry
from fullcycle.schema.columns import Schema
from fullcycle.schema.conform import conform
from fullcycle.schema.parse import DTYPES
from fullcycle.serving.model import logged_as, optional_columns
from fullcycle.serving.outputs import refuse_overwriting, writer_for
from fullcycle.workspace import Workspace

log = typer.Typer(help="Read or erase what the prediction log holds.", no_args_is_help=True)


@log.command()
def export(
    out: Annotated[Path, typer.Option("--out", "-o", help="A .csv, .parquet or .jsonl file.")],
    version: Annotated[int | None, typer.Option(help="Another version than the live one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write one version's predictions, with their inputs and labels."""
    workspace = Workspace.find()
    registry, traffic = Registry(workspace.registry), PredictionLog.of(workspace)
    number = registry.chosen(version)
    refuse_overwriting(str(out), workspace)
    schema, counts = _schema(registry, number), []
    columns = [*schema.features, *optional_columns(schema, workspace.params.serve)]
    blank = pl.DataFrame(schema={column.name: DTYPES[column.kind] for column in columns})

    def parts() -> Iterator[pl.DataFrame]:
        cursor = 0
        while (found := read_new(traffic, number, cursor)).rows.height:
            cursor, rows = found.cursor, pl.concat([blank, found.rows], how="diagonal_relaxed")
            rows = rows.join(labels_between(traffic, rows[POSITION][0], cursor), POSITION, "left")
            own = {"prediction_id": ID, "at": AT, "prediction": ANSWER, "label": LABEL}
            chances = schema.task.probabilities(found.scores).items()
            counts.append(rows.height)
            rows = rows.sort(POSITION)
            answers = rows.select(**own, **{f"probability_{c}": pl.Series(p) for c, p in chances})
            inputs = (rows[n].alias(f"input_{n}" if n in answers else n) for n in blank.columns)
            yield answers.with_columns(inputs)
        if not counts:
            raise FullcycleError(f"The log holds no prediction by v{number}.")

    writer_for(out)(parts())
    if as_json:
        print_json({"model_version": number, "rows": sum(counts), "out": out})
    else:
        say(f"Wrote {sum(counts):,} predictions by v{number} to {out}.")


@log.command()
def erase(
    where: Annotated[
        str | None, typer.Option(help="COLUMN=VALUE, such as customer=1042 or prediction_id=ID.")
    ] = None,
    older_than: Annotated[float | None, typer.Option(min=0, help="An age in days.")] = None,
    as_json: AsJson = False,
) -> None:
    """Erase one person's predictions, or old ones, with their labels. It cannot be undone."""
    workspace = Workspace.find()
    if where is not None and older_than is None:
        erased = _erase_matching(workspace, where)
    elif older_than is not None and where is None:
        erased = erase_expired(PredictionLog.of(workspace), older_than)
    else:
        raise FullcycleError("Give either --where COLUMN=VALUE or --older-than DAYS.")
    learnt = _erase_from_snapshot(workspace)
    if as_json:
        print_json({"erased": erased, "erased_from_snapshot": learnt})
        return
    say(f"Erased {erased:,} prediction{'s' * (erased != 1)} from the log.")
    if learnt:
        say(
            f"Erased {learnt:,} from {workspace.labelled_traffic.name}/, which retraining learns "
            "from. Run `dvc repro` to train without them. Earlier runs' copies stay in DVC's cache "
            "until `dvc gc --workspace`, and in older versions until `fullcycle models prune`."
        )
    if where:
        say("Your source data and batch outputs are not changed.")


def _erase_from_snapshot(workspace: Workspace) -> int:
    """Whatever the log has lost, so that running the command again finishes one that was killed."""
    folder = workspace.labelled_traffic
    erased = keep_rows(folder, partial(not_erased, PredictionLog.of(workspace)))
    if folder.exists() and folder.with_suffix(".dvc").exists():
        dvc(workspace.root, "add", folder.name)  # or `dvc checkout` would bring the rows back
    return erased


def _erase_matching(workspace: Workspace, where: str) -> int:
    registry, settings = Registry(workspace.registry), workspace.params.serve
    traffic, schema = PredictionLog.of(workspace), _schema(registry, registry.live())
    name, _, value = (part.strip() for part in where.partition("="))
    if name == "prediction_id":
        return erase_where(traffic, ID, pl.Series([value]))
    given = pl.DataFrame({name: [value]})
    typed = conform(given, schema, [logged_as(schema, settings, name)]).to_series()
    if typed.null_count():
        raise FullcycleError(f"--where needs a value, as in {name}=1042.")
    known = [column.name for column in [*schema.columns, *optional_columns(schema, settings)]]
    if not (erased := erase_where(traffic, name, typed)):
        require_known(name, list(dict.fromkeys(known)), "column", "--where")
    return erased


def _schema(registry: Registry, version: int) -> Schema:
    return Manifest.read(registry.bundle(version) / MANIFEST).requested
