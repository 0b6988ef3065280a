"""The audit beside Fairlearn's MetricFrame, and on ProPublica's COMPAS scores."""

import tempfile
import timeit
from pathlib import Path

import pandas as pd

from benchmarks import datasets
from benchmarks.comparison import Comparison
from benchmarks.harness import arguments, print_table, run_peer
from fullcycle import audit_fairness

RESAMPLES = 100


def versus(data):
    adult = datasets.adult(data).test
    said = (adult["education-num"] > 12) | (adult["capital-gain"] > 5000)
    rows = adult[["sex", "race"]].assign(label=(adult.income == ">50K") * 1, prediction=said * 1)
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(Path(folder) / "rows.csv", index=False)
        peer = run_peer("fairlearn_audit.py", Path(folder) / "rows.csv", RESAMPLES)

    def audit():
        return audit_fairness(rows.label, rows.prediction, rows[["sex", "race"]])

    seconds, crossed = max(timeit.repeat(audit, number=1, repeat=3)), audit().attributes[-1]
    difference = max(
        abs(crossed.group(group).rate(rate).value - value)
        for group, rates in peer["groups"].items()
        for rate, value in rates.items()
    )
    assert difference < 1e-9, f"The point values differ by {difference}."
    job = f"Rates with intervals, {len(peer['groups'])} groups"
    yield Comparison(job, "Fairlearn 0.15", "Seconds", seconds, peer["seconds"])


def compas(data):
    rows = pd.read_csv(data / "compas/compas-scores-two-years.csv")
    report = audit_fairness(rows.two_year_recid, rows.decile_score, rows[["race"]], threshold=5)
    rates = ["false_positive_rate", "false_negative_rate"]
    print(f"\n{report.headline}\n")
    print_table(
        ["Group", *rates],
        [[g.name, *(g.rate(rate) for rate in rates)] for g in report.attribute("race").groups],
    )


if __name__ == "__main__":
    compas(arguments(__doc__).parse_args().data)
