"""A number with its uncertainty."""

from fullcycle.storage import Record


class Estimate(Record):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{figure(self.value)} ({figure(self.low)} to {figure(self.high)})"

    def __neg__(self) -> Estimate:
        return Estimate(value=-self.value, low=-self.high, high=-self.low)

    def in_percent(self) -> str:
        """For a change, as a share of what it was."""
        return f"{self.value:+.1%} ({self.low:+.1%} to {self.high:+.1%})"


def figure(value: float) -> str:
    """Three or four significant digits, never in scientific notation for everyday sizes."""
    size = abs(value)
    if size >= 1000:
        return f"{value:,.0f}"
    return f"{value:.3f}" if 0.1 <= size < 10 or size == 0 else f"{value:.3g}"
