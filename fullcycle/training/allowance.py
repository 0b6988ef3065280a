"""How many rows the diagnosis may train on, so that it costs no more than training did."""

from dataclasses import dataclass

from fullcycle.params.train import Effort

POINTS = 5
LEAST_ROWS, COSTLY_ROWS = 20, 16_000
# Rows times outputs times columns. A fit this small is quick, however little training cost.
CHEAP_CELLS, CHEAP_ROWS = 50_000, 200
REFERENCE_CELLS = 4_000_000
SCORED_CELLS = 6_000_000
# A trial's share of the rows that training's folds went through.
TRIAL_SHARE = 1 / 24
GENEROSITY = {"fast": 1, "balanced": 1, "best": 2}


@dataclass(frozen=True)
class Allowance:
    rows: int
    outputs: int
    width: int
    """How many values a row is encoded as."""
    folds: int
    effort: Effort
    slow: bool

    @property
    def sizes(self) -> list[int]:
        """Halvings of the rows. Where fits are costly, the largest sample is a quarter."""
        costly = self.slow or self.rows > COSTLY_ROWS
        first = 2 if costly and self.effort != "best" else 1
        halved = [self.rows >> times for times in range(first, first + POINTS - 1 - self.slow)]
        least = max(LEAST_ROWS, 2 * self.outputs)
        return [*(size for size in halved[::-1] if size >= least), self.rows]

    @property
    def trial_rows(self) -> int:
        share = self.rows * self.folds * TRIAL_SHARE * GENEROSITY[self.effort]
        most = share if self.slow else max(share, self._cheap_rows)
        return max((size for size in self.sizes if size <= most), default=self.sizes[0])

    @property
    def checking_rows(self) -> int:
        return self.trial_rows if self.slow else self.rows

    @property
    def judging_rows(self) -> int:
        return 2_000 if self.slow else 8_000

    @property
    def scored_rows(self) -> int:
        return SCORED_CELLS // self.width

    def stopping_rows(self, rows: int) -> int:
        """How many dev rows tell a fit on `rows` when to stop."""
        return max(rows // 4, 200) if self.slow else max(rows, 2_000)

    def reference_rows(self, width: int) -> int:
        return min(self.rows, REFERENCE_CELLS * GENEROSITY[self.effort] // (self.outputs * width))

    @property
    def _cheap_rows(self) -> int:
        return max(CHEAP_CELLS // (self.outputs * self.width), CHEAP_ROWS)
