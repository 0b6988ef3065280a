"""Test errors with and without augmentation: where it should matter most, and where it should not.

The stages run in this process, which spares each run DVC's start and the imports.
"""

import io
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import soundfile
from scipy.signal import lfilter

from benchmarks import datasets
from benchmarks.harness import arguments, print_table, read_report
from benchmarks.improving import run_stages
from benchmarks.projects import project
from fullcycle.data.sources import read
from fullcycle.inputs.decoding import read_sound
from fullcycle.project.settings import SettingsFile
from fullcycle.stats.intervals import interval
from fullcycle.stats.measure import mean

RATE = 8000
read_once = cache(read)


def few_digits(data, folder, rng):
    """1,000 MNIST images for train and dev together."""
    rows, test = (read_once(str(data / f"mnist/mnist_{side}.tar.gz")) for side in ("train", "test"))
    rows[rng.permutation(rows.height)[:1000]].write_parquet(folder / "rows.parquet")
    test.write_parquet(folder / "test.parquet")
    return ["--test-data", folder / "test.parquet"]


def noisy_speech(data, folder, rng):
    """Clean training clips, then noisy ones. The user's recordings are other takes of the noise."""

    def wav(samples):
        soundfile.write(stream := io.BytesIO(), samples, RATE, format="WAV", subtype="FLOAT")
        return stream.getvalue()

    def rumble(length):
        noise = lfilter([1], [1, -rng.uniform(0.5, 0.95)], rng.normal(size=length))
        return noise / noise.std()

    def noisy(content):
        samples, _ = read_sound(content, RATE)
        return wav(samples + rumble(len(samples)) * samples.std() * 10 ** -rng.uniform(0, 0.5))

    rows = read_once(str(data / "spoken_digits/spoken_digits.zip"))
    rows = rows[rng.permutation(rows.height)]
    clean = int(0.6 * rows.height)
    clips = [*rows["audio"][:clean], *map(noisy, rows["audio"][clean:])]
    rows.with_columns(audio=pl.Series(clips)).write_parquet(folder / "rows.parquet")
    (folder / "noise").mkdir()
    for take in range(5):
        (folder / f"noise/{take}.wav").write_bytes(wav(0.1 * rumble(5 * RATE)))
    return ["--time", "row_order", "--set", f"augment.backgrounds={folder / 'noise'}"]


def messages(data, folder, rng):
    lines = (data / "sms_spam/SMSSpamCollection").read_text(encoding="utf-8").splitlines()
    rows = pl.DataFrame([line.split("\t", 1) for line in lines], ["label", "text"], orient="row")
    return _sampled(rows, "label", "misspell+drop_words+swap_words", folder, rng)


def incomes(data, folder, rng):
    rows = pl.from_pandas(datasets.adult(data).train)
    return _sampled(rows, "income", "interpolate,synthesise", folder, rng)


def heartbeats(data, folder, rng):
    rows = pl.concat(map(pl.read_csv, sorted(data.glob("ecg/ecg200_*.csv"))))
    return _sampled(rows, "label", "speed+shift+gain,noise,poor_line", folder, rng)


def _sampled(rows, target, recipes, folder, rng):
    """At most 1,000 rows for train and dev, and as many for the test."""
    rows[rng.permutation(rows.height)[:2000]].write_parquet(folder / "rows.parquet")
    settings = "split.test=0.5", "split.dev=0.125", f"augment.recipes=[{recipes}]"
    return ["--target", target, *(part for each in settings for part in ("--set", each))]


CASES = {case.__name__: case for case in (few_digits, noisy_speech, messages, incomes, heartbeats)}


def error_rate(root):
    run_stages(root, "augment", "train", "evaluate")
    return 1 - read_report(root, "evaluate")["test"]["accuracy"]


def one_seed(case, data, seed):
    """The errors without and with recipes, and whether one was kept."""
    with tempfile.TemporaryDirectory() as folder:
        options = case(data, Path(folder), np.random.default_rng(seed))
        seeds = (f"--set={section}.seed={seed}" for section in ("split", "augment", "train"))
        with project(Path(folder, "rows.parquet"), *options, *seeds) as root:
            run_stages(root, "collect", "validate", "split")
            augmented = error_rate(root)
            kept = any(each["kept"] for each in read_report(root, "train")["augmentation"])
            settings = SettingsFile(root / "params.yaml")
            settings.set("augment.recipes", [])
            (root / "params.yaml").write_text(settings.text())
            without = error_rate(root)
    print(f"{case.__name__}, seed {seed}: {without:.2%} to {augmented:.2%}", file=sys.stderr)
    return without, augmented, kept


def compare(name, data, seeds):
    without, augmented, kept = np.transpose([one_seed(CASES[name], data, n) for n in range(seeds)])
    ratio = augmented.mean() / without.mean()
    # The delta method, since both means vary with the seed.
    fewer = interval(mean(1 - ratio - (augmented - ratio * without) / without.mean()))
    share = f"{fewer.value:z.0%} ({fewer.low:.0%} to {fewer.high:.0%})"
    return (
        name,
        f"{kept.sum():.0f} of {seeds}",
        f"{without.mean():.2%}",
        f"{augmented.mean():.2%}",
        share,
    )


def main():
    parser = arguments(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    given = parser.parse_args()
    rows = (compare(name, given.data, given.seeds) for name in given.cases)
    print_table(["Case", "Recipe kept", "Errors without", "With", "Fewer"], rows)


if __name__ == "__main__":
    main()
