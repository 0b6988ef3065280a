"""Large inputs are held in less memory, and mean what small ones do."""

import numpy as np
import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

from fullcycle import spool
from fullcycle.data.artifacts import read_rows, write_rows
from fullcycle.data.collection import collect
from fullcycle.data.formats import delimited
from fullcycle.data.hashing import hash_cells
from fullcycle.params.data import Data
from fullcycle.training import problem
from fullcycle.training.networks import learner
from tests.training.fitting import fit, score
from tests.training.test_networks import made


def test_files_pass_through_a_stage_without_staying_in_memory(tmp_path):
    rng, memory = np.random.default_rng(0), psutil.Process().memory_info
    sizes = rng.integers(20_000, 60_000, 10_000)

    def through_a_stage(count):
        contents = (
            None if size < 20_100 else bytes([size % 256]) * size for size in sizes[:count].tolist()
        )
        write_rows(spool.column("image", contents, tmp_path).to_frame(), tmp_path / "rows")
        rows = read_rows(tmp_path / "rows", tmp_path / "rows").with_row_index()
        kept = rows.filter(pl.col("index") < count)[rng.permutation(count)].sort("index")
        return kept, hash_cells(kept["image"])

    through_a_stage(1000)
    before = memory().rss
    rows, hashes = through_a_stage(len(sizes))
    assert memory().rss - before < sizes.sum() / 4
    assert rows["image"].bin.size().to_list() == [None if n < 20_100 else n for n in sizes]
    assert len(set(hashes)) == rows["image"].bin.size().n_unique()


def test_the_same_rows_give_the_same_bytes_in_any_chunks(tmp_path):
    rows = pl.DataFrame({"n": np.arange(300_000) % 1000}).with_columns(s=pl.col("n").cast(str))
    write_rows(rows, tmp_path / "whole")
    write_rows(pl.concat([rows[:7], rows[7:200_001], rows[200_001:]]), tmp_path / "joined")
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "joined").read_bytes()


@pytest.mark.parametrize("late", ["7", "", "NA", "abc", "1,234", "1.234", "007", "$5", "9" * 17])
@pytest.mark.parametrize("mark", [".", ","])
def test_numbers_that_are_read_early_mean_what_their_text_does(tmp_path, monkeypatch, late, mark):
    rng = np.random.default_rng(0)
    columns = {"whole": rng.integers(99, size=999), "real": rng.normal(size=999).round(2)}
    rows = pl.DataFrame(columns | {"zip": columns["whole"], "y": np.arange(999) % 2}).cast(
        pl.String
    )
    rows = rows.with_columns(pl.col("real").str.replace(".", mark, literal=True))
    rows.vstack(pl.DataFrame({"whole": late, "real": late, "zip": "1", "y": "1"})).write_csv(
        tmp_path / "data.csv", separator=";"
    )
    arguments = Data(source="data.csv", target=["y"]), tmp_path, tmp_path / "contract.json"
    small = collect(*arguments)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 4096)
    large = collect(*arguments)
    assert_frame_equal(large.rows, small.rows, check_exact=True)
    assert large.schema == small.schema


def test_models_learn_from_pixels_on_disk_a_part_at_a_time(monkeypatch):
    for module, name in ((spool, "LARGE_BYTES"), (learner, "LARGE_BYTES"), (problem, "PART_ROWS")):
        monkeypatch.setattr(module, name, 100)
    rows, test = (made("image", "binary", 400, seed).rename({"file": "image"}) for seed in (0, 1))
    outcome = fit(rows, {"models": ["linear", "cnn"], "cnn": {"epochs": 8}})
    losses = {each.name: each.dev_loss for each in outcome.report.leaderboard}
    assert max(losses["cnn"], losses["linear"]) < losses["baseline"] / 2
    assert score(outcome, test, "accuracy") > 0.9
