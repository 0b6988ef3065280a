"""Charts of the chosen model, in training and on the test rows."""

from fullcycle.dashboard.charts.figures import (
    HEAT,
    PERCENT,
    QUIET,
    SECOND,
    Chart,
    axis,
    band,
    height_of,
    line,
    named_axis,
    point,
    row_axis,
    rule,
    whiskers,
)
from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.reports.evaluate import EvaluateReport, Line
from fullcycle.reports.train import Standing, TrainReport
from fullcycle.stats.estimate import figure

MOST_CLASSES, MOST_COUNTED_CLASSES, MOST_COLUMNS = 30, 12, 12


def training(standing: Standing) -> Chart | None:
    curve = standing.curve
    if not curve or not (known := [(v, n) for n, v in enumerate(curve.dev, 1) if v is not None]):
        return None
    (lowest, best), epochs = min(known), range(1, len(curve.dev) + 1)
    return Chart(
        f"Training of {standing.name}",
        f"The dev loss was lowest, {figure(lowest)}, after epoch {best} of {len(epochs)}.",
        axis("Epoch"),
        axis("Loss"),
        [line("Dev", epochs, curve.dev), line("Train", epochs, curve.train, SECOND, "dash")],
    )


def confusion(report: EvaluateReport) -> Chart | None:
    if not (table := report.confusion):
        return None
    totals, places = [sum(row) for row in table.counts], range(len(table.classes))
    kept = sorted(sorted(places, key=lambda place: -totals[place])[:MOST_CLASSES])
    names = [table.classes[place] for place in kept]
    rows, actual, given = max((table.counts[a][g], a, g) for a in places for g in places if a != g)
    says = (
        f"The commonest mistake: {rows:,} of the {totals[actual]:,} test rows of "
        f"“{table.classes[actual]}” were taken for “{table.classes[given]}”."
    )
    counts = [[table.counts[a][g] for g in kept] for a in kept]
    cells = {
        "type": "heatmap",
        "z": [[table.counts[a][g] / (totals[a] or 1) for g in kept] for a in kept],
        "text": [[f"{count:,}" if count else "" for count in row] for row in counts],
        "customdata": counts,
        "texttemplate": "%{text}" if len(kept) <= MOST_COUNTED_CLASSES else "",
        "hovertemplate": "%{customdata:,} rows, %{z:.0%} of the class",
        "name": "",
        "colorbar": {"tickformat": ".0%", "thickness": 8, "outlinewidth": 0},
    }
    return Chart(
        "Confusion matrix" + f" of the {len(kept)} largest classes" * (len(kept) < len(places)),
        says if rows else "Every test row got its own class.",
        named_axis("Predicted", names),
        row_axis("Actual", names),
        [cells | {"colorscale": HEAT, "zmin": 0, "zmax": 1, "xgap": 2, "ygap": 2}],
        height=max(280, 100 + 18 * len(kept)),
    )


def residuals(report: EvaluateReport) -> Chart | None:
    if not (bands := report.residuals):
        return None
    x = [each.predicted for each in bands]
    at = {level: [each.percentiles[level] for each in bands] for level in bands[0].percentiles}
    widest = max(bands, key=lambda each: each.percentiles[95] - each.percentiles[5])
    return Chart(
        "Residuals",
        f"A prediction is off by {figure(report.test['mae'])} on average. Those near "
        f"{figure(widest.predicted)} scatter the most: 9 in 10 miss by between "
        f"{figure(widest.percentiles[5])} and {figure(widest.percentiles[95])}.",
        axis("Predicted value, in bands of test rows"),
        axis("Actual less predicted"),
        [
            band(x, at[5], at[95], name="9 in 10 rows"),
            band(x, at[25], at[75], name="Half of the rows") | {"opacity": 0.3},
            line("Median", x, at[50], symbol="circle"),
        ],
        [rule("", y=0)],
    )


def precision_recall(report: EvaluateReport, train: TrainReport | None) -> Chart | None:
    if not (curve := report.precision_recall):
        return None
    traces, says = [line("Any threshold", curve.x, curve.y)], "The model flags no test row."
    if {"precision", "recall"} <= report.test.keys():
        precision, recall = report.test["precision"], report.test["recall"]
        cutoffs = list(train.thresholds.values()) if train else []
        chosen = f"threshold of {figure(cutoffs[0])}" if len(cutoffs) == 1 else "thresholds"
        traces.append(point("Chosen", recall, precision))
        says = (
            f"At the chosen {chosen} the model finds {recall:.0%} of the positives, "
            f"and {precision:.0%} of what it flags is right."
        )
    scale = PERCENT | {"range": [0, 1.04]}
    x, y = axis("Recall", **scale), axis("Precision", **scale)
    return Chart("Precision and recall", says, x, y, traces)


def calibration(bands: Line, rows: str = "test rows") -> Chart | None:
    if not bands.x:
        return None
    ends, (at, miss) = [min(*bands.x, *bands.y), max(*bands.x, *bands.y)], _furthest(bands)
    return Chart(
        "Calibration",
        f"On {rows}, the model is furthest off where it says {figure(at)}: "
        f"the truth there averages {figure(at + miss)}.",
        axis("Mean prediction, in bands of rows"),
        axis("Mean truth"),
        [
            line("Model", bands.x, bands.y, symbol="circle"),
            line("Perfect", ends, ends, QUIET, "dot"),
        ],
    )


def concentration(report: EvaluateReport) -> Chart:
    curve = report.loss_concentration
    rows, loss = next(pair for pair in zip(curve.x, curve.y, strict=True) if pair[0] >= 0.1)
    return Chart(
        "Where the loss comes from",
        f"The worst {rows:.0%} of the test rows give {loss:.0%} of the loss.",
        axis("Share of rows, the worst first", **PERCENT),
        axis("Share of the loss", **PERCENT),
        [line("Model", curve.x, curve.y), line("If even", [0, 1], [0, 1], QUIET, "dot")],
    )


def importance(report: AnalyzeReport) -> Chart | None:
    if not (ranked := sorted(report.importance, key=lambda each: -each.loss.value)[:MOST_COLUMNS]):
        return None
    names = [" to ".join(dict.fromkeys([each.columns[0], each.columns[-1]])) for each in ranked]
    losses = [each.loss for each in ranked]
    return Chart(
        "What the model relies on",
        f"Shuffling “{names[0]}” hurts the most: the {report.error_name} grows by {losses[0]}.",
        axis(f"Growth of the {report.error_name} when shuffled"),
        row_axis("Column", names),
        [whiskers(names, losses, as_bars=True)],
        height=max(280, height_of(len(names))),
    )


def _furthest(bands: Line) -> tuple[float, float]:
    """The prediction that is furthest from the truth, and the truth less that prediction."""
    misses = [(x, y - x) for x, y in zip(bands.x, bands.y, strict=True)]
    return max(misses, key=lambda pair: abs(pair[1]))
