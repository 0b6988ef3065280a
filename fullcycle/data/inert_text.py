"""Keeps a spreadsheet from running users' text."""

import polars as pl

# A bare sign or a signed number is harmless. Text that is quoted already is quoted once more,
# so that `restored` gives back exactly what was written.
_FORMULA = r"^[\s']*([=@]|[-+].*[^\d.,eE\s+-])"


def inert(cells: pl.Series) -> pl.Series:
    """With an apostrophe before each text that looks like a formula."""
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return cells
    cells = cells.cast(pl.String)
    return ("'" + cells).zip_with(cells.str.contains(_FORMULA), cells).alias(cells.name)


def restored(texts: pl.Series) -> pl.Series:
    return texts.str.strip_prefix("'").zip_with(texts.str.contains(_FORMULA), texts)
