"""One figure of ours beside a peer's, as a line of the table in the docs."""

from dataclasses import dataclass

HEADER = ["Job", "Peer", "Measure", "Fullcycle", "The peer", "Our lead"]


@dataclass
class Comparison:
    job: str
    peer: str
    measure: str
    ours: float
    theirs: float
    more_is_better: bool = False

    @property
    def cells(self):
        better, worse = (self.ours, self.theirs)[:: 1 if self.more_is_better else -1]
        figures = _number(self.ours), _number(self.theirs)
        return [self.job, self.peer, self.measure, *figures, _lead(better / worse) if worse else ""]


def _lead(ratio):
    shown = f"{ratio:.3f}" if 0.9 < ratio < 1.1 else _number(ratio, 2)
    return f"{shown}x" + " (a loss)" * int(ratio < 1)


def _number(value, digits=3):
    return f"{value:,.0f}" if value >= 10**digits else f"{value:.{digits + int(value < 1)}g}"
