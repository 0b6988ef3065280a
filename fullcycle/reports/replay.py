"""How three ways of retraining would have done on labelled history."""

from pydantic import computed_field

from fullcycle.stats.estimate import Estimate
from fullcycle.storage import Document, Record


class Strategy(Record):
    retrains: int
    released: int
    """How many of the retrained models were put to use."""
    score: Estimate | None
    loss: Estimate


class ReplayReport(Document):
    folder: str
    """The copy of the project, with the policy's history."""
    metric: str
    rows: int
    steps: int
    label_delay: int
    alerts: int
    rollbacks: int
    strategies: dict[str, Strategy]
    """`never`, `policy` and, unless it was skipped, `always`."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def share_of_gain(self) -> dict[str, float]:
        """What the policy gets of the gain from always retraining, in the metric and the loss."""
        if "always" not in self.strategies:
            return {}
        ordered = [self.strategies[name] for name in ("never", "policy", "always")]
        found = {}
        for name, values in (
            (self.metric, [s.score for s in ordered]),
            ("loss", [s.loss for s in ordered]),
        ):
            never, policy, always = values
            # A gain that is lost in the noise has no shares.
            if never and policy and always and not never.low <= always.value <= never.high:
                found[name] = (policy.value - never.value) / (always.value - never.value)
        return found
