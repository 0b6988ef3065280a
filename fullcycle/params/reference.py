"""Every setting, with its default and its meaning, read from the models themselves."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

from fullcycle.params import Params
from fullcycle.params.section import Section
from fullcycle.storage import Record


class Setting(Record):
    key: str
    default: Any
    choices: list[str]
    meaning: str


def all_settings(section: type[Section] = Params, prefix: str = "") -> Iterator[Setting]:
    meanings = _docstrings(section)
    for name, field in section.model_fields.items():
        key, kinds = prefix + (field.alias or name), (field.annotation, *get_args(field.annotation))
        if inner := [k for k in kinds if inspect.isclass(k) and issubclass(k, Section)]:
            if meanings.get(name):
                yield Setting(key=key, default=None, choices=[], meaning=meanings[name])
            yield from all_settings(inner[0], f"{key}.")
            continue
        yield Setting(
            key=key,
            default=None if field.is_required() else field.get_default(call_default_factory=True),
            choices=[
                str(c) for kind in kinds if get_origin(kind) is Literal for c in get_args(kind)
            ],
            meaning=meanings.get(name, ""),
        )


def _docstrings(section: type[Section]) -> dict[str, str]:
    """pydantic can do this too, but at import, where every stage would pay for it."""
    found = {}
    for parent in reversed(section.__mro__[: section.__mro__.index(Section)]):
        (definition,) = ast.parse(inspect.getsource(parent)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = " ".join(text.split())
    return found
