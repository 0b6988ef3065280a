"""The Prefect server that a command reports to: a temporary one, or one that the user named."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from prefect.client.orchestration import get_client
from prefect.settings import get_current_settings

from fullcycle.errors import FullcycleError


def _start_sheltered() -> None:
    """Ctrl-C reaches child processes too, and a temporary server must live to record it."""
    if hasattr(signal, "pthread_sigmask"):
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # children inherit this
        try:
            get_client(sync_client=True)  # starts one, unless the user named a server
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def prefect_server() -> Iterator[None]:
    """Wrap the call of a flow in this. An outage becomes an error that the user can mend."""
    try:
        _start_sheltered()
        yield
    except (RuntimeError, httpx.HTTPError) as error:
        cause = error.__cause__ if isinstance(error, RuntimeError) else error
        if not isinstance(cause, httpx.HTTPError):
            raise
        url = httpx.URL(get_current_settings().api.url or "")
        raise FullcycleError(
            f"The Prefect server {url.netloc.decode()} does not answer ({type(cause).__name__}). "
            "Start it, or unset PREFECT_API_URL to use a temporary one. `dvc repro` needs none."
        ) from None
