"""Runs trials as DVC experiments."""

import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dvc.exceptions import DvcException
from dvc.repo import Repo
from prefect import task
from prefect.cache_policies import NO_CACHE

from fullcycle.errors import FullcycleError
from fullcycle.flows.dvc import dvc
from fullcycle.flows.sandbox import bring_home
from fullcycle.improvement.loop import Result
from fullcycle.improvement.results import NEEDED, read_result
from fullcycle.project.settings import write_settings
from fullcycle.workspace import Workspace

# What the failed stage said, between the earlier stages' output and DVC's own complaint.
_STAGE_ERROR = re.compile(r"^Error: (.*?)^ERROR: ", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Experiments:
    workspace: Workspace
    copy: Path
    """The project's folder in the sandbox."""

    def run(self, settings: dict[str, Any]) -> str:
        file = self.copy / "params.yaml"
        start = file.read_bytes()
        try:
            write_settings(file, settings)
            name = experiment(str(self.copy), settings)
        finally:
            file.write_bytes(start)
        bring_home(self.workspace, name)
        return name

    def result(self, experiment: str) -> Result:
        with TemporaryDirectory() as folder:
            try:
                with Repo(str(self.workspace.root)) as repo, repo.switch(experiment):
                    for name in NEEDED:
                        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                        repo.dvcfs.get_file(f"/{name}", str(Path(folder, name)))
            except (DvcException, OSError) as error:
                raise FullcycleError(
                    f"The experiment {experiment} cannot be read ({error}). "
                    "Run `fullcycle improve --restart`."
                ) from None
            return read_result(Workspace(Path(folder)))


@task(cache_policy=NO_CACHE, task_run_name="trial {settings}")
def experiment(project: str, settings: dict[str, Any]) -> str:
    name = f"improve-{secrets.token_hex(3)}"
    try:
        dvc(Path(project), "exp", "run", "--name", name, "analyze")
    except FullcycleError as error:
        found = _STAGE_ERROR.search(str(error))
        raise FullcycleError(found[1].strip() if found else str(error)) from None
    return name
