"""Reads a CSV body as `fullcycle predict` reads a file. It is imported when the first one comes."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from fullcycle.data.formats.delimited import read_delimited
from fullcycle.data.formats.reading import Reading
from fullcycle.data.spelling import Speller
from fullcycle.serving.refusal import RefusalError
from fullcycle.serving.rows import Row
from fullcycle.serving.service import Service

_PACKED_TABLES = b"PAR1\x15", b"PK\x03\x04"


def read_table(body: bytes, service: Service) -> list[Row]:
    if body.startswith(_PACKED_TABLES):
        raise RefusalError(
            415, "Send a table as JSON or CSV. `fullcycle predict` takes Parquet and Excel files."
        )
    settings, schema = service.workspace.params.data, service.model.schema
    order = settings.columns or schema.source_names
    reading = Reading(settings, order, schema.task.targets, known=[*order], where="The CSV")
    parts: list[pl.DataFrame] = []
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "body.csv").write_bytes(body)
        try:
            for part in read_delimited(path, reading):
                parts.append(part)
                service.limit_rows(sum(each.height for each in parts))
        except (UnicodeError, csv.Error) as error:
            raise RefusalError(400, f"The body is not CSV in UTF-8: {error}.") from None
    if not parts:
        return []
    speller = Speller(reading, {column.name: column for column in schema.columns})
    speller.study(rows := pl.concat(parts))
    return speller.respell(rows).to_dicts()
