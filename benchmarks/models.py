"""Test scores with default settings on text, images, sound and signals."""

from dataclasses import dataclass

import numpy as np

from benchmarks import datasets
from benchmarks.harness import arguments, print_table, read_report, timed
from benchmarks.projects import project
from fullcycle.stats.estimate import Estimate
from fullcycle.stats.intervals import interval
from fullcycle.stats.measure import mean

CRASH_COURSE = (
    "--set train.models=[mlp] --set train.mlp.layers=[256,128] --set train.mlp.dropout=0.2 "
    "--set train.mlp.batch_norm=false --set train.mlp.epochs=15"
)


@dataclass
class Case:
    source: str
    options: str = ""
    test: str | None = None
    metric: str = "accuracy"
    repeats: int = 1
    """Small sets are judged over several splits. A given test set stays, and only dev moves."""


MNIST = {"source": "mnist/mnist_train.tar.gz", "test": "mnist/mnist_test.tar.gz"}
CASES = {
    "mnist": Case(**MNIST),
    "mnist-256-128": Case(**MNIST, options=CRASH_COURSE),
    "california": Case(
        "california_housing/california_housing_train.csv",
        "--ignore housing_median_age,total_rooms,total_bedrooms,households",
        "california_housing/california_housing_test.csv",
        metric="rmse",
    ),
    "goemotions": Case(
        "goemotions/[dt][er][va]*.csv", "--target labels", "goemotions/test.csv", "macro_f1"
    ),
    "sms": Case("sms_spam/SMSSpamCollection", "--set data.columns=[label,text]", None, "f1", 5),
    "flowers": Case("flowers/flowers.zip", repeats=5),
    "flowers-from-scratch": Case("flowers/flowers.zip", "--set train.models=[cnn]"),
    "spoken": Case("spoken_digits/spoken_digits.zip", repeats=5),
    "spoken-by-speaker": Case(
        "spoken_digits/metadata.csv", "--target digit --group speaker", repeats=5
    ),
    "ecg200": Case("ecg/ecg200_train.csv", "--target label", "ecg/ecg200_test.csv", repeats=5),
}


def run(case, data):
    """The score with its interval, and the seconds of the first, cold, `dvc repro`."""
    test = ["--test-data", data / case.test] if case.test else []
    with project(data / case.source, *test, *case.options.split()) as root:
        seconds = timed("dvc", "repro", cwd=root)[0]
        found = [Estimate(**read_report(root, "evaluate")["intervals"][case.metric])]
        settings = root / "params.yaml"
        for seed in range(1, case.repeats):
            first = settings.read_text()
            settings.write_text(first.replace("split:\n", f"split:\n  seed: {seed}\n"))
            timed("dvc", "repro", "evaluate", cwd=root)
            found.append(Estimate(**read_report(root, "evaluate")["intervals"][case.metric]))
            settings.write_text(first)
    return interval(mean(np.array([e.value for e in found]))) if found[1:] else found[0], seconds


def rows(names, data):
    for name in names:
        case = CASES[name]
        (score, seconds), metric = run(case, data), case.metric
        if metric == "rmse":
            variance = datasets.california(data).test["median_house_value"].var()
            score = Estimate(**{end: value**2 / variance for end, value in score})
            metric = "standardised MSE"
        shown = f"{score.value:.4f} ({score.low:.4f} to {score.high:.4f})"
        yield name, metric, shown, case.repeats, f"{seconds:.0f} s"


def main():
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    given = parser.parse_args()
    print_table(["Data", "Metric", "Test score", "Splits", "Cycle"], rows(given.only, given.data))


if __name__ == "__main__":
    main()
