"""How live traffic is watched."""

from pydantic import PositiveInt

from fullcycle.params.section import Section


class Monitor(Section):
    window: PositiveInt = 1000
    """How many of the newest predictions are compared with the training data."""
