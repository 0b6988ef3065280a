"""The `fullcycle` command. Each subcommand is imported only when it is called."""

import atexit
import gc
import signal
import sys
from importlib.metadata import version
from pkgutil import resolve_name

import typer

from fullcycle.errors import FullcycleError

# A function, or a Typer app of further subcommands.
COMMANDS = {
    "init": "fullcycle.cli.init:init",
    "run": "fullcycle.cli.run:run",
    "status": "fullcycle.cli.status:status",
    "predict": "fullcycle.cli.predict:predict",
    "feedback": "fullcycle.cli.feedback:feedback",
    "log": "fullcycle.cli.log:log",
    "models": "fullcycle.cli.models:models",
    "serve": "fullcycle.cli.serve:serve",
    "errors": "fullcycle.cli.errors:errors",
    "monitor": "fullcycle.cli.monitor:monitor",
    "improve": "fullcycle.cli.improve:improve",
    "retrain": "fullcycle.cli.retrain:retrain",
    "replay": "fullcycle.cli.replay:replay",
    "up": "fullcycle.cli.up:up",
    "check": "fullcycle.cli.check:check",
    "settings": "fullcycle.cli.settings:settings",
    "stage": "fullcycle.cli.stage:stage",
}


def main() -> None:
    if sys.argv[1:] == ["--version"]:
        print(version("fullcycle"))
        return
    # Imports make millions of objects that all live on. Searching them for garbage, as they are
    # made and again at exit, takes a third of a short stage's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Unwind as for Ctrl-C, so that scratch files and child processes are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        build_app(sys.argv[1] if sys.argv[1:] else None)()
    except FullcycleError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {where}{error.strerror or error}.")


def build_app(wanted: str | None = None) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Take labelled data through the whole life of an ML project.")(lambda: None)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        command = resolve_name(COMMANDS[name])
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app
