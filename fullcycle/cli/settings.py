"""`fullcycle settings`"""

import json
from typing import Annotated

import typer

from fullcycle.cli.output import AsJson, print_json, print_table
from fullcycle.params.reference import Setting, all_settings

HEADER = ["Setting", "Default", "Meaning"]


def settings(
    word: Annotated[
        str, typer.Argument(help="Show only the settings with this in their name.")
    ] = "",
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a Markdown page.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the settings of params.yaml."""
    found = [setting for setting in all_settings() if word in setting.key]
    if as_json:
        print_json(found)
    elif markdown:
        print("# Settings\n\nEach key of `params.yaml`, from `fullcycle settings --markdown`.\n")
        rows = [(f"`{key}`", f"`{default}`", meaning) for key, default, meaning in map(_row, found)]
        for row in [HEADER, ["---"] * len(HEADER), *rows]:
            print("|", " | ".join(cell.replace("|", r"\|") for cell in row), "|")
    else:
        print_table(HEADER, map(_row, found))


def _row(setting: Setting) -> tuple[str, str, str]:
    choices = f" One of `{'`, `'.join(setting.choices)}`." if setting.choices else ""
    return setting.key, json.dumps(setting.default, default=str), setting.meaning + choices
