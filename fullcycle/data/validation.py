"""Quarantines bad rows, and looks for what would make a model's scores a lie."""

from dataclasses import dataclass

import polars as pl

from fullcycle.data import expectations
from fullcycle.data.contract import Contract
from fullcycle.data.dependence import find_copies, find_undeclared
from fullcycle.data.identity import keys_and_twins
from fullcycle.data.leaks import find_leaks
from fullcycle.errors import require_known
from fullcycle.params.data import Validate
from fullcycle.reports.validate import Finding, ValidateReport
from fullcycle.schema.columns import PROBLEM, ROW, Schema


@dataclass
class Validation:
    valid: pl.DataFrame
    quarantine: pl.DataFrame
    report: ValidateReport


def validate(
    rows: pl.DataFrame, schema: Schema, contract: Contract, settings: Validate
) -> Validation:
    names = [column.name for column in schema.columns]
    for name in settings.allow:
        require_known(name, names, "column", "validate.allow")
    rules = contract.in_force(schema)
    breaches = expectations.check(rows.select(names), rules)
    rows = rows.with_columns(pl.col(PROBLEM).fill_null(breaches.rows))
    quarantine = rows.filter(pl.col(PROBLEM).is_not_null())
    valid = rows.filter(pl.col(PROBLEM).is_null()).drop(PROBLEM)
    findings = breaches.findings
    if quarantine.height:
        findings.append(_bad_rows(quarantine, rows.height, names, settings.max_bad_share))
    if valid.height:
        _, twins = keys_and_twins(valid, schema)
        originals = valid.filter(pl.Series(twins).is_first_distinct())
        findings += find_leaks(originals, schema, settings.allow)
        findings += find_undeclared(originals, schema)
        findings += find_copies(valid, schema, twins)
    report = ValidateReport(
        rows=valid.height, quarantined=quarantine.height, expectations=len(rules), findings=findings
    )
    return Validation(valid, quarantine, report)


def _bad_rows(quarantine: pl.DataFrame, total: int, names: list[str], allowed: float) -> Finding:
    blamed = {
        name: quarantine.filter(pl.col(PROBLEM).str.starts_with(f"{name}: ")) for name in names
    }
    columns = sorted(
        (name for name in names if blamed[name].height), key=lambda name: -blamed[name].height
    )
    examples = "; ".join(
        f"{part.height:,} like row {part[ROW][0] + 1:,}, {part[PROBLEM][0]}"
        for part in [blamed[name] for name in columns[:3]] or [quarantine]
    )
    share = quarantine.height / total
    message = (
        f"Quarantined {quarantine.height:,} of {total:,} rows "
        f"in artifacts/quarantine.parquet: {examples}."
    )
    if share <= allowed and share < 1:
        return Finding(kind="bad_rows", severity="warning", columns=columns, message=message)
    message += (
        f" That is {share:.1%}, and validate.max_bad_share allows {allowed:.1%}. Mend the data, or "
        "say what it means: data.missing for marks, data.types for kinds, contract.json for rules."
    )
    return Finding(kind="bad_rows", severity="stop", columns=columns, message=message)
