"""Where everything in a project lives."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from fullcycle.errors import FullcycleError
from fullcycle.params import Params, read_yaml

FOOTPRINT = "footprint.npz"
"""In each version's folder: hashes of the rows that it was made from."""

Side = Literal["train", "dev", "test"]


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls, start: Path | None = None) -> Self:
        """The project that holds `start`, or the working directory."""
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / "params.yaml").is_file() and (folder / "dvc.yaml").is_file():
                return cls(folder)
        raise FullcycleError(
            f"{start} is not in a Fullcycle project: it has no params.yaml beside a dvc.yaml. "
            "Change to your project's folder, or make one with `fullcycle init`."
        )

    @cached_property
    def params(self) -> Params:
        return Params.parse(read_yaml(self.root / "params.yaml"))

    @property
    def in_experiment(self) -> bool:
        return "DVC_EXP_NAME" in os.environ or "DVC_EXP_BASELINE_REV" in os.environ

    @property
    def home(self) -> Path:
        """The user's own folder. An experiment's temporary copy lacks what git ignores."""
        for folder in self.root.parents:
            if folder.parts[-3:] == (".dvc", "tmp", "exps"):
                return folder.parents[2]
        return self.root

    @property
    def model_name(self) -> str:
        return self.params.serve.name or self.home.name

    @property
    def contract(self) -> Path:
        return self.root / "contract.json"

    @property
    def labelled_traffic(self) -> Path:
        """Retraining's snapshot, which DVC tracks as data."""
        return self.home / "labelled_traffic"

    @property
    def error_tags(self) -> Path:
        return self.home / "review" / "tags.csv"

    @property
    def corrections(self) -> Path:
        return self.home / "review" / "corrections.csv"

    # DVC outputs: deleted and made again whenever their stage runs.

    @property
    def artifacts(self) -> Path:
        return self.root / "artifacts"

    @property
    def snapshot(self) -> Path:
        return self.artifacts / "snapshot.parquet"

    @property
    def schema(self) -> Path:
        return self.artifacts / "schema.json"

    @property
    def valid(self) -> Path:
        return self.artifacts / "valid.parquet"

    @property
    def quarantine(self) -> Path:
        return self.artifacts / "quarantine.parquet"

    def split(self, side: Side) -> Path:
        return self.artifacts / f"{side}.parquet"

    @property
    def learnt(self) -> list[Path]:
        """The files of the train rows and the dev rows."""
        return [self.split("train"), self.split("dev")]

    @property
    def recipes(self) -> Path:
        return self.artifacts / "recipes"

    @property
    def candidate(self) -> Path:
        return self.artifacts / "candidate"

    @property
    def held_out(self) -> Path:
        return self.artifacts / "held_out.npz"

    @property
    def diagnosis(self) -> Path:
        return self.artifacts / "diagnosis"

    @property
    def judged_rows(self) -> Path:
        return self.diagnosis / "rows.parquet"

    @property
    def clusters(self) -> Path:
        return self.diagnosis / "clusters.npz"

    @property
    def served_scores(self) -> Path:
        """The held-out scores after any correction for fairness, as the bundle would give them."""
        return self.artifacts / "served_scores.npy"

    @property
    def test_scores(self) -> Path:
        return self.artifacts / "test_scores.npy"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    # State that outlives every run, and so is never a DVC output.

    @property
    def registry(self) -> Path:
        return self.home / "registry"

    @property
    def traffic(self) -> Path:
        return self.home / "traffic"

    @property
    def cache(self) -> Path:
        """What is costly to make and safe to delete."""
        return self.home / ".dvc" / "tmp" / "fullcycle"

    @property
    def stage_locks(self) -> Path:
        return self.root / ".dvc" / "tmp" / "stages"

    @property
    def linked_files(self) -> Path:
        """Exists while the source is a table that names other files, which may change unseen."""
        return self.cache / "linked-files"

    @property
    def sandbox(self) -> Path:
        """The clone in which `improve` runs. `home` knows it by its place among DVC's own."""
        return self.home / ".dvc" / "tmp" / "exps" / "improve"

    @property
    def improvements(self) -> Path:
        """The trials of `improve`, which must leave the working tree as it is."""
        return self.cache / "improve.json"
