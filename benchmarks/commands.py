"""The seconds of each command and Python call, imports included, on a small and a large table."""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.harness import print_table, timed
from tests.projects import customers

READ = "import fullcycle, polars; rows = polars.read_csv('scored.csv'); fullcycle."
# In order, since each may need what an earlier one made.
BEFORE_LABELS = {
    "`init`": "fullcycle init . --data rows.csv --target churned --sensitive gender",
    "`dvc repro`": "dvc repro",
    "`dvc repro` again": "dvc repro",
    "`run`, with nothing changed": "fullcycle run",
    "`predict`": "fullcycle predict rows.csv -o answers.csv",
}
AFTER_LABELS = {
    "`feedback`": "fullcycle feedback scored.csv",
    "`monitor`": "fullcycle monitor",
    "`status`": "fullcycle status",
    "`errors export`": "fullcycle errors export",
    "`models list`": "fullcycle models list",
    "`models export`": "fullcycle models export exported",
    "`log export`": "fullcycle log export -o logged.parquet",
    "`check drift`": "fullcycle check drift rows.csv rows.csv",
    "`check fairness`": "fullcycle check fairness scored.csv --label churned "
    "--prediction prediction --sensitive gender",
    "`check slices`": "fullcycle check slices scored.csv --label churned --prediction prediction",
}
CALLS = {
    "`load(...).predict`": "load('.').predict(rows)",
    "`check_drift`": "check_drift(rows[:, :4], rows[:, :4])",
    "`audit_fairness`": "audit_fairness(rows['churned'], rows['prediction'], rows[['gender']])",
    "`find_slices`": "find_slices(rows[:, :4], rows['churned'] != rows['prediction'])",
}


def seconds(count):
    with tempfile.TemporaryDirectory() as name:
        (rows := customers(count)).write_csv((folder := Path(name)) / "rows.csv")

        def run(lines):
            return {key: timed(*shlex.split(line), cwd=folder)[0] for key, line in lines.items()}

        found = run(BEFORE_LABELS)
        rows.hstack(pl.read_csv(folder / "answers.csv")).write_csv(folder / "scored.csv")
        calls = {
            key: shlex.join([sys.executable, "-c", READ + call]) for key, call in CALLS.items()
        }
        return found | run(AFTER_LABELS | calls)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000, 1_000_000])
    sizes = parser.parse_args().rows
    times = [seconds(count) for count in sizes]
    print_table(
        ["Seconds", *(f"{count:,} rows" for count in sizes)],
        ([key, *(f"{each[key]:.1f}" for each in times)] for key in times[0]),
    )
