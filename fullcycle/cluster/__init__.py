"""One `spread`, which does its work here or, inside `using`, on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain, islice
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, Protocol

from fullcycle.errors import FullcycleError

type Begin[Item, Result] = Callable[[Item], Callable[[], Result]]
"""Starts the work on an item, and gives a function that waits for its result."""

VARIABLE = "FULLCYCLE_CLUSTER"
OWN_MODULES: set[ModuleType] = set()
"""The user's code, which no worker has installed, and so is sent along."""


class Pool(Protocol):
    def room(self) -> int:
        """How many items may be under way at once."""

    def running(self, function: Callable[[Any], Any]) -> AbstractContextManager[Begin]: ...


# Not a global, so that a server's threads never hand a request to the cluster.
_connect: ContextVar[Callable[[], Pool] | None] = ContextVar("cluster", default=None)


@contextmanager
def using(
    setting: int | str | None = None, pool: str = "fullcycle.cluster.workers:Workers"
) -> Iterator[None]:
    """The cluster is reached, or started, only when there is work for it."""
    where = str(os.environ.get(VARIABLE) or setting or 0)
    with ExitStack() as held:

        @cache
        def connect() -> Pool:
            try:
                return held.enter_context(resolve_name(pool).connected(where))
            except ImportError:
                raise FullcycleError(
                    f"A cluster needs Dask. Install 'fullcycle[dask]', or set {VARIABLE}=0."
                ) from None

        if where != "0" and not _connect.get():
            held.callback(_connect.reset, _connect.set(connect))
        yield


def is_in_use() -> bool:
    return _connect.get() is not None


def spread[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int = 1
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order. Only a few items are taken ahead of the results.

    `function` goes to each worker once, so it should hold whatever is large and shared. It may be
    run twice, and on a copy, so only its result may matter. `threads` do the work with no cluster.
    """
    rest = iter(items)
    first = list(islice(rest, 2))
    items = chain(iter(first), rest)
    several, connect = len(first) > 1, _connect.get()
    del first
    if several and connect:
        with connect().running(function) as begin:
            yield from _in_order(begin, items, connect().room)
    elif several and threads > 1:
        with ThreadPoolExecutor(threads) as own:
            yield from _in_order(
                lambda item: own.submit(function, item).result, items, lambda: threads
            )
    else:
        yield from ((item, function(item)) for item in items)


def together[Result](jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """The results of jobs that share their data, which then travels once."""
    return [result for _, result in spread(partial(_run_one, jobs), range(len(jobs)))]


def _run_one[Result](jobs: Sequence[Callable[[], Result]], number: int) -> Result:
    return jobs[number]()


def _in_order[Item, Result](
    begin: Begin[Item, Result], items: Iterable[Item], room: Callable[[], int]
) -> Iterator[tuple[Item, Result]]:
    begun: deque[tuple[Item, Callable[[], Result]]] = deque()

    def finish_all_but(count: int) -> Iterator[tuple[Item, Result]]:
        while len(begun) > count:
            item, wait = begun.popleft()
            yield item, wait()

    for item in items:
        begun.append((item, begin(item)))
        yield from finish_all_but(room() - 1)
    yield from finish_all_but(0)
