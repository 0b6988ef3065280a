"""When the model is trained again, and when the flows run."""

import re
from datetime import timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt

from fullcycle.params.section import Section
from fullcycle.params.time import Duration, parse_duration


class Retrain(Section):
    on_harm: bool = True
    """Retrain when labels show that performance or calibration has got worse."""
    growth: PositiveFloat | None = 0.25
    """Retrain when the new labels reach this share of the rows that the model learnt from."""
    min_labels: int = Field(default=200, ge=20)
    """Never retrain with fewer new labels than this."""
    cool_down: Duration = Field(default="1d", validate_default=True)
    """The least time between two retrainings. It doubles after one that changed nothing."""
    recent_rows: PositiveInt | None = None
    """Train on only this many of the newest rows. By default, on everything."""
    roll_back: bool = True
    """Go back when a new version proves worse than the one it replaced."""
    probation: NonNegativeInt = 5000
    """For how many labels a new version is compared with the one it replaced."""


def _cron_or_interval(given: Any) -> Any:
    if given is None or re.fullmatch(r"@\w+|(\S+ +){4}\S+", str(given).strip()):
        return given and given.strip()
    if (interval := parse_duration(given)) < timedelta(seconds=5):
        raise ValueError(f"{given!r} is too short. The least is 5s.")
    return interval


When = Annotated[str | timedelta | None, BeforeValidator(_cron_or_interval)]


class Schedule(Section):
    monitor: When = Field(default="15m", validate_default=True)
    """When traffic is checked: an interval such as `15m`, a cron line, or null for never."""
    retrain: When = "0 3 * * 1"
    """When the model is retrained whatever the alerts say, given enough new labels."""
    cycle: When = None
    """When the whole cycle runs, which picks up changes in `data.source`."""
    timezone: str = "UTC"
    """The zone of the cron lines, such as `Europe/Paris`."""
    work_pool: str | None = None
    """A Prefect work pool whose workers run the flows. Without one, `fullcycle up` runs them."""
