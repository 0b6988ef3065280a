"""The one error that users see, and helpers for wording it."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class FullcycleError(Exception):
    """Something the user can mend. The message says what, where and how."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(name: str, known: Sequence[str]) -> str:
    """A sentence that offers the valid name nearest to `name`, or else lists them."""
    by_folded = {option.casefold(): option for option in known}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        found = by_folded[nearest[0]]
        quoting = f""" In a list of names, write it as '"{found}"'.""" if "," in found else ""
        return f"Did you mean {found!r}?{quoting}"
    return f"Choose from {listing(known, most=20)}."


def require_known(name: str, known: Sequence[str], what: str, where: str) -> None:
    """Refuse a name that is not in `known`; `where` is the setting or file that gave it."""
    if name not in known:
        raise FullcycleError(f"{where}: there is no {what} {name!r}. {suggestion(name, known)}")
