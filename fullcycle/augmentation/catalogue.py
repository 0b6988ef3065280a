"""The transforms by name, and which are worth a trial by default."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import polars as pl

from fullcycle.augmentation.context import Context, Transform
from fullcycle.data.address import is_callable, resolve_callable
from fullcycle.errors import FullcycleError, require_known
from fullcycle.params.augment import Augment
from fullcycle.schema.columns import ADDED, ROW
from fullcycle.schema.conform import conform, labels_in
from fullcycle.schema.frames import as_frame

JOINT = "+"
REPEAT, OVERSAMPLING, WITHOUT_SUSPECTS = "repeat", "oversampling", "without_suspects"
# For each input, modules whose STEPS can be chained, and transforms that work on whole tables.
_CHAINS = {
    "image": "fullcycle.augmentation.images",
    "audio": "fullcycle.augmentation.series",
    "signal": "fullcycle.augmentation.series",
    "text": "fullcycle.augmentation.text",
    "table": "fullcycle.augmentation.text",
}
_WHOLE = {
    "image": {"glyphs": "fullcycle.augmentation.glyphs:glyphs"},
    "table": {
        "interpolate": "fullcycle.augmentation.tables:interpolate",
        "synthesise": "fullcycle.augmentation.tables:synthesise",
    },
}
SUGGESTED = {
    "image": ["shift+rotate+zoom+elastic", "flip+shift+zoom+contrast"],
    "audio": ["speed+shift+gain", "noise"],
    "signal": ["speed+shift+gain", "noise"],
    "text": ["misspell+drop_words+swap_words"],
    "table": ["interpolate"],
}
# With more training rows than this, a trial costs much and seldom gains.
FEW_ROWS = 3_000


def default_recipes(kind: str, rows: int, from_scratch: bool, settings: Augment) -> list[str]:
    """`from_scratch` is whether a network must learn its features from these rows alone."""
    if settings.backgrounds:
        return ["background"]
    return SUGGESTED[kind][:1] if from_scratch and rows <= FEW_ROWS else []


def transform(recipe: str, kind: str, home: Path) -> Transform:
    if is_callable(recipe):
        return partial(_own, recipe, resolve_callable(recipe, home))
    chain, whole = import_module(_CHAINS[kind]), _WHOLE.get(kind, {})
    names = [name.strip() for name in recipe.split(JOINT)]
    known = [*chain.STEPS, *whole, REPEAT, OVERSAMPLING, WITHOUT_SUSPECTS]
    for name in names:
        require_known(name, known, f"{kind} transform", "augment.recipes")
        if name in (OVERSAMPLING, WITHOUT_SUSPECTS):
            raise FullcycleError(f"augment.recipes: {name} cannot be chained. List it by itself.")
    steps = [chain.STEPS[name] for name in names if name in chain.STEPS]

    def apply(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
        for name in filter(whole.__contains__, names):
            rows = resolve_name(whole[name])(rows, context)
        return chain.apply(steps, rows, context) if steps else rows

    return apply


def _own(
    name: str, generator: Callable[..., object], rows: pl.DataFrame, context: Context
) -> pl.DataFrame:
    """The user's function sees real rows of one part, so its rows count as made from that part."""
    schema = context.schema
    try:
        made = as_frame(generator(rows.drop(ADDED, strict=False), context.rng))
        typed = conform(made, schema, schema.features).with_columns(labels_in(made, schema))
        schema.task.encode(typed)
    except Exception as error:
        raise FullcycleError(
            f"augment.recipes: {name} failed: {error}. It must take a Polars frame and a NumPy "
            "generator, and return a frame with the features and the target."
        ) from error
    return typed.with_columns(rows[ROW].gather([at % rows.height for at in range(typed.height)]))
