"""Charts of the data."""

from fullcycle.dashboard.charts.figures import (
    MAIN,
    PALE,
    PERCENT,
    QUIET,
    Chart,
    axis,
    bars,
    named_axis,
)
from fullcycle.reports.split import SplitReport

MOST_CLASSES = 12
_COLOURS = {"train": MAIN, "dev": PALE, "test": QUIET}


def classes(split: SplitReport) -> Chart | None:
    if not (train := split.classes.get("train")):
        return None
    ranked = sorted(train, key=lambda name: -train[name])
    names, shares = ranked[:MOST_CLASSES], {}
    for side, counts in split.classes.items():
        shares[side] = {name: counts.get(name, 0) / (getattr(split, side) or 1) for name in ranked}
    common, rare = ranked[0], ranked[-1]
    return Chart(
        "Classes on each side" if names == ranked else f"The {len(names)} largest classes",
        f"“{common}” is in {shares['train'][common]:.1%} of the train rows, "
        f"and the rarest class, “{rare}”, in {shares['train'][rare]:.1%}.",
        named_axis("Class", names),
        axis("Share of the side's rows", **PERCENT),
        [
            bars(side.capitalize(), range(len(names)), [of[n] for n in names], _COLOURS[side])
            | {"text": side, "textposition": "inside", "hoverinfo": "y+name"}
            for side, of in shares.items()
        ],
    )
