"""The four inputs: table, text, image and signal. Each is imported only when it is used."""

from pkgutil import resolve_name
from typing import Annotated, Any

import polars as pl
from pydantic import BeforeValidator, SerializeAsAny

from fullcycle.errors import FullcycleError
from fullcycle.inputs.base import Encoding, Input, Views
from fullcycle.inputs.signal import looks_like_signal
from fullcycle.params.train import Train
from fullcycle.schema.columns import Schema

_CLASSES = {
    "table": "fullcycle.inputs.table:Table",
    "text": "fullcycle.inputs.text:Text",
    "image": "fullcycle.inputs.image:Pictures",
    "signal": "fullcycle.inputs.signal:Signal",
    "audio": "fullcycle.inputs.audio:Audio",
    "tokens": "fullcycle.inputs.tokens:Tokens",
    "transfer": "fullcycle.inputs.transfer:Transfer",
}


def input_name(rows: pl.DataFrame, schema: Schema, settings: Train) -> str:
    """Which input suits these features."""
    kinds = {column.kind for column in schema.features}
    if files := kinds & {"image", "audio"}:
        if settings.input:
            raise FullcycleError("train.input is for tables, and this data is files. Remove it.")
        return files.pop()
    if settings.input:
        return settings.input
    if kinds == {"text"}:
        return "text"
    return "signal" if looks_like_signal(rows, schema.features) else "table"


def fit_input(rows: pl.DataFrame, schema: Schema, settings: Train) -> Input:
    kind = resolve_name(_CLASSES[input_name(rows, schema, settings)])
    return kind.fit(rows, schema.features, settings)


def _restore(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    name = "transfer" if "origin" in stored else stored.get("name")
    if name not in _CLASSES:
        raise ValueError(f"unknown input {name!r}")
    return resolve_name(_CLASSES[name]).model_validate(stored)


AnyInput = Annotated[SerializeAsAny[Input], BeforeValidator(_restore)]
AnyEncoding = Annotated[SerializeAsAny[Encoding], BeforeValidator(_restore)]

__all__ = ["AnyEncoding", "AnyInput", "Input", "Views", "fit_input", "input_name"]
