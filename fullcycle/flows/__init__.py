"""Prefect flows over the graph in dvc.yaml.

Prefect reads its settings when it is imported, so the defaults are set here.
"""

import os

_DEFAULTS = {
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "true",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
    # Fullcycle reports failures itself, without a traceback.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
}
for name, value in _DEFAULTS.items():
    os.environ.setdefault(name, value)
