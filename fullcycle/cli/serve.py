"""`fullcycle serve`"""

from typing import Annotated

import typer

from fullcycle.serving.launch import launch
from fullcycle.workspace import Workspace


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs a token in FULLCYCLE_TOKEN.")
    ] = "127.0.0.1",
    workers: Annotated[int, typer.Option(min=1, help="How many processes answer.")] = 1,
) -> None:
    """Serve the live model and the dashboard."""
    launch(Workspace.find(), "fullcycle.serving.app:project_app", host, port, workers)
