"""What a model must show before it is released."""

from fullcycle.params.section import Section, Share


class Audit(Section):
    tolerance: Share = 0.1
    """The largest gap between two groups that counts as fair."""


class Deploy(Section):
    margin: Share = 0.02
    """How much worse than the live model, as a share of its loss, one with newer data may be."""
