"""A fingerprint of the code that each stage runs, since DVC does not follow imports."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from fullcycle.data.address import is_callable, local_files
from fullcycle.params import read_yaml
from fullcycle.stages.graph import FINGERPRINTS, STAGES, Stage
from fullcycle.storage import digest, files_under, write_text
from fullcycle.workspace import Workspace

PACKAGE = Path(__file__).parents[1]
# Finds imports, and the import paths by which families and inputs are loaded.
_REFERENCE = re.compile(rb"fullcycle(\.[\w.]+|(?= import))(?: import (\([^)]*|[\w, ]+))?")


def fingerprints(workspace: Workspace, stages: Iterable[str] = STAGES) -> dict[str, str]:
    installed, settings = version("fullcycle"), workspace.params.model_dump(by_alias=True)
    found = {}
    for stage in stages:
        code = hashlib.sha256(installed.encode())
        for module in sorted(_reachable(PACKAGE / "stages" / f"{stage}.py")):
            code.update(_module(module)[0])
        own = [_source_file(each, workspace.home) for each in _import_paths(settings.get(stage))]
        files = [f for path in own if path for f in files_under(path) if f.suffix == ".py"]
        found[stage] = code.hexdigest() + digest(*files, *_optional_files(workspace, stage))
    return found


def write_fingerprints(workspace: Workspace, graph: Iterable[Stage]) -> None:
    """Each also covers the stage's settings as they are now, at the start of the run.

    DVC reads them after a stage has ended, and would take an edit in between as already acted on.
    """
    code, settings = fingerprints(workspace), read_yaml(workspace.root / "params.yaml")
    for stage in graph:
        edited = json.dumps(stage.edited_inputs(settings), default=str).encode()
        line = f"{code[stage.name]} {hashlib.sha256(edited).hexdigest()}\n"
        path = workspace.root / FINGERPRINTS / stage.name
        if not path.exists() or path.read_bytes() != line.encode():
            write_text(path, line)


def _optional_files(workspace: Workspace, stage: str) -> list[Path]:
    """DVC cannot depend on a file that may not exist."""
    augment, model = workspace.params.augment, workspace.params.train.pretrained.model
    sources = {"augment": [augment.backgrounds, augment.fonts], "train": [model]}.get(stage, [])
    local = (local_files(source, workspace.home) or [] for source in sources if source)
    return [*chain.from_iterable(local), *[workspace.error_tags] * (stage == "analyze")]


def _import_paths(settings: object) -> list[str]:
    """The user's own code, wherever a stage's settings name it as `module:function`."""
    if isinstance(settings, dict):
        settings = list(settings.values())
    if isinstance(settings, list):
        return [found for each in settings for found in _import_paths(each)]
    return [settings] if isinstance(settings, str) and is_callable(settings) else []


def _source_file(reference: str, home: Path) -> Path | None:
    """Found without running it. A package counts whole, since its modules use each other."""
    module = reference.rpartition(":")[0]
    if module.endswith(".py"):
        return home / module
    spec = PathFinder.find_spec(module.split(".")[0], [str(home), *sys.path])
    if spec and spec.submodule_search_locations:
        return Path(spec.submodule_search_locations[0])
    return Path(spec.origin) if spec and spec.origin else None


def _reachable(start: Path) -> set[Path]:
    reached, waiting = set(), [start]
    while waiting:
        if (module := waiting.pop()) not in reached:
            reached.add(module)
            waiting += _module(module)[1]
    return reached


@cache
def _module(path: Path) -> tuple[bytes, list[Path]]:
    """A module's hash, with the templates beside it, and the modules that it names."""
    source = path.read_bytes()
    named = set()
    for module, names in _REFERENCE.findall(source):
        dotted = [module, *(module + b"." + name for name in re.findall(rb"\w+", names))]
        named |= {file for each in dotted if each and (file := _file(each.decode()))}
    content = hashlib.sha256(source).digest() + _templates(path.parent)
    return content, list(named)


@cache
def _templates(folder: Path) -> bytes:
    return digest(folder / "templates").encode()


@cache
def _file(dotted: str) -> Path | None:
    base = PACKAGE.joinpath(*dotted.split("."))
    options = (base.with_name(f"{base.name}.py"), base / "__init__.py")
    return next((option for option in options if option.is_file()), None)
