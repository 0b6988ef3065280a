"""Where the monitor's windows stand along a chart."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate, pairwise
from typing import Any, Self

from fullcycle.dashboard.charts.figures import named_axis, rule, time_axis
from fullcycle.reports.monitor import Window

MOST_RELEASES = 12
# As shares of the chart's width: the room that a window needs, and how far it may give way.
_LEAST_ROOM, _MOST_SHIFT = 1 / 250, 1 / 25


@dataclass(frozen=True)
class Timeline:
    places: list[Any]
    axis: dict[str, Any]
    releases: list[dict[str, Any]]

    @classmethod
    def of(cls, windows: list[Window]) -> Self:
        places, axis = _in_time(windows) or _side_by_side(windows)
        between = [old + (new - old) / 2 for old, new in pairwise(places)]
        releases = [rule(f"v{windows[at].version}", x=between[at - 1]) for at in _changes(windows)]
        return cls(places, axis, releases)


def _in_time(windows: list[Window]) -> tuple[list[Any], dict[str, Any]] | None:
    """Each at its middle. None if they would hide each other, as those of one large batch do."""
    middles = [each.start + (each.end - each.start) / 2 for each in windows]
    if (span := middles[-1] - middles[0]) < timedelta(seconds=1):
        return None
    places = list(accumulate(middles, lambda last, own: max(own, last + span * _LEAST_ROOM)))
    if any(place - own > span * _MOST_SHIFT for place, own in zip(places, middles, strict=True)):
        return None
    first, last = (places[1] - places[0]) / 2, (places[-1] - places[-2]) / 2
    return places, time_axis(places[0] - first, places[-1] + last)


def _side_by_side(windows: list[Window]) -> tuple[list[Any], dict[str, Any]]:
    span = windows[-1].end - windows[0].end
    form = "%b %Y" if span > timedelta(days=365) else "%d %b" if span.days > 5 else "%d %b %H:%M"
    names = [f"{each.end:{form}}" for each in windows]
    return list(range(len(windows))), named_axis("Window, by when it ended (UTC)", names, 6)


def _changes(windows: list[Window]) -> list[int]:
    """A canary's windows alternate with the live model's. Then only its first is marked."""
    versions = [window.version for window in windows]
    changes = [at for at, (old, new) in enumerate(pairwise(versions), 1) if old != new]
    if len(changes) > MOST_RELEASES:
        return [at for at in changes if versions[at] not in versions[:at]]
    return changes
