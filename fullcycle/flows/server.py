"""Words the failure of a Prefect server that the user named."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from prefect.settings import get_current_settings

from fullcycle.errors import FullcycleError


@contextmanager
def outage_named() -> Iterator[None]:
    try:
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
