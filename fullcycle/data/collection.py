"""Turns a source into typed, labelled rows and the schema that describes them."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fullcycle.data import address, roles
from fullcycle.data.contract import Contract, Decisions, draft
from fullcycle.data.sources import Reader, stack
from fullcycle.data.target import Target, guess_target, memberships, read_target
from fullcycle.data.types import infer_kind, is_identifier, read_column
from fullcycle.errors import FullcycleError, listing
from fullcycle.params.data import Data, Kind
from fullcycle.reports.collect import CollectReport, ColumnSummary
from fullcycle.schema.columns import ADDED, GIVEN_TEST, IGNORED, PROBLEM, ROW, Column, Schema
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


def collect(settings: Data, home: Path, contract: Path) -> Collection:
    agreed = Contract.read(contract)
    earlier = agreed.decisions
    reader = Reader(home, settings, expected=list(earlier.kinds))
    given, settings = _read(reader, settings, earlier)
    notes = reader.reading.notes
    if lost := [n for n in agreed.required_columns if n not in [*given.columns, *settings.ignore]]:
        raise FullcycleError(
            f"The data no longer has {listing(lost)}, which {contract.name} requires. Restore it, "
            f"add it to data.ignore, or delete {contract.name} to draft one from the new data."
        )
    target = read_target(given, _as_decided(settings, earlier))
    labels = target.labels
    given = given.with_columns(labels)
    kinds = _kinds(given, settings, earlier, target)
    columns, rows = _typed(given, kinds, settings, reader)
    labelled = rows.filter(
        pl.col(labels.name).is_not_null() | pl.col(PROBLEM).is_not_null() & _bad_label(labels.name)
    )
    if labelled[labels.name].null_count() == labelled.height:
        raise FullcycleError(
            f"The target {labels.name!r} holds no usable label. Check data.target and data.task."
        )
    identifiers = _identifiers(columns, labelled, settings, earlier)
    roles.leave_out_useless(columns, labelled, identifiers)
    schema = _schema(columns, target, settings, earlier, identifiers)
    _check_test_labels(labelled, schema)
    decisions = Decisions(
        kinds={
            name: kind for name, kind in kinds.items() if name not in [*settings.types, labels.name]
        },
        identifiers=identifiers,
        identity=schema.identity,
        target=settings.target,
        task=target.task.name,
        positive=target.task.classes[1] if isinstance(target.task, Binary) else None,
    )
    if target.merged:
        pairs = ", ".join(
            f"{rare!r} as {usual!r}" for rare, usual in sorted(target.merged.items())[:5]
        )
        notes.append(f"Labels that differ only in letter case were read as one: {pairs}.")
    report = _report(labelled, schema, given.height, notes)
    report.skipped_files = reader.skipped
    return Collection(labelled, schema, report, decisions, reader.linked)


def _bad_label(name: str) -> pl.Expr:
    return pl.col(PROBLEM).str.starts_with(f"{name}: ")


def _read(reader: Reader, settings: Data, earlier: Decisions) -> tuple[pl.DataFrame, Data]:
    """The rows of both sources, and the settings with every column that they name checked."""
    parts = []
    for source in filter(None, (settings.source, settings.test_source)):
        address.refuse_written_secret(source)
        rows = reader.read(source).drop(ADDED, strict=False)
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


def _as_decided(settings: Data, earlier: Decisions) -> Data:
    """Keep the task and the positive class, so that a stray label cannot change them."""
    if earlier.target != settings.target or any(name in settings.types for name in settings.target):
        return settings
    if settings.labels:  # they may have merged or renamed the classes since
        return settings
    kept = {
        "task": settings.task or earlier.task,
        "positive": settings.positive or earlier.positive,
    }
    return settings.model_copy(update=kept)


def _kinds(
    given: pl.DataFrame, settings: Data, earlier: Decisions, target: Target
) -> dict[str, Kind]:
    decided = earlier.kinds | settings.types
    decided[target.labels.name] = "category" if isinstance(target.task, Classifier) else "number"
    kinds = {
        values.name: decided.get(values.name) or infer_kind(values, settings.missing)
        for values in given.drop(GIVEN_TEST)
    }
    if (time := settings.time) and kinds.get(time, "number") not in ("number", "date"):
        if (
            given[time].cast(pl.String).cast(pl.Float64, strict=False).null_count()
            > given.height / 2
        ):
            raise FullcycleError(
                f"data.time: {time!r} holds values such as {listing(given[time].head(2))}, which "
                "are neither dates nor numbers. If the rows are in time order, write row_order."
            )
        kinds[time] = "number"
    return kinds


def _typed(
    given: pl.DataFrame, kinds: dict[str, Kind], settings: Data, reader: Reader
) -> tuple[list[Column], pl.DataFrame]:
    """The typed rows, each with what is wrong with it. The target's problem comes first."""
    joined = [name for name in kinds if name == given.columns[-1]]
    columns, typed, problems = [], [], []
    for name, kind in kinds.items():
        role = roles.TARGET if name in joined else roles.declared_role(name, settings)
        if role == roles.TARGET and kind == "category":
            columns.append(Column(name=name, kind=kind, left_out=role))
            typed.append(given[name].cast(pl.String))
            continue
        spelling = {"decimal": settings.decimal, "date_order": settings.date_order}
        spelling |= reader.spellings.get(name, {})
        # Nothing in an ignored column is worth stopping for, or losing a row over.
        if role == IGNORED:
            spelling = {"decimal": ".", "date_order": "day_first"}
        column, parsed = read_column(given[name], kind, settings.missing, spelling)
        column.left_out = role
        columns.append(column)
        typed.append(parsed.values)
        if parsed.unreadable and role != IGNORED:
            problem = f"{name}: " + parsed.problems(given[name])
            problems.insert(0 if role == roles.TARGET else len(problems), problem)
    rows = pl.DataFrame([*typed, given[GIVEN_TEST]]).with_row_index(ROW).cast({ROW: pl.UInt64})
    reasons = [pl.lit(problem) for problem in problems] or [pl.lit(None, pl.String)]
    if settings.time:
        reasons.append(
            pl.when(pl.col(settings.time).is_null()).then(
                pl.lit(f"{settings.time}: the time is missing")
            )
        )
    return columns, rows.with_columns(pl.coalesce(reasons).alias(PROBLEM))


def _identifiers(
    columns: list[Column], rows: pl.DataFrame, settings: Data, earlier: Decisions
) -> list[str]:
    own = rows.filter(~pl.col(GIVEN_TEST))
    declared = {
        *settings.types,
        *settings.target,
        *settings.sensitive,
        settings.time,
        settings.group,
    }
    return [
        column.name
        for column in columns
        if column.name not in declared
        and column.left_out != roles.TARGET
        and (
            column.name in earlier.identifiers
            if column.name in earlier.kinds
            else is_identifier(own[column.name], column.kind)
        )
    ]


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


def _report(rows: pl.DataFrame, schema: Schema, read: int, notes: list[str]) -> CollectReport:
    task = schema.task
    counts = dict(memberships(rows, task)["label"].value_counts().iter_rows())
    return CollectReport(
        rows=rows.height,
        unlabelled=read - rows.height,
        test_rows=int(rows[GIVEN_TEST].sum()),
        task=task.name,
        target=schema.label_columns or task.targets,
        classes={name: counts.get(name, 0) for name in getattr(task, "classes", [])},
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
