"""How the test result is stated."""

from pydantic import Field

from fullcycle.params.section import Section


class Evaluate(Section):
    confidence: float = Field(default=0.95, ge=0.5, lt=1)
    """How often an interval holds the true score."""
