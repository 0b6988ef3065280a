"""Holds the newest predictions' inputs to the data contract."""

import polars as pl

from fullcycle.data.contract import Contract
from fullcycle.monitoring.alerts import Evidence
from fullcycle.monitoring.baseline import Subject
from fullcycle.reports.monitor import Finding
from fullcycle.stats.intervals import proportion

_ADVICE = "Mend the system that sends it or, if the change is real, edit contract.json."
_LEAST_ROWS = 50


def check_contract(subject: Subject, rows: pl.DataFrame) -> tuple[dict[str, float], Evidence]:
    """The share of rows that break a rule, by column, and the columns that would stop a run."""
    from fullcycle.data import expectations  # it takes seconds, and a quiet check has no need

    schema, workspace = subject.bundle.schema, subject.workspace
    names = [c.name for c in schema.features if c.name in rows.columns and c.name != schema.time]
    rules = [
        rule
        for rule in Contract.read(workspace.contract).in_force(schema)
        if rule.get("kwargs", {}).get("column") in names
        and rule["type"].startswith("expect_column_value")
        and rule.get("severity", "critical") == "critical"
    ]
    if not rules or rows.height < _LEAST_ROWS:
        return {}, Evidence()
    found = expectations.check(rows.select(names), rules)
    shares = {}
    changes = {each.columns[0]: each.message.partition(" Mend the")[0] for each in found.findings}
    for name in names:
        broken = found.rows.filter(found.rows.str.starts_with(f"{name}: "))
        if len(broken):
            share = proportion(len(broken), rows.height, confidence=0.9999)
            shares[name] = share.value
            if share.low > workspace.params.validation.max_bad_share:
                rule = broken[0].removeprefix(f"{name}: ")
                changes[name] = f"In {share.value:.0%} of the newest rows, {name!r} {rule}."
    findings = [
        Finding(kind="contract", column=name, change=change, advice=_ADVICE)
        for name, change in changes.items()
        if name not in workspace.params.monitor.ignore
    ]
    allowed = workspace.params.validation.max_bad_share / 2
    return shares, Evidence(
        findings, [("contract", n) for n in names if shares.get(n, 0) <= allowed]
    )
