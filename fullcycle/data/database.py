"""Reads the result of a SQL query. It is imported only for such a source."""

import re
from pathlib import Path
from urllib.parse import quote

import polars as pl
import sqlalchemy

from fullcycle.data import address
from fullcycle.data.fetch import hiding_secrets
from fullcycle.errors import FullcycleError
from fullcycle.schema.frames import distinct_names


def read_query(source: str, query: str, home: Path) -> pl.DataFrame:
    """Nothing is committed, so a query cannot change the database by accident."""
    filled, secrets = address.expand(source)
    with hiding_secrets(source, secrets):
        for secret in secrets.values():
            filled = filled.replace(f":{secret}@", f":{quote(secret, safe='')}@")
        url = sqlalchemy.make_url(filled)
        if url.get_backend_name() == "sqlite" and url.database:
            if not (file := home / url.database).is_file():
                raise FullcycleError(f"There is no database at {file}.")
            url = url.set(database=file.resolve().as_uri(), query={"mode": "ro", "uri": "true"})
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
        if re.fullmatch(r"[\w.]+", query):
            query = f"SELECT * FROM {query}"
        with engine.connect() as connection:
            result = connection.execution_options(no_parameters=True).exec_driver_sql(query)
            names, rows = distinct_names(list(result.keys())), result.all()
    columns = {name: [row[place] for row in rows] for place, name in enumerate(names)}
    return pl.DataFrame(columns, strict=False)
