"""Serves the folder that `fullcycle models export` wrote, which holds this package."""

import argparse
import sys
from pathlib import Path
from pkgutil import resolve_name

from starlette.types import ASGIApp

from fullcycle.errors import FullcycleError
from fullcycle.release.registry import ExportedRegistry
from fullcycle.serving.launch import launch
from fullcycle.workspace import Workspace

FOLDER = Path(__file__).resolve().parents[2]


def make_app() -> ASGIApp:
    """Imported only now, after `launch` has prepared the process."""
    create_app = resolve_name("fullcycle.serving.app:create_app")
    return create_app(Workspace(FOLDER), ExportedRegistry(FOLDER))


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve the model in this folder.")
    parser.add_argument("--host", default="127.0.0.1", help="other addresses need FULLCYCLE_TOKEN")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--workers", type=int, default=1)
    try:
        launch(Workspace(FOLDER), f"{__name__}:make_app", **vars(parser.parse_args()))
    except FullcycleError as error:
        sys.exit(f"Error: {error}")
