"""Checks that KServe's, Triton's and MLflow's own clients get the answers that Python gives,
from an export that runs in a clean environment with only its own requirements.
"""

import json
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.harness import arguments, print_table, run_peer, timed
from benchmarks.load import running
from benchmarks.serving import adult_project
from fullcycle.release.loading import load

parser = arguments(__doc__)
parser.add_argument("--projects", type=Path, help="keeps trained projects between runs")
given = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    project = adult_project(given.data, (given.projects or folder).resolve())
    rows = pl.read_csv(project / "test.csv").drop("income").head(200)
    rows.write_csv(folder / "rows.csv")
    timed("fullcycle", "models", "export", folder / "export", cwd=project)
    timed("uv", "venv", folder / "venv")
    python = folder / "venv/bin/python"
    timed("uv", "pip", "install", "--python", python, "-r", folder / "export/requirements.txt")
    body = json.dumps(rows.row(0, named=True))
    with running([python, "serve.py"], body, folder / "export", PYTHONPATH="") as server:
        answers = run_peer("inference_clients.py", server.port, "adult", folder / "rows.csv")
    expected = load(project).predict(rows)["prediction"].to_list()
    print_table(["Client", "Agrees"], [(name, each == expected) for name, each in answers.items()])
    assert all(each == expected for each in answers.values())
