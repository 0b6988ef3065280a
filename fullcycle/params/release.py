"""What a model must show before it is released."""

from typing import Literal

from pydantic import Field

from fullcycle.params.fairness import Parity
from fullcycle.params.section import Names, Section, Share


class Audit(Parity):
    tolerance: Share = 0.1
    """The largest gap between two groups that counts as fair. `four_fifths` has its own, 0.2."""
    enforce_intersections: bool = False
    """Let combinations of attributes, such as race and sex together, decide the verdict too."""
    remedies: bool = True
    """After a failure, measure what each remedy would cost and gain."""


class Deploy(Section):
    margin: Share = 0.02
    """How much worse than the live model, as a share of its loss, one with newer data may be."""
    block_inconclusive: bool = False
    """Hold a model back unless its audit is shown to pass."""
    watch: Names = Field(default_factory=list)
    """Slices that must not get worse: a column's name, or a condition in SQL such as `age < 25`."""
    rollout: Literal["direct", "canary", "shadow"] = "direct"
    """How a model that passes replaces the live one: at once, or after a trial on real traffic."""
    share: Share = 0.1
    """The share of requests that a model on trial gets."""
