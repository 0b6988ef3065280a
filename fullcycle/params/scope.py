"""What the project is for."""

from fullcycle.params.section import Section


class Scope(Section):
    metric: str | None = None
    """The one number that models are judged by. By default the task chooses."""
    goal: float | None = None
    """The value of the metric that would be good enough."""
    floor: float | None = None
    """A model whose test score is worse than this is never released."""
    baseline: float | None = None
    """The metric as people or a rival system reach it, or a guess at the best possible."""
    intended_use: str = ""
    """What the predictions are for. Printed on the model card."""
    foreseen_harms: str = ""
    """Who could be hurt by a wrong prediction, and how. Printed on the model card."""
    fallback_plan: str = ""
    """What to do when the model cannot be trusted. Printed on the model card."""
