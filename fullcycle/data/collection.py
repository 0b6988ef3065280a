"""Turns a source into typed, labelled rows and the schema that describes them."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fullcycle.data import address, roles
from fullcycle.data.classes import memberships
from fullcycle.data.contract import Contract, Decisions, draft
from fullcycle.data.corrections import apply_corrections
from fullcycle.data.frames import stack
from fullcycle.data.snapshot import type_rows
from fullcycle.data.sources import Reader
from fullcycle.data.target import Target, guess_target, read_target
from fullcycle.data.traffic import add_traffic
from fullcycle.errors import FullcycleError, listing
from fullcycle.params.data import Data
from fullcycle.reports.collect import CollectReport, ColumnSummary
from fullcycle.schema.columns import ADDED, GIVEN_TEST, ROW, Column, Schema
from fullcycle.schema.parse import DTYPES
from fullcycle.tasks import Binary
from fullcycle.tasks.classes import Classifier


@dataclass
class Collection:
    rows: pl.DataFrame
    schema: Schema
    report: CollectReport
    decisions: Decisions
    linked: bool
    """Whether rows name media files that lie outside the source."""

    def draft_contract(self, path: Path) -> None:
        """Write a contract for these rows, unless there is one already."""
        if not path.exists():
            draft(self.rows, self.schema, self.decisions).write(path)


def collect(
    settings: Data,
    home: Path,
    contract: Path,
    corrections: Path | None = None,
    traffic: Path | None = None,
) -> Collection:
    agreed = Contract.read(contract)
    reader = Reader(home, settings, expected=list(agreed.decisions.kinds))
    given, settings = _read(reader, settings, agreed.decisions)
    if lost := sorted(set(agreed.required_columns) - {*given.columns, *settings.ignore}):
        raise FullcycleError(
            f"The data no longer has {listing(lost)}, which {contract.name} requires. Restore it, "
            f"add it to data.ignore, or delete {contract.name} to draft one from the new data."
        )
    earlier = agreed.decisions.standing(settings)
    target = read_target(given, settings, reader.spellings, earlier.task, earlier.pair)
    columns, rows = type_rows(given, target, settings, earlier.kinds, reader.spellings)
    identifiers = roles.find_identifiers(columns, rows, settings, earlier)
    roles.leave_out_useless(columns, rows, identifiers)
    schema = _schema(columns, target, settings, earlier, identifiers)
    _check_test_labels(rows, schema)

    notes = reader.reading.notes
    if target.merged:
        pairs = [f"{rare!r} as {usual!r}" for rare, usual in sorted(target.merged.items())]
        notes.append(f"Two spellings of a label were read as one: {', '.join(pairs[:5])}.")
    unlabelled = given.height - rows.height
    last_source_row = int(rows[ROW].to_numpy().max(initial=0))
    if traffic:
        rows, schema, said = add_traffic(rows, schema, traffic)
        notes += said
    if corrections and corrections.exists():
        rows, said = apply_corrections(rows, schema, corrections)
        notes += said
    report = _report(rows, schema, unlabelled, notes)
    report.skipped_files, report.last_source_row = reader.skipped, last_source_row
    decisions = Decisions.of(schema, settings, identifiers)
    return Collection(rows, schema, report, decisions, reader.linked)


def _read(reader: Reader, settings: Data, earlier: Decisions) -> tuple[pl.DataFrame, Data]:
    """The rows of both sources, and the settings with every column that they name checked."""
    parts = []
    for source in filter(None, (settings.source, settings.test_source)):
        address.refuse_written_secret(source)
        rows = reader.read(source, earlier.standing(settings).kinds).drop(ADDED, strict=False)
        if rows.is_empty():
            raise FullcycleError(f"{source} has no rows.")
        reader.reading.order = reader.reading.order or rows.columns
        parts.append(rows)
    names = parts[0].columns
    if not settings.target:
        remembered = earlier.target if set(earlier.target) <= set(names) else []
        settings = settings.model_copy(update={"target": remembered or [guess_target(parts[0])]})
        reader.reading.notes.append(
            f"data.target is not set, so {listing(settings.target)} was taken as the target."
        )
    settings = roles.resolve_names(settings, names, gone=earlier.kinds)
    if lacking := [name for name in names if name not in [*parts[-1].columns, *settings.ignore]]:
        raise FullcycleError(f"data.test_source lacks {listing(lacking)}, which data.source has.")
    marked = [part.with_columns(pl.lit(at > 0).alias(GIVEN_TEST)) for at, part in enumerate(parts)]
    return stack(marked).select(*names, GIVEN_TEST), settings


def _schema(
    columns: list[Column],
    target: Target,
    settings: Data,
    earlier: Decisions,
    identifiers: list[str],
) -> Schema:
    apart = (roles.TARGET, roles.METADATA)
    usable = [c.name for c in columns if c.left_out not in apart and c.name not in identifiers]
    heeded = [name for name in usable if name not in settings.ignore]
    heeded = [c.name for c in columns if not c.left_out and DTYPES[c.kind] == pl.Binary] or heeded
    return Schema(
        columns=columns,
        task=target.task,
        sensitive=settings.sensitive,
        time=settings.time,
        group=settings.group,
        missing=settings.missing,
        labels=settings.labels if len(settings.target) == 1 else {},
        label_columns=settings.target if len(settings.target) > 1 else [],
        label_separator=target.separator,
        identity=[name for name in earlier.identity if name in usable] or heeded,
        contents=[name for name in heeded if name not in (settings.time, settings.group)],
    )


def _check_test_labels(rows: pl.DataFrame, schema: Schema) -> None:
    test = memberships(rows.filter(GIVEN_TEST), schema.task)["label"]
    if test.is_empty():
        return
    known = memberships(rows.filter(~pl.col(GIVEN_TEST)), schema.task)["label"].unique().sort()
    strange = test.filter(~test.is_in(known.to_list()))
    if len(strange) > len(test) / 5:
        raise FullcycleError(
            f"data.test_source has the labels {listing(strange.unique().sort())}, but data.source "
            f"has {listing(known)}. Say which is which in data.labels, as in {{old: new}}."
        )


def _report(rows: pl.DataFrame, schema: Schema, unlabelled: int, notes: list[str]) -> CollectReport:
    task = schema.task
    classes = task.classes if isinstance(task, Classifier) else []
    counts = dict(memberships(rows, task)["label"].value_counts().iter_rows())
    return CollectReport(
        rows=rows.height,
        unlabelled=unlabelled,
        test_rows=int(rows[GIVEN_TEST].sum()),
        task=task.name,
        target=schema.label_columns or task.targets,
        classes={name: counts.get(name, 0) for name in classes},
        positive=task.classes[1] if isinstance(task, Binary) else None,
        columns=[
            ColumnSummary(
                name=column.name,
                kind=column.kind,
                left_out=column.left_out,
                missing=rows[column.name].null_count(),
            )
            for column in schema.columns
        ],
        remarks=list(dict.fromkeys(notes)),
    )
