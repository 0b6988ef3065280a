"""Real projects for tests, driven as a user drives them."""

import json
import os
import shutil
import subprocess
import sysconfig
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from ruamel.yaml import YAML

from fullcycle.cli.app import build_app
from fullcycle.stages.graph import STAGES
from fullcycle.stages.runner import run_stage
from fullcycle.workspace import Workspace


def environment():
    return os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


def command(*words, cwd, ok=True):
    """Run a program. With `ok=False` it must fail, and without a traceback."""
    done = subprocess.run(
        [str(word) for word in words], cwd=cwd, env=environment(), capture_output=True, text=True
    )
    printed = done.stdout + done.stderr
    assert (done.returncode == 0) == ok, printed
    assert "Traceback" not in printed, printed
    return done


def customers(rows=1500, seed=0):
    """Churn depends on age, spend and plan, and not on gender."""
    rng = np.random.default_rng(seed)
    age, spend = rng.integers(18, 80, rows), rng.lognormal(3, 0.6, rows).round(2)
    plan = rng.choice(["basic", "plus", "pro"], rows)
    risk = (45 - age) / 12 + 2 * (plan == "basic") + 2 * (spend > 30) - 1.5
    columns = {"age": age, "spend": spend, "plan": plan, "gender": rng.choice(["f", "m"], rows)}
    churned = np.where(risk + rng.logistic(size=rows) > 0, "yes", "no")
    return pl.DataFrame(columns | {"churned": churned})


@dataclass
class Project:
    root: Path

    @classmethod
    def init(cls, root, data, *options):
        """`data` is a frame, which is saved in the project as data.csv, or a source."""
        root.mkdir(parents=True, exist_ok=True)
        if isinstance(data, pl.DataFrame):
            data.write_csv(root / "data.csv")
            data = root / "data.csv"
        words = ["init", root, "--data", data, *options]
        with chdir(root):  # in this process, which has made the imports already
            build_app("init")(list(map(str, words)), standalone_mode=False)
        return cls(root)

    @property
    def workspace(self):
        return Workspace(self.root)

    def fullcycle(self, *words, ok=True):
        return command("fullcycle", *words, cwd=self.root, ok=ok)

    def dvc(self, *words, ok=True):
        return command("dvc", *words, cwd=self.root, ok=ok)

    def run_stages(self, *stages):
        """Run stages, by default all, in this process: far quicker than `dvc repro`."""
        for stage in stages or STAGES:
            run_stage(self.workspace, stage)
        return self

    def report(self, stage):
        return json.loads((self.root / "reports" / f"{stage}.json").read_text())

    def set(self, key, value):
        yaml, path = YAML(), self.root / "params.yaml"
        section = settings = yaml.load(path)
        *parents, name = key.split(".")
        for parent in parents:
            section = section.setdefault(parent, {})
        section[name] = value
        yaml.dump(settings, path)

    def copy(self, root):
        return Project(shutil.copytree(self.root, root))
