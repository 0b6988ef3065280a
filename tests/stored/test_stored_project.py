"""Projects as earlier releases stored them. Never make one again: migrate what reads it."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import fullcycle
from tests.projects import Project, command

STORED = sorted(Path(__file__).parent.glob("format-*.zip"))


@pytest.mark.parametrize("archive", STORED, ids=lambda path: path.stem)
def test_a_stored_project_opens_whole(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    command("git", "init", cwd=tmp_path)
    project, answered = Project(tmp_path), pl.read_csv(tmp_path / "answers.csv")
    again = fullcycle.load(tmp_path).predict(pl.read_csv(tmp_path / "new.csv"))
    assert again["probability_yes"].to_list() == pytest.approx(
        answered["probability_yes"], abs=1e-5
    )

    project.fullcycle("log", "export", "-o", "logged.csv")
    assert set(pl.read_csv(tmp_path / "logged.csv")["prediction_id"]) == set(
        answered["prediction_id"]
    )
    assert json.loads(project.fullcycle("monitor", "--json").stdout)["labels"] == answered.height
    assert project.run_stages().report("deploy")["version"] is not None
