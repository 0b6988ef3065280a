"""How the model is diagnosed."""

from pydantic import Field, PositiveFloat, PositiveInt

from fullcycle.params.section import Section


class Analyze(Section):
    max_slices: PositiveInt = 5
    """The most weak slices to report."""
    seconds_per_label: PositiveFloat | None = None
    """How long labelling one row takes, to give the data needed in hours too."""
    upstream: dict[str, str] = Field(default_factory=dict)
    """For ceiling analysis: each feature that another component makes, in the order of the
    components, with the column that holds its true value."""
    curves: bool = True
    """Draw learning and validation curves, which take most of the stage's time."""
