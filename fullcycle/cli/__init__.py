"""The `fullcycle` command."""

import atexit
import gc
import os
import re
import signal
import sys
from importlib.metadata import version
from pkgutil import resolve_name

from fullcycle.errors import FullcycleError


def main() -> None:
    # Imports make millions of objects that all live on. Searching them for garbage, as they are
    # made and again at exit, takes a third of a short stage's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Unwind as for Ctrl-C, so that scratch files and child processes are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _dispatch(sys.argv[1:])
    except FullcycleError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {where}{error.strerror or error}.")
    except Exception as error:
        # Polars reports a full disk as an error of its own.
        if not (code := re.search(r"\(os error (\d+)\)", str(error))):
            raise
        sys.exit(f"Error: {os.strerror(int(code[1]))}.")


def _dispatch(words: list[str]) -> None:
    match words:
        case ["--version"]:
            print(version("fullcycle"))
        case ["stage", name] if name.isalpha():
            # DVC starts this many times in a run, and it needs no parser.
            resolve_name("fullcycle.cli.stage:stage")(name)
        case _:
            resolve_name("fullcycle.cli.app:build_app")(words[0] if words else None)()
