"""Makes and runs a project through the commands that a user types."""

import io
import tempfile
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from benchmarks.harness import timed
from fullcycle.stages.runner import run_stage
from fullcycle.workspace import Workspace


@contextmanager
def project(source, *options):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        timed("fullcycle", "init", root, "--data", source, *options)
        yield root


@contextmanager
def table_files(table):
    with tempfile.TemporaryDirectory() as folder:
        yield table.write(Path(folder))


def table_project(table, files, *options):
    task = ["--task", "regression"] if table.metric == "rmse" else []
    named = ["--test-data", files[1], "--target", table.target, "--metric", table.metric]
    return project(files[0], *named, *task, *options)


def run_stages(root, *names):
    """In this process, which spares each stage its imports."""
    with redirect_stdout(io.StringIO()):
        for name in names:
            run_stage(Workspace(root), name)


def time_stage(root, stage):
    """The seconds of one stage as DVC runs it, imports included, with its inputs up to date."""
    return timed("fullcycle", "stage", stage, cwd=root)[0]
