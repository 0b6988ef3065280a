"""The parts that charts are made of. A colour is the name of a variable in the style sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from html import escape
from typing import Any

from fullcycle.stats.estimate import Estimate

Trace = dict[str, Any]

MAIN, PALE, SECOND, QUIET, INK = "--main", "--pale", "--second", "--quiet", "--ink"
HEAT = [[0, "--heat-low"], [1, "--heat-high"]]
PERCENT = {"tickformat": ".0%", "hoverformat": ".1%"}
FROM_ZERO = {"rangemode": "tozero"}
_LONGEST_LABEL = 24


@dataclass(frozen=True)
class Chart:
    title: str
    says: str
    x: dict[str, Any]
    y: dict[str, Any]
    traces: list[Trace]
    shapes: list[dict[str, Any]] = field(default_factory=list)
    height: int = 280
    """The least. It grows to match the chart beside it."""

    @property
    def figure(self) -> dict[str, Any]:
        layout = {"xaxis": self.x, "yaxis": self.y, "shapes": self.shapes}
        layout["annotations"] = [_label(shape) for shape in self.shapes if "name" in shape]
        return _as_text({"data": self.traces, "layout": layout})


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def time_axis(first: datetime, last: datetime) -> dict[str, Any]:
    return axis("Time (UTC)", type="date", range=[first, last], showgrid=False)


def named_axis(title: str, names: Sequence[str], most: int = 40, **options: Any) -> dict[str, Any]:
    """Names stand at 0, 1, 2 and so on, so two that are cut to the same text stay apart."""
    places = list(range(len(names)))[:: 1 + (len(names) - 1) // most or 1]
    ticks = {"tickvals": places, "ticktext": [_short(names[place]) for place in places]}
    return axis(title, **ticks, showgrid=False, **{"range": [-0.5, len(names) - 0.5], **options})


def row_axis(title: str, names: Sequence[str]) -> dict[str, Any]:
    """The first name is at the top."""
    return named_axis(title, names, range=[len(names) - 0.5, -0.5])


def height_of(rows: int) -> int:
    return max(180, 80 + 28 * rows)


def line(
    name: str,
    x: Sequence[Any],
    y: Sequence[float | None],
    colour: str = MAIN,
    dash: str = "solid",
    symbol: str | None = None,
) -> Trace:
    return {
        "name": name,
        "x": list(x),
        "y": list(y),
        "mode": "lines+markers" if symbol or len(x) == 1 else "lines",
        "line": {"color": colour, "dash": dash, "width": 2},
        "marker": {"color": colour, "symbol": symbol or "circle", "size": 6},
    }


def point(name: str, x: float, y: float) -> Trace:
    marker = {"color": SECOND, "symbol": "diamond", "size": 12}
    return {"name": name, "x": [x], "y": [y], "mode": "markers", "marker": marker}


def uncertain_line(
    name: str,
    x: Sequence[Any],
    estimates: Sequence[Estimate],
    colour: str = MAIN,
    dash: str = "solid",
    symbol: str | None = "circle",
) -> list[Trace]:
    """A line, and the band of its intervals."""
    low, high = [each.low for each in estimates], [each.high for each in estimates]
    values = [each.value for each in estimates]
    return [band(x, low, high, colour), line(name, x, values, colour, dash, symbol)] if x else []


def band(
    x: Sequence[Any],
    low: Sequence[float],
    high: Sequence[float],
    colour: str = MAIN,
    name: str = "",
) -> Trace:
    return {
        "name": name,
        "x": [*x, *reversed(x)],
        "y": [*high, *reversed(low)],
        "fill": "toself",
        "fillcolor": colour,
        "opacity": 0.13,
        "mode": "lines",
        "line": {"color": colour, "width": 0 if x[1:] else 8},
        "hoverinfo": "skip",
        "showlegend": bool(name),
    }


def whiskers(names: Sequence[str], estimates: Sequence[Estimate], as_bars: bool = False) -> Trace:
    """A row for each estimate, to go with `row_axis`."""
    mark = {"type": "bar", "orientation": "h", "width": 0.55} if as_bars else {"mode": "markers"}
    return mark | {
        "x": [each.value for each in estimates],
        "y": list(range(len(names))),
        "marker": {"color": MAIN, "size": 10},
        "error_x": reaches(estimates, INK if as_bars else MAIN),
        **hover([f"{name}: {each}" for name, each in zip(names, estimates, strict=True)]),
        "showlegend": False,
    }


def reaches(estimates: Sequence[Estimate], colour: str) -> dict[str, Any]:
    return {
        "array": [each.high - each.value for each in estimates],
        "arrayminus": [each.value - each.low for each in estimates],
        "color": colour,
        "thickness": 1.3,
        "width": 3,
    }


def bars(name: str, x: Sequence[Any], y: Sequence[float], colour: str) -> Trace:
    return {"type": "bar", "name": name, "x": list(x), "y": list(y), "marker": {"color": colour}}


def hover(texts: Sequence[Any]) -> Trace:
    return {"hovertext": list(texts), "hoverinfo": "text"}


def rule(label: str, x: Any = None, y: Any = None) -> dict[str, Any]:
    """A labelled line across the whole chart, at `x` or at `y`."""
    across = {"xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y}
    upright = {"yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x}
    look = {"type": "line", "name": label, "line": {"color": "--muted", "width": 1, "dash": "dot"}}
    return look | (across if x is None else upright)


def _label(rule: dict[str, Any]) -> dict[str, Any]:
    """At the rule's far end. A shape's own label would be cut off at the chart's edge."""
    place = {"x": rule["x1"], "y": rule["y1"], "yanchor": "bottom"}
    units = {"xref": rule.get("xref", "x"), "yref": rule.get("yref", "y")}
    return place | units | {"text": rule["name"], "showarrow": False}


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


def _as_text(part: Any) -> Any:
    """plotly.js reads tags and links in every string, and JSON has no infinity."""
    if isinstance(part, str):
        return escape(part, quote=False)
    if isinstance(part, datetime):
        return part.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "milliseconds")
    if isinstance(part, float):
        return float(f"{part:.7g}") if abs(part) < float("inf") else None
    if isinstance(part, dict):
        return {key: _as_text(value) for key, value in part.items()}
    return [_as_text(each) for each in part] if isinstance(part, list) else part
