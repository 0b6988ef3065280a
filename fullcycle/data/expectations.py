"""Checks rows against the contract. This is the only module that imports Great Expectations."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import great_expectations as gx
import polars as pl
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.execution_engine import pandas_execution_engine
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

from fullcycle.data.contract import REQUIRED_COLUMNS, Expectation
from fullcycle.errors import FullcycleError, listing
from fullcycle.reports.validate import Finding

_RULE = "fullcycle_rule"
# Rules that hold for every row if they hold for the extremes.
_SCREENED = (
    REQUIRED_COLUMNS,
    "expect_column_values_to_be_between",
    "expect_column_values_to_not_be_null",
)
_LARGE = 100_000


@dataclass
class Breaches:
    rows: pl.Series
    """For each row, a rule that it breaks, or null."""
    findings: list[Finding]
    """Rules that the table as a whole breaks."""


def check(rows: pl.DataFrame, expectations: list[Expectation]) -> Breaches:
    """A rule for every row marks the rows that break it. Any other rule judges the table."""
    breaches = Breaches(pl.repeat(None, rows.height, dtype=pl.String, eager=True), [])
    for rule, result in _failures(rows, expectations):
        arguments = rule.get("kwargs", {})
        columns = [
            value
            for name, value in arguments.items()
            if name.startswith("column") and isinstance(value, str)
        ]
        wording = _describe(rule)
        if _is_for_every_row(rule) and (positions := result.result.get("unexpected_index_list")):
            breaches.rows.scatter(positions, f"{', '.join(columns)}: breaks {wording}")
            continue
        message = (
            f"{listing(columns) or 'The table'} breaks {wording}: {_evidence(result)}. "
            "Mend the data or, if the change is real, edit contract.json."
        )
        severity = "stop" if _is_critical(rule) else "warning"
        breaches.findings.append(
            Finding(kind="contract", severity=severity, columns=columns, message=message)
        )
    return breaches


def _is_critical(rule: Expectation) -> bool:
    return rule.get("severity", "critical") == "critical"


def _is_for_every_row(rule: Expectation) -> bool:
    return _is_critical(rule) and rule.get("kwargs", {}).get("mostly", 1) == 1


def _failures(rows: pl.DataFrame, rules: list[Expectation]) -> list[tuple[Expectation, Any]]:
    # It would hash the whole table twice, for a fingerprint that nothing here reads.
    pandas_execution_engine.HASH_THRESHOLD = 0
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("source").add_dataframe_asset("rows")
    definition = asset.add_batch_definition_whole_dataframe("all")
    # Files' contents are large, and no rule can say more of them than whether they are there.
    rows = rows.with_columns(pl.col(pl.Binary).bin.size())

    def run(table: pl.DataFrame, chosen: dict[int, Expectation], detail: str) -> dict[int, Any]:
        if not chosen:
            return {}
        batch = definition.get_batch({"dataframe": _read_by(chosen.values(), table).to_pandas()})
        suite = gx.ExpectationSuite("contract", [_build(chosen[at], at, rows) for at in chosen])
        form = {"result_format": detail, "return_unexpected_index_query": False}
        results: list[Any] = batch.validate(suite, result_format=form).results
        return {result.expectation_config.meta[_RULE]: result for result in results}

    numbered = dict(enumerate(rules))
    # On a large table, most rules are settled by a few rows.
    screened = {at: _strict(rule) for at, rule in numbered.items() if rule.get("type") in _SCREENED}
    cleared = run(_extremes(rows), screened, "BOOLEAN_ONLY") if rows.height > _LARGE else {}
    rest = {
        at: rule for at, rule in numbered.items() if not (at in cleared and cleared[at].success)
    }
    # Listing the rows that break a rule is slow, so it is done only for rules that failed.
    failed = [at for at, result in run(rows, rest, "BOOLEAN_ONLY").items() if not result.success]
    results = run(rows, {at: rules[at] for at in failed}, "COMPLETE")
    return [(rules[at], results[at]) for at in sorted(results)]


def _read_by(rules: Collection[Expectation], rows: pl.DataFrame) -> pl.DataFrame:
    """The columns that the rules can read. pandas gets a copy of them."""
    arguments = [rule.get("kwargs", {}) for rule in rules]
    if any(each.get("column") not in rows.columns or "row_condition" in each for each in arguments):
        return rows
    return rows[list({each["column"]: None for each in arguments})]


def _extremes(rows: pl.DataFrame) -> pl.DataFrame:
    """Each column's lowest and highest value, and a missing one if it has any."""
    return pl.DataFrame(
        pl.Series(
            each.name, [each.min(), each.max(), None if each.has_nulls() else each[0]], each.dtype
        )
        for each in rows
    )


def _strict(rule: Expectation) -> Expectation:
    kept = {k: v for k, v in rule.get("kwargs", {}).items() if k not in ("mostly", "row_condition")}
    return {**rule, "kwargs": kept}


def _build(rule: Expectation, number: int, rows: pl.DataFrame) -> Any:
    try:
        arguments = dict(rule.get("kwargs", {}))
        if rule["type"] == REQUIRED_COLUMNS:
            # Collection has stopped for any missing column that the user does not ignore.
            arguments["column_set"] = [name for name in arguments["column_set"] if name in rows]
        return ExpectationConfiguration(
            rule["type"], arguments, meta={_RULE: number}
        ).to_domain_obj()
    except Exception as error:
        cause = " ".join(str(error).split())[:300]
        raise FullcycleError(
            f"contract.json: expectation {number + 1} ({rule.get('type')}) is not valid: {cause}"
        ) from None


def _describe(rule: Expectation) -> str:
    shown = [
        f"{name} {listing(value, most=4) if isinstance(value, list) else value}"
        for name, value in rule.get("kwargs", {}).items()
        if not name.startswith("column")
    ]
    return rule["type"] + (f" ({'; '.join(shown)})" if shown else "")


def _evidence(result: Any) -> str:
    found = result.result
    if "unexpected_percent" in found:
        odd = sorted(
            {str(value) for value in found.get("partial_unexpected_list", [])} - {"nan", "None"}
        )
        examples = f", such as {listing(odd[:3])}" if odd else ""
        return f"{found['unexpected_percent']:.0f}% of its values do not fit{examples}"
    if "observed_value" in found:
        return f"it is {found['observed_value']}"
    errors = result.exception_info or {}
    first = errors if "exception_message" in errors else next(iter(errors.values()), {})
    return f"it could not be checked ({first.get('exception_message')})"
