"""Fits the learning curve on a quarter of the train rows, and checks it against all of them."""

import numpy as np
import pandas as pd

from benchmarks import datasets, fitting, harness
from fullcycle.analysis.learning_curve import learning_curve
from fullcycle.analysis.yardstick import Yardstick
from fullcycle.params.train import Train
from fullcycle.training.outcome import train
from fullcycle.training.refit import Refitter
from fullcycle.training.setup import Setup


def trained(rows, dev, schema, settings):
    setup = Setup.prepare(rows, dev, schema, settings)
    outcome, problem = train(setup), setup.problem
    everything = Yardstick(outcome.bundle.task, problem.metric, problem.truth, setup.units)
    refits = Refitter(setup, outcome.report, outcome.held_out)
    return refits, everything, everything.take(refits.judging)


def case(table, seed, effort):
    """The error on a quarter, the forecast for four times that, and the truth.

    The quarter has a quarter of the dev rows too, as a project of that size would.
    """
    schema, sides = fitting.sides(pd.concat([table.train, table.test]), table.target, seed)
    settings, whole = Train(effort=effort, seed=seed), (sides["train"], sides["dev"])
    quarter = [rows.sample(fraction=0.25, seed=seed) for rows in whole]
    refits, everything, judge = trained(*quarter, schema, settings)
    curve = learning_curve([refits.fit(rows) for rows in refits.sizes], everything, judge)
    settings = settings.model_copy(update={"cross_validate": False})
    setup = Setup.prepare(*whole, schema, settings, judge.metric)
    outcome, dev = train(setup), setup.dev.held
    full = Yardstick(outcome.bundle.task, judge.metric, setup.problem.truth[dev], setup.units[dev])
    forecast = curve.forecasts[-1].error if curve.forecasts else None
    return curve.points[-1].dev_error.value, forecast, full.error(outcome.held_out.scores).value


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--effort", default="fast")
    given, lines, held, widths = parser.parse_args(), [], [], []
    for dataset in datasets.TUNING + datasets.UNSEEN:
        table = dataset(given.data)
        for seed in given.seeds:
            quarter, forecast, truth = case(table, seed, given.effort)
            if forecast:
                held.append(forecast.low <= truth <= forecast.high)
                widths.append((forecast.high - forecast.low) / truth)
            mark = "declined" if not forecast else "held" if held[-1] else "missed"
            lines.append((dataset.__name__, seed, f"{quarter:.4g}", forecast, f"{truth:.4g}", mark))
    harness.print_table(["Data", "Seed", "On a quarter", "Forecast", "Truth", "Outcome"], lines)
    print(
        f"\n{sum(held)} of {len(held)} ranges held the truth; {len(lines) - len(held)} declined. "
        f"The median width is {np.median(widths):.0%} of the error."
    )


if __name__ == "__main__":
    main()
