"""How live traffic is watched."""

from datetime import timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from fullcycle.params.section import Names, Section, Share
from fullcycle.params.time import parse_duration


def _rows_or_time(given: Any) -> int | timedelta:
    size = int(given) if str(given).lstrip("-").isdigit() else parse_duration(given)
    if size < 1 if isinstance(size, int) else size < timedelta(seconds=1):
        raise ValueError(f"{given!r} is too small. Give a number of rows, or a time such as 1h.")
    return size


class Monitor(Section):
    window: Annotated[int | timedelta, BeforeValidator(_rows_or_time)] = 1000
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
