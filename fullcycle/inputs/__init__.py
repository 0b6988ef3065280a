"""The four inputs. Each is imported only when it is used."""

from pkgutil import resolve_name
from typing import Annotated, Any

import polars as pl
from pydantic import BeforeValidator, SerializeAsAny

from fullcycle.inputs.base import Input, Views
from fullcycle.params.train import Train
from fullcycle.schema.columns import Schema

_INPUTS = {
    "table": "fullcycle.inputs.table:Table",
}


def input_name(schema: Schema) -> str:
    """Which input suits these features."""
    return "table"


def fit_input(rows: pl.DataFrame, schema: Schema, settings: Train) -> Input:
    return resolve_name(_INPUTS[input_name(schema)]).fit(rows, schema.features, settings)


def _restore(stored: Any) -> Any:
    if isinstance(stored, dict) and stored.get("name") in _INPUTS:
        return resolve_name(_INPUTS[stored["name"]]).model_validate(stored)
    return stored


AnyInput = Annotated[SerializeAsAny[Input], BeforeValidator(_restore)]

__all__ = ["AnyInput", "Input", "Views", "fit_input", "input_name"]
