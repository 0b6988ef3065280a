"""Charts of how the sensitive groups fare."""

from fullcycle.dashboard.charts.figures import (
    FROM_ZERO,
    INK,
    MAIN,
    Chart,
    axis,
    height_of,
    line,
    point,
    row_axis,
    rule,
    whiskers,
)
from fullcycle.reports.audit import AuditReport, Remedy
from fullcycle.reports.fairness import Attribute, Gap

MOST_GAPS = 16


def gaps(report: AuditReport) -> Chart | None:
    """Each attribute's deciding gap."""
    sizes = {each.name: each.gaps[0].size for each in report.attributes[:MOST_GAPS] if each.gaps}
    if not (known := {name: size for name, size in sizes.items() if size}):
        return None
    widest = max(known, key=lambda name: known[name].value)
    return Chart(
        "Gaps against the tolerance",
        f"The widest is by {widest}: {known[widest]}. A gap passes when its whole interval is "
        f"left of {report.tolerance:g}, and fails when it is all to the right.",
        axis("Highest group less lowest", **FROM_ZERO),
        row_axis("Attribute", list(known)),
        [whiskers(list(known), list(known.values()))],
        [rule("tolerance", x=report.tolerance)],
        height_of(len(known)),
    )


def rates(report: AuditReport, attribute: Attribute, gap: Gap) -> Chart | None:
    found = {group.name: group.rate(gap.rate, gap.output) for group in attribute.groups}
    if not (known := {name: rate for name, rate in found.items() if rate}):
        return None
    name, says = gap.rate.replace("_", " ").capitalize(), f"For “{gap.output}”, "
    says += f"{gap.describe(name_output=False)}."
    shapes = []
    if ends := list(gap.extremes.values()):
        width = report.tolerance * (max(ends) if report.criterion == "four_fifths" else 1)
        start = (min(ends) + max(ends) - width) / 2
        band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "x0": start, "x1": start + width}
        shapes = [band | {"fillcolor": MAIN, "opacity": 0.1, "line": {"width": 0}}]
        says += " The band is as wide as the tolerance."
    return Chart(
        name,
        says,
        axis(name),
        row_axis("Group", list(known)),
        [whiskers(list(known), list(known.values()))],
        shapes,
        height_of(len(known)),
    )


def trade_off(remedy: Remedy, tolerance: float) -> Chart:
    curve, best = remedy.curve, remedy.best
    traces = [line("Mitigated", [p.gap for p in curve], [p.score for p in curve], symbol="circle")]
    traces.append(line("As it is", [curve[0].gap], [curve[0].score], INK, symbol="square"))
    if best and best.score is not None:
        traces.append(point("Recommended", best.gap, best.score))
    return Chart(
        {"constrained": "Constrained training", "thresholds": "Group thresholds"}[remedy.method],
        remedy.advice,
        axis("Gap between groups", **FROM_ZERO),
        axis(remedy.metric),
        traces,
        [rule("tolerance", x=tolerance)],
    )
