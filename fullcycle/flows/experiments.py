"""Runs trials as DVC experiments, in temporary copies of the project."""

import json
import secrets
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dvc.api import DVCFileSystem
from dvc.exceptions import DvcException
from prefect import task
from prefect.cache_policies import NO_CACHE

from fullcycle.errors import FullcycleError
from fullcycle.flows.dvc import dvc
from fullcycle.improvement.loop import Result
from fullcycle.improvement.results import NEEDED, read_result
from fullcycle.workspace import Workspace


@dataclass(frozen=True)
class Experiments:
    workspace: Workspace

    def __post_init__(self) -> None:
        for name in ("params.yaml", "dvc.yaml"):
            known = ["git", "cat-file", "-e", f"HEAD:./{name}"]
            if subprocess.run(known, cwd=self.workspace.root, capture_output=True).returncode:
                raise FullcycleError(
                    f"DVC experiments start from a commit, and none has {name}. Commit the project "
                    "once: git add params.yaml dvc.yaml contract.json .dvc && git commit"
                )

    def run(self, settings: dict[str, Any]) -> str:
        return experiment(str(self.workspace.root), settings)

    def result(self, experiment: str) -> Result:
        with TemporaryDirectory() as folder:
            try:
                files = DVCFileSystem(str(self.workspace.root), rev=experiment)
                for name in NEEDED:
                    Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                    files.get_file(name, str(Path(folder, name)))
            except (DvcException, OSError) as error:
                raise FullcycleError(
                    f"The experiment {experiment} cannot be read ({error}). "
                    "Run `fullcycle improve --restart`."
                ) from None
            return read_result(Workspace(Path(folder)))


@task(cache_policy=NO_CACHE)
def experiment(project: str, settings: dict[str, Any]) -> str:
    name = f"improve-{secrets.token_hex(3)}"
    # `++` also sets what params.yaml leaves at its default.
    changes = [
        f"--set-param=params.yaml:++{key}={_hydra(value)}" for key, value in settings.items()
    ]
    dvc(Path(project), "exp", "run", "--temp", "--name", name, *changes, "analyze")
    return name


def _hydra(value: Any) -> str:
    """DVC reads overrides in Hydra's grammar: JSON, but for bare keys and plainer strings."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_hydra(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_hydra, value)) + "]"
    if isinstance(value, str):
        return "'" + value.replace("'", r"\'").replace("${", r"\${") + "'"
    return json.dumps(value)
