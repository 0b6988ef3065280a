"""What may be added to the training rows."""

from fullcycle.params.section import Section, Share


class Augment(Section):
    rare_share: Share = 0.2
    """Oversampling is tried for classes smaller than this share of the largest. 0 turns it off."""
