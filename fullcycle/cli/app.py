"""The table of subcommands. Each is imported only when it is called."""

from pkgutil import resolve_name

import typer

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
