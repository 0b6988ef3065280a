"""Who may use the server: this computer or holders of the token, and never another web site."""

import base64
import hmac
import ipaddress
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from fullcycle.errors import FullcycleError
from fullcycle.serving.refusal import RefusalError

TOKEN_VARIABLE = "FULLCYCLE_TOKEN"
_SHORTEST_TOKEN = 16
# Orchestrators probe these without credentials.
_PROBES = frozenset({"/health", "/ready", "/ping", "/v2/health/live", "/v2/health/ready"})

Headers = Mapping[bytes, bytes]


@dataclass(frozen=True)
class Access:
    token: bytes | None = None

    @classmethod
    def from_environment(cls) -> Self:
        return cls(os.environ.get(TOKEN_VARIABLE, "").strip().encode() or None)

    def require_fit_for(self, host: str) -> None:
        if len(self.token or b"") < _SHORTEST_TOKEN and (self.token or not is_loopback(host)):
            raise FullcycleError(
                f"Serving on {host or 'every address'} needs a token of at least "
                f"{_SHORTEST_TOKEN} characters. Make one with "
                f"`export {TOKEN_VARIABLE}=$(openssl rand -hex 24)`."
            )

    def check(self, method: str, path: str, headers: Headers) -> None:
        if _is_from_another_site(method, headers):
            raise RefusalError(403, "Requests from other web sites are refused.")
        if self.token is None:
            # A site can point its own name at 127.0.0.1, but cannot change the name that it sends.
            if not _names_loopback(headers.get(b"host", b"localhost")):
                raise RefusalError(
                    403, f"Use localhost, or set {TOKEN_VARIABLE} to serve under another name."
                )
        elif path not in _PROBES and not hmac.compare_digest(_presented(headers), self.token):
            raise RefusalError(
                401,
                "Send the token as `Authorization: Bearer TOKEN`. "
                "In a browser, give it as the password, with any user name.",
            )


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@lru_cache(maxsize=16)
def _names_loopback(header: bytes) -> bool:
    host = header.decode("latin-1")
    return is_loopback(host[1:].partition("]")[0] if host[:1] == "[" else host.partition(":")[0])


def _is_from_another_site(method: str, headers: Headers) -> bool:
    """Browsers say where a request comes from. Other programs send neither header."""
    if site := headers.get(b"sec-fetch-site"):
        followed_link = method == "GET" and headers.get(b"sec-fetch-dest") == b"document"
        return site not in (b"same-origin", b"none") and not followed_link
    origin = headers.get(b"origin")
    return origin is not None and origin.partition(b"://")[2] != headers.get(b"host")


def _presented(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get(b"authorization", b"").partition(b" ")
    if scheme.lower() != b"basic":
        return credentials.strip() if scheme.lower() == b"bearer" else b""
    try:
        return base64.b64decode(credentials).partition(b":")[2]
    except ValueError:
        return b""
