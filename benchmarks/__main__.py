"""Reruns each comparison with a peer, and writes the table in docs/benchmarks.md."""

import re
from importlib import import_module
from pathlib import Path

from benchmarks.comparison import HEADER
from benchmarks.harness import arguments, table_line

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
# Each has `versus(data)`, which yields comparisons.
MODULES = [
    *("tables", "cycle", "serving", "drift_speed", "drift_alarms"),
    *("fairness_audit", "fairness_mitigation", "slices", "wrong_labels"),
]


def write(comparison):
    """Replace the line of the same job, peer and measure, or else add it to the table."""
    page, line = PAGE.read_text(), table_line(comparison.cells)
    print(line, flush=True)
    same = re.escape(table_line(comparison.cells[:3]))
    if old := re.search(rf"^{same}.*$", page, re.MULTILINE):
        PAGE.write_text(page.replace(old[0], line))
    else:
        table = re.search(rf"{re.escape(table_line(HEADER))}\n(\|.*\n)*", page)[0]
        PAGE.write_text(page.replace(table, f"{table}{line}\n"))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=MODULES, default=MODULES)
    given = parser.parse_args()
    for name in given.only:
        for comparison in import_module(f"benchmarks.{name}").versus(given.data):
            write(comparison)
