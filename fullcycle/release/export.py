"""Writes a folder that serves one version: the bundle, the code that serves it, and no more."""

import ast
import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from importlib.metadata import packages_distributions, version
from pathlib import Path
from string import Template

from pydantic import BaseModel

from fullcycle.bundle import Bundle
from fullcycle.errors import FullcycleError
from fullcycle.release.evidence import CARD
from fullcycle.release.example import EXAMPLE, example_row
from fullcycle.release.history import Event, History
from fullcycle.release.registry import Registry, signed
from fullcycle.storage import replacing
from fullcycle.workspace import Workspace

_SOURCE = Path(__file__).parents[2]
_TEMPLATES = Path(__file__).parent / "exported"
# The entry points, and what is imported by name while the server runs.
_ROOTS = [f"fullcycle.serving.{name}" for name in ("standalone", "app", "api", "tables")]
_ROOTS += ["fullcycle.release.loading"]
_USED_BY_LIBRARIES = {"httptools", "python-multipart", "uvloop"}
_MARKERS = {"uvloop": "; sys_platform != 'win32'"}
# How a CSV body is read. The other settings of `data` may name the project's sources.
_READING = {"columns", "encoding", "decimal", "date_order", "missing", "types"}
# An image is passed around, so it gets its password from the environment.
_PASSWORD = re.compile(r":(?!//)[^/]*(?=@)|(?<=[?&])password=[^&]*&?")


def export_version(workspace: Workspace, number: int, out: Path) -> list[str]:
    """Returns the requirements. No row of the data is written."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise FullcycleError(f"{out} already exists. Remove it, or name a new folder.")
    registry, params = Registry(workspace.registry), workspace.params
    bundle = Bundle.load(registry.bundle(registry.version(number).number))
    files, libraries = _reachable([*_ROOTS, *_modules_of(bundle.input)])
    requirements = _requirements(libraries, postgres=bool(params.serve.log_url))
    name = workspace.model_name
    log_url = params.serve.log_url and _PASSWORD.sub("", params.serve.log_url)
    settings = {
        "data": params.data.model_dump(mode="json", include=_READING) | {"source": ""},
        "serve": params.serve.model_dump(mode="json") | {"name": name, "log_url": log_url},
    }
    words = {"name": name, "version": number, "python": "{}.{}".format(*sys.version_info)}
    texts = {
        "requirements.txt": "\n".join(requirements) + "\n",
        "params.yaml": json.dumps(settings, indent=2) + "\n",
        EXAMPLE: json.dumps(example_row(registry.folder(number), bundle.schema)) + "\n",
        ".dockerignore": "traffic\n.venv\n**/__pycache__\n",
    }
    for template in _TEMPLATES.iterdir():
        texts[template.name.removesuffix(".txt")] = Template(template.read_text()).substitute(words)
    with replacing(out.resolve()) as scratch:
        shutil.copytree(registry.bundle(number), scratch / "bundle")
        if (card := registry.folder(number) / CARD).exists():
            shutil.copyfile(card, scratch / CARD)
        for file in files:
            (scratch / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(_SOURCE / file, scratch / file)
        for file_name, text in texts.items():
            (scratch / file_name).write_text(text, encoding="utf-8")
        event = Event(action="promote", version=number, replaced=None, **signed("Exported."))
        History(events=[event]).write(scratch / "history.json")
    return requirements


def _modules_of(record: BaseModel) -> Iterator[str]:
    """Those of an input and of the encodings inside it."""
    yield type(record).__module__
    for _, value in record:
        if isinstance(value, BaseModel):
            yield from _modules_of(value)


def _reachable(modules: Iterable[str]) -> tuple[set[Path], set[str]]:
    """Our files that importing these modules can run, and the other packages that they import."""
    files: set[Path] = set()
    libraries, waiting = set(), list(modules)
    while waiting:
        parts = waiting.pop().split(".")
        if parts[0] != "fullcycle":
            libraries.add(parts[0])
            continue
        packages = [Path(*parts[:end], "__init__.py") for end in range(1, len(parts) + 1)]
        for file in {*packages, Path(*parts).with_suffix(".py")} - files:
            if (_SOURCE / file).is_file():
                files.add(file)
                waiting += _imports(_SOURCE / file)
    return files, libraries - sys.stdlib_module_names


def _imports(file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
            yield str(node.module)


def _requirements(libraries: set[str], postgres: bool) -> list[str]:
    """Pinned to what is installed, with which the version was tested."""
    providers = {**packages_distributions(), "ruamel": ["ruamel.yaml"]}  # others share that name
    names = {providers[library][0] for library in libraries - {"psycopg"}}
    installed = {name.lower().replace("_", "-") for each in providers.values() for name in each}
    names |= _USED_BY_LIBRARIES & installed
    pinned = [f"{name}=={version(name)}{_MARKERS.get(name, '')}" for name in names]
    return sorted([*pinned, *["psycopg[binary]"] * postgres], key=str.lower)
