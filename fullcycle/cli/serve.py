"""`fullcycle serve`"""

from fullcycle.cli.listening import Host, Port, Workers
from fullcycle.serving.launch import launch
from fullcycle.workspace import Workspace


def serve(
    port: Port = 8000,
    host: Host = "127.0.0.1",
    workers: Workers = 1,
) -> None:
    """Serve the live model and the dashboard."""
    launch(Workspace.find(), "fullcycle.serving.app:project_app", host, port, workers)
