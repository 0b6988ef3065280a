"""What a source's address means. This module is light enough for any command to import."""

import glob
import importlib
import os
import re
import sys
from collections.abc import Callable
from functools import reduce
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

from fullcycle import cluster
from fullcycle.errors import FullcycleError, suggestion

_URL = re.compile(r"[A-Za-z][\w+.-]+(://|::)|\$\{?\w+\}?(#|$)")
_CALLABLE = re.compile(r"(?P<module>.+\.py|[^\W\d][\w.]+):(?P<name>[^\W\d][\w.]*)")
_VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Za-z_]\w*)")
_WRITTEN_SECRET = re.compile(
    r"://[^/:@]*:(?!\$)[^/@]+@|[?&;](password|pwd|token|access_token|api_?key|secret|sig"
    r"|x-amz-signature)=(?!\$)",
    re.IGNORECASE,
)
# What editors, archivers and Spark leave beside the data.
_STRAY = (".", "~$", "__MACOSX", "_SUCCESS", "_metadata", "_common_metadata", "Thumbs.db")
_STRAY_FOLDERS = {"_temporary"}


def is_url(source: str) -> bool:
    return bool(_URL.match(source))


def is_callable(source: str) -> bool:
    return not is_url(source) and bool(_CALLABLE.fullmatch(source))


def is_path(source: str) -> bool:
    """Is it a local file, folder or glob?"""
    return not is_url(source) and not is_callable(source)


def is_stray(inside: PurePath) -> bool:
    return any(part.startswith(_STRAY) or part in _STRAY_FOLDERS for part in inside.parts)


def local_files(source: str, home: Path) -> list[Path] | None:
    """The source's files in order, or None if it is not on this computer's disks."""
    if not is_path(source):
        return None
    given = Path(source).expanduser()
    matches = [home / given]
    if not matches[0].exists():
        found = glob.glob(str(given), root_dir=home, recursive=True)  # noqa: PTH207
        matches = [home / match for match in found if not is_stray(_matched(Path(match), given))]
    files = {match for match in matches if not match.is_dir()}
    for folder in set(matches) - files:
        inside = (file for file in folder.rglob("*") if file.is_file())
        files.update(file for file in inside if not is_stray(file.relative_to(folder)))
    return sorted(files, key=natural_order)


def _matched(match: Path, pattern: Path) -> Path:
    """The parts of a match that the pattern does not spell out."""
    return Path(*(part for part in match.parts if part not in pattern.parts))


def natural_order(path: object) -> list[str]:
    """Puts part-2 before part-10, since the order of rows may stand for time."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)), str(path)]


def refuse_written_secret(source: str) -> None:
    if is_url(source) and _WRITTEN_SECRET.search(source.partition("#")[0]):
        raise FullcycleError(
            "The source's URL holds a password or token, which would be stored in params.yaml "
            "and dvc.lock. Put it in an environment variable, and write $NAME in its place."
        )


def expand(url: str) -> tuple[str, dict[str, str]]:
    """The URL with its variables filled in, and their values, which must never be shown."""
    names = [braced or bare for braced, bare in _VARIABLE.findall(url)]
    for name in names:
        if name not in os.environ:
            raise FullcycleError(f"The source needs the environment variable {name}. Set it.")
    filled = _VARIABLE.sub(lambda found: os.environ[found[1] or found[2]], url)
    return filled, {name: os.environ[name] for name in names}


def resolve_callable(reference: str, home: Path) -> Callable[..., Any]:
    """The function or class named by `module:name` or `path/file.py:name`."""
    if not (parts := _CALLABLE.fullmatch(reference)):
        raise FullcycleError(f"{reference!r} is not of the form module:name or file.py:name.")
    try:
        module = _import(parts["module"], home)
    except Exception as error:
        raise FullcycleError(
            f"{reference} could not be imported from {home}: {type(error).__name__}: {error}"
        ) from error
    if (file := Path(getattr(module, "__file__", None) or "")).suffix == ".py" and not (
        {"site-packages", "dist-packages"} & set(file.parts)
    ):
        cluster.OWN_MODULES.add(module)
    try:
        found: Any = reduce(getattr, parts["name"].split("."), module)
    except AttributeError:
        public = [name for name in vars(module) if not name.startswith("_")]
        raise FullcycleError(
            f"{parts['module']} has no {parts['name']!r}. {suggestion(parts['name'], public)}"
        ) from None
    if not callable(found):
        raise FullcycleError(f"{reference} is not a function or a class.")
    return found


def _import(name: str, home: Path) -> ModuleType:
    file = (home / Path(name).expanduser()).resolve() if name.endswith(".py") else None
    for folder in [home.resolve(), *([file.parent] if file else [])]:
        if str(folder) not in sys.path:
            sys.path.insert(0, str(folder))
    if file is None:
        return importlib.import_module(name)
    spec = spec_from_file_location(f"_user_{file.stem}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
