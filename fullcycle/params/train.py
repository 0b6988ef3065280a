"""Which models are tried, and how hard."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat
from pydantic import PositiveInt as Count

from fullcycle.params.section import Names, Section, Share, as_list

Effort = Literal["fast", "balanced", "best"]


class Train(Section):
    effort: Effort = "balanced"
    """How much work goes into the search and the diagnosis."""
    models: Names = Field(default_factory=list)
    """Families to try. By default the input and the effort choose."""
    seed: NonNegativeInt = 0
    """The same data, settings and seed give the same model on the same machine."""
