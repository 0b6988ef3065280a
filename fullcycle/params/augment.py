"""What may be added to the training rows, and how `improve` searches."""

from typing import Any

from pydantic import Field, PositiveFloat, PositiveInt

from fullcycle.params.section import Names, Section, Share


class Augment(Section):
    recipes: Names | None = None
    """Recipes to try: transforms joined by `+`, or your own `module:function`.
    By default the input and its size choose, and `[]` tries none."""
    always: bool = False
    """Keep the best recipe even if dev rows do not gain from it."""
    copies: PositiveInt | None = None
    """New rows for each real one. By default, more for small data."""
    strength: PositiveFloat = Field(default=1.0, le=3)
    """Scales every distortion."""
    classes: Names = Field(default_factory=list)
    """Make new rows only for these classes."""
    where: list[dict[str, Any]] = Field(default_factory=list)
    """Make new rows only for this slice: its `conditions`, as in `reports/analyze.json`."""
    backgrounds: str | None = None
    """A folder or archive of background recordings, for the transform `background`."""
    fonts: str | None = None
    """A folder of fonts, for the transform `glyphs`. By default the system's."""
    rare_share: Share = 0.2
    """Oversampling is tried for classes smaller than this share of the largest. 0 turns it off."""
    seed: int = Field(default=0, ge=0)
    """The same seed gives the same new rows."""


class Improve(Section):
    trials: PositiveInt = 8
    """The most experiments that `fullcycle improve` runs."""
    pin: Names = Field(default_factory=list)
    """Settings, or whole sections, that it must leave alone."""
