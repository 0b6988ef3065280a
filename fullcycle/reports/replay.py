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
    higher_is_better: bool = True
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
        for name, rises, (never, policy, always) in (
            (self.metric, self.higher_is_better, [s.score for s in ordered]),
            ("loss", False, [s.loss for s in ordered]),
        ):
            if not (never and policy and always):
                continue
            # A loss, or a gain that is lost in the noise, has no shares.
            if always.value > never.high if rises else always.value < never.low:
                found[name] = (policy.value - never.value) / (always.value - never.value)
        return found
