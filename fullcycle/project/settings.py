"""Edits params.yaml."""

import io
from importlib.resources import files
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError

from fullcycle.errors import FullcycleError
from fullcycle.params import Params
from fullcycle.storage import write_text


class SettingsFile:
    """A project's file, or else the template, edited in a way that keeps its comments."""

    def __init__(self, path: Path | None = None) -> None:
        self._yaml = YAML()
        self._yaml.width = 4096
        self._yaml.representer.add_representer(
            type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
        )
        source = path or files("fullcycle.project") / "template" / "params.yaml"
        self._document = self._yaml.load(source.read_text(encoding="utf-8"))

    def set(self, key: str, value: Any) -> None:
        # A column's name may hold dots, and comes last: data.types.emp.var.rate
        *parents, name = key.split(".", 2)
        section = self._document
        for parent in parents:
            if not isinstance(section.get(parent), dict):
                section[parent] = CommentedMap()
            section = section[parent]
        if isinstance(value, list):
            value = CommentedSeq(value)
            value.fa.set_flow_style()
        if isinstance(old := section.get(name), CommentedSeq) and not old.fa.flow_style():
            # ruamel would write the comment of a list of several lines into the new value.
            section.ca.items.pop(name, None)
        section[name] = value

    def assign(self, assignment: str) -> None:
        """Apply KEY=VALUE, where the value is YAML."""
        key, equals, text = assignment.partition("=")
        if not equals:
            raise FullcycleError(f"--set {assignment}: write KEY=VALUE, as in train.effort=fast.")
        try:
            value = YAML(typ="safe").load(text)
        except YAMLError:
            value = text
        # DVC cannot read an unquoted date.
        self.set(key.strip(), text if hasattr(value, "isoformat") else value)

    def checked(self, origin: str = "init") -> Params:
        return Params.parse(YAML(typ="safe").load(self.text()), origin)

    def text(self) -> str:
        stream = io.StringIO()
        self._yaml.dump(self._document, stream)
        return stream.getvalue()


def write_settings(path: Path, changes: dict[str, Any]) -> None:
    """`changes` have dotted names. The file stays as it is unless the result is valid."""
    settings = SettingsFile(path)
    for key, value in changes.items():
        settings.set(key, value)
    settings.checked(path.name)
    write_text(path, settings.text())
