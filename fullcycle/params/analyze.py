"""How the model is diagnosed."""

from pydantic import PositiveInt

from fullcycle.params.section import Section


class Analyze(Section):
    max_slices: PositiveInt = 5
    """The most weak slices to report."""
