"""How live traffic is watched."""

from pydantic import Field, PositiveInt

from fullcycle.params.section import Names, Section, Share
from fullcycle.params.time import Duration


class Monitor(Section):
    window: PositiveInt | Duration = Field(default=1000, union_mode="left_to_right")
    """Predictions in each window, or its length in time, such as `1h` or `7d`."""
    min_shift: Share = 0.1
    """The share of rows that must move for drift to matter; a quarter of it if missing or new."""
    min_harm: float = Field(default=0.1, ge=0)
    """How much the model's error must grow, as a share of itself, to matter."""
    false_alarms: float = Field(default=0.1, gt=0, lt=1)
    """The most that the chance of any false alert may be, over 100 windows of steady traffic."""
    ignore: Names = Field(default_factory=list)
    """Columns that never raise an alert."""
    webhook: str | None = Field(default=None, pattern=r"^(https?://\S+|\$\w+)$")
    """Where alerts are posted: a URL, or `$NAME` for an environment variable that holds one."""

    @property
    def drift_false_alarms(self) -> float:
        """Drift has half of the allowance, and the checks of performance share the rest."""
        return self.false_alarms / 2

    @property
    def performance_false_alarms(self) -> float:
        """For each of real performance, calibration and the estimate."""
        return self.false_alarms / 6
