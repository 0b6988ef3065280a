"""Charts of the monitor's windows."""

import re
from collections import Counter

from fullcycle.dashboard.charts.figures import (
    INK,
    PALE,
    PERCENT,
    QUIET,
    SECOND,
    Chart,
    axis,
    bars,
    hover,
    line,
    named_axis,
    reaches,
    row_axis,
    uncertain_line,
)
from fullcycle.dashboard.charts.timeline import Timeline
from fullcycle.reports.drift import ColumnDrift
from fullcycle.reports.monitor import ASSUMPTION, Window
from fullcycle.stats.estimate import figure

MOST_COLUMNS, MOST_WHISKERS = 20, 24
_NUMBER = re.compile(r"\d+\.\d{3,}")


def performance(windows: list[Window]) -> Chart | None:
    timeline = Timeline.of(windows)
    placed = zip(timeline.places, windows, strict=True)
    shown = {place: w for place, w in placed if w.metric == windows[-1].metric}
    estimated = {place: w.estimated for place, w in shown.items() if w.estimated}
    real = {
        place: w.measured.score for place, w in shown.items() if w.measured and w.measured.score
    }
    if not (estimated or real):
        return None
    newest, says = windows[-1], []
    if real:
        says.append(f"On the newest labelled window, {newest.metric} is {real[max(real)]}.")
    if estimated:
        says.append(f"The newest estimate is {figure(estimated[max(estimated)].value)}.")
        says.append(ASSUMPTION)
    held_out = line("Held out", list(shown), [w.reference for w in shown.values()], QUIET, "dot")
    measured = uncertain_line("Real", [*real], [*real.values()], symbol=None)
    if len(real) <= MOST_WHISKERS:
        dots = line("Real", [*real], [score.value for score in real.values()], symbol="circle")
        measured = [dots | {"error_y": reaches([*real.values()], PALE)}]
    held_out["line"]["shape"] = "hvh"
    return Chart(
        "Performance",
        " ".join(says),
        timeline.axis,
        axis(newest.metric),
        [
            held_out,
            *uncertain_line("Estimated", [*estimated], [*estimated.values()], SECOND, "dash", None),
            *measured,
        ],
        timeline.releases,
        height=300,
    )


def drift_map(windows: list[Window]) -> Chart | None:
    times = Counter(name for window in windows for name in window.drifted)
    largest: dict[str, float] = {}
    for window in windows:
        largest |= {name: max(shift, largest.get(name, 0)) for name, shift in window.shifts.items()}
    if not largest:
        return None
    names = sorted(largest, key=lambda name: (-times[name], -largest[name]))[:MOST_COLUMNS]
    timeline = Timeline.of(windows)
    cells = {
        "type": "heatmap",
        "x": timeline.places,
        "z": [[window.shifts.get(name) for window in windows] for name in names],
        "hovertemplate": "%{z:.0%} of rows moved",
        "hoverongaps": False,
        "name": "",
        "zmin": 0,
        "zmax": max(0.25, *largest.values()),
        "colorbar": {"tickformat": ".0%", "thickness": 8, "outlinewidth": 0},
        "meta": {"windows": [window.number for window in windows], "columns": names},
        "colorscale": [[0, "--heat-low"], [1, PALE]],
        "xgap": 2 if len(windows) < 60 else 0,
        "ygap": 2,
    }
    drifted = cells | {
        "z": [
            [w.shifts.get(name) if name in w.drifted else None for w in windows] for name in names
        ],
        "text": [["●" * (name in window.drifted) for window in windows] for name in names],
        "texttemplate": "%{text}",
        "textfont": {"size": 11 if len(windows) < 60 else 7, "color": "--card"},
        "colorscale": [[0, SECOND], [1, SECOND]],
        "showscale": False,
    }
    says = "No column drifted in the windows shown."
    if times[names[0]]:
        often = f"in {times[names[0]]} of the {len(windows)} windows shown"
        says = f"“{names[0]}” drifted the most often: {often}."
    if len(largest) > len(names):
        says += f" These are the {len(names)} of {len(largest):,} columns that moved the most."
    return Chart(
        "Drift",
        f"{says} The shade is the share of rows that moved, and a dot marks drift beyond chance.",
        timeline.axis,
        row_axis("Column", names),
        [cells, drifted],
        timeline.releases,
        height=max(190, 100 + 26 * len(names)),
    )


def distribution(column: ColumnDrift) -> Chart | None:
    if not (histogram := column.histogram):
        return None
    labels, places = histogram.labels, range(len(histogram.labels))
    before, now = (
        [count / (sum(counts) or 1) for count in counts]
        for counts in (histogram.reference, histogram.current)
    )
    texts = hover([f"{labels[at]}: {now[at]:.1%}, from {before[at]:.1%}" for at in places])
    ticks = [_NUMBER.sub(lambda n: _rounded(n[0]), each) for each in labels]
    reference = line("Reference", places, before, INK, symbol="diamond") | {"mode": "markers"}
    says = f"{column.shift:.0%} of its rows moved, which does not count as drift"
    says = column.change or says
    return Chart(
        f"{column.column}: {column.status}",
        f"{says[0].upper()}{says[1:]}.",
        named_axis(
            column.column, ticks if histogram.edges else labels, 5 if histogram.edges else 20
        ),
        axis("Share of rows", **PERCENT),
        [bars("Current", places, now, PALE) | texts, reference | texts],
    )


def _rounded(number: str) -> str:
    return f"{float(number):.3g}" if float(number) < 100 else f"{float(number):.0f}"
