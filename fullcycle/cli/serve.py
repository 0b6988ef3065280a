"""`fullcycle serve`"""

import uvicorn

from fullcycle.serving.app import create_app
from fullcycle.workspace import Workspace


def serve(port: int = 8000) -> None:
    """Serve the live model and the dashboard."""
    uvicorn.run(create_app(Workspace.find()), host="127.0.0.1", port=port)
