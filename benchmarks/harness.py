"""What every benchmark needs: its arguments, a timer, and peers in environments of their own."""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import chain
from pathlib import Path

from fullcycle import telemetry

PEERS = Path(__file__).parent / "peers"
PEER_SWITCHES = {
    "BENTOML_DO_NOT_TRACK": "True",
    "EVIDENTLY_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "NML_DISABLE_USAGE_LOGGING": "1",
    "ZENML_ANALYTICS_OPT_IN": "false",
}


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=lambda text: Path(text).resolve(), help="the data folder")
    return parser


def environment():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return os.environ | telemetry.SWITCHES | PEER_SWITCHES | {"PATH": path}


def timed(*command, cwd=None):
    """Run a command to its end. Returns its seconds and what it printed."""
    start = time.perf_counter()
    done = subprocess.run(
        [str(part) for part in command], cwd=cwd, env=environment(), capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}\n{done.stderr}")
    return time.perf_counter() - start, done.stdout


def peer_command(script, *args):
    """uv builds the peer's environment from the requirements at the top of its script."""
    return ["uv", "run", "--quiet", "--compile-bytecode", "--script", PEERS / script, *args]


def run_peer(script, *args, cwd=None):
    """Run a script of peers/, which times its own job and prints JSON as its last line."""
    return json.loads(timed(*peer_command(script, *args), cwd=cwd)[1].splitlines()[-1])


def read_report(project, stage):
    return json.loads((project / "reports" / f"{stage}.json").read_text())


def table_line(cells):
    return "| " + " | ".join(map(str, cells)) + " |"


def print_table(header, rows):
    for row in chain([header, ["---"] * len(header)], rows):
        print(table_line(row), flush=True)
