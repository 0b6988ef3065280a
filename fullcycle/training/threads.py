"""Keeps iterative solvers on one thread."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[object]:
    """NumPy's, SciPy's and OpenMP's pools take turns in each step, and their idle threads spin.

    That makes a small fit ten times slower than it is on one thread.
    """
    return _controller().limit(limits=1)
