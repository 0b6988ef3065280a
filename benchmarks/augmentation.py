"""Test errors with and without the default recipes, where augmentation should matter most."""

import io
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import soundfile
from scipy.signal import lfilter

from benchmarks.harness import arguments, print_table, read_report, timed
from benchmarks.projects import project, time_stage
from fullcycle.data.sources import read
from fullcycle.inputs.decoding import read_sound

RATE = 8000


def few_digits(data, folder, rng):
    """1,000 MNIST images for train and dev together."""
    rows = read(str(data / "mnist/mnist_train.tar.gz"))
    rows[rng.permutation(rows.height)[:1000]].write_parquet(folder / "rows.parquet")
    return ["--test-data", data / "mnist/mnist_test.tar.gz"]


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

    rows = read(str(data / "spoken_digits/spoken_digits.zip"))
    rows = rows[rng.permutation(rows.height)]
    clean = int(0.6 * rows.height)
    clips = [*rows["audio"][:clean], *map(noisy, rows["audio"][clean:])]
    rows.with_columns(audio=pl.Series(clips)).write_parquet(folder / "rows.parquet")
    (folder / "noise").mkdir()
    for take in range(5):
        (folder / f"noise/{take}.wav").write_bytes(wav(0.1 * rumble(5 * RATE)))
    return ["--time", "row_order", "--set", f"augment.backgrounds={folder / 'noise'}"]


def error_rate(source, *options):
    with project(source, *options) as root:
        timed("dvc", "repro", "train", cwd=root)
        time_stage(root, "evaluate")
        return 1 - read_report(root, "evaluate")["test"]["accuracy"]


def compare(case, data, seeds):
    errors = []
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as folder:
            given = [
                Path(folder, "rows.parquet"),
                *case(data, Path(folder), np.random.default_rng(seed)),
            ]
            errors.append([error_rate(*given, "--set", "augment.recipes=[]"), error_rate(*given)])
    without, default = np.mean(errors, axis=0)
    return case.__name__, seeds, f"{without:.2%}", f"{default:.2%}", f"{1 - default / without:.0%}"


def main():
    parser = arguments(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    rows = (compare(case, given.data, given.seeds) for case in (noisy_speech, few_digits))
    print_table(["Case", "Seeds", "Errors without", "With", "Fewer"], rows)


if __name__ == "__main__":
    main()
