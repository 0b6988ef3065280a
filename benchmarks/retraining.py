"""Replays Electricity and Bank Marketing: never retraining, the default policy, and always."""

import json
import subprocess
import tempfile

from benchmarks import harness

PROJECTS = {
    "electricity": ("electricity/electricity.csv", "--target", "class"),
    "bank": ("bank_marketing/bank-additional-full.csv", "--target", "y", "--ignore", "duration"),
}


def replay(data, name, window, settings):
    source, *options = PROJECTS[name]
    for setting in (f"monitor.window={window}", *settings):
        options += ["--set", setting]
    with tempfile.TemporaryDirectory() as folder:
        options += ["--data", data / source, "--time", "row_order", "--effort", "fast"]
        harness.timed("fullcycle", "init", folder, *options)
        words = "fullcycle", "replay", "--json"
        printed = subprocess.check_output(words, cwd=folder, env=harness.environment())
    found = json.loads(printed)
    for strategy, each in found["strategies"].items():
        shares = [f"{n} {s:.0%}" for n, s in found["share_of_gain"].items() if strategy == "policy"]
        score = f"{found['metric']} {each['score']['value']:.3f}"
        loss = f"{each['loss']['value']:.3f}"
        yield name, strategy, each["retrains"], each["released"], score, loss, ", ".join(shares)


if __name__ == "__main__":
    parser = harness.arguments(__doc__)
    parser.add_argument("--only", nargs="*", default=list(PROJECTS), choices=list(PROJECTS))
    parser.add_argument("--window", type=int, default=1000)
    parser.add_argument("--set", action="append", default=[], help="as in `fullcycle init`")
    given = parser.parse_args()
    header = ["Data", "Retraining", "Retrains", "Released", "Metric", "Log loss", "Share of gain"]
    rows = (row for name in given.only for row in replay(given.data, name, given.window, given.set))
    harness.print_table(header, rows)
