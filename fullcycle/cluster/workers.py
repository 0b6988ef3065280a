"""Hands work to Dask's workers. They share no files with us, and any of them may die."""

import hashlib
import logging
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from importlib.metadata import version
from tempfile import TemporaryDirectory
from typing import Any, Self
from uuid import uuid4

import cloudpickle
import distributed
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from fullcycle.cluster import OWN_MODULES, VARIABLE, Begin
from fullcycle.errors import FullcycleError

_LOOPBACK = "127.0.0.1"
_ALONE = f"To work on this machine alone, set {VARIABLE}=0."
_installed = cache(partial(version, "fullcycle"))
# Seeds and thread limits belong to a whole process, so a worker does one piece at a time.
_turn = threading.Lock()
_loaded: dict[str, Callable[[Any], Any]] = {}


def work(key: str, function: bytes, item: bytes, release: str) -> bytes:
    """Runs on a worker. Dask sees only bytes, which it neither inspects nor pickles again."""
    if release != _installed():
        raise FullcycleError(f"A worker has Fullcycle {_installed()}. Install {release} on each.")
    with _turn:
        if key not in _loaded:
            _loaded.clear()
            _loaded[key] = cloudpickle.loads(function)
        return cloudpickle.dumps(_loaded[key](cloudpickle.loads(item)))


class Workers:
    client_type: Any = distributed.Client
    task: Any = staticmethod(work)

    def __init__(self, client: Any) -> None:
        self._client, self._count = client, 1
        self._shared: Any = None

    @classmethod
    @contextmanager
    def connected(cls, where: str) -> Iterator[Self]:
        """`where` is a scheduler's address, or how many workers to start here."""
        for name in ("distributed", "distributed.client"):  # we word its failures ourselves
            logging.getLogger(name).setLevel(logging.CRITICAL)
        with ExitStack() as held:
            scheduler = held.enter_context(_local(int(where))) if where.isdecimal() else where
            try:
                client = held.enter_context(cls.client_type(scheduler, set_as_default=False))
            except (OSError, ValueError, TypeError) as error:
                raise FullcycleError(
                    f"The Dask scheduler {where} cannot be reached ({error}). {_ALONE}"
                ) from None
            yield cls(client)

    def room(self) -> int:
        return 2 * self._count

    @contextmanager
    def running(self, function: Callable[[Any], Any]) -> Iterator[Begin]:
        with _loss_named():
            if not (count := len(self._client.nthreads())):
                print(f"Waiting for a Dask worker. {_ALONE}", file=sys.stderr, flush=True)
                self._client.wait_for_workers(1)
        self._count, shared = max(count, 1), self._share(function)

        def begin(item: Any) -> Callable[[], Any]:
            arguments = f"loaded {shared.key}", shared, cloudpickle.dumps(item), _installed()
            return partial(_result, self._submit(self.task, *arguments, key=f"work-{uuid4().hex}"))

        yield begin

    def _share(self, function: Callable[[Any], Any]) -> Any:
        """The last one is kept, since an encoder is asked for again with each batch of rows."""
        for module in OWN_MODULES:
            cloudpickle.register_pickle_by_value(module)
        pickled = cloudpickle.dumps(function)
        key = f"fullcycle-{hashlib.sha256(pickled).hexdigest()}"
        if not self._shared or self._shared.key != key:
            # As a task it stays with the scheduler. Scattered data would die with its worker.
            self._shared = self._submit(bytes, pickled, key=key)
        return self._shared

    def _submit(self, *arguments: Any, key: str) -> Any:
        with _loss_named(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(*arguments, key=key)


def _result(future: Any) -> Any:
    with _loss_named():
        return cloudpickle.loads(future.result())


@contextmanager
def _loss_named() -> Iterator[None]:
    try:
        yield
    except distributed.KilledWorker:
        raise FullcycleError(
            "One piece of work ended every Dask worker that took it, most likely for lack of "
            f"memory. Give each worker more. {_ALONE}"
        ) from None
    except ModuleNotFoundError as error:
        raise FullcycleError(
            f"A Dask worker lacks a module ({error}). Install it on each. {_ALONE}"
        ) from None
    except CancelledError, CommClosedError, ClosedClientError:
        raise FullcycleError(f"The Dask scheduler was lost. Run it again. {_ALONE}") from None


@contextmanager
def _local(workers: int) -> Iterator[Any]:
    """A scheduler runs any code that it is sent, so this one takes only our own certificate."""
    with (
        TemporaryDirectory() as folder,
        distributed.LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=None,
            host=_LOOPBACK,
            security=True,
            dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=folder,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster
