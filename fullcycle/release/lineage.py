"""What a version was made from."""

import hashlib
import platform
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Self, get_args

from fullcycle.git import GitError, git
from fullcycle.storage import Record
from fullcycle.workspace import Side, Workspace

_LIBRARIES = (
    *("fullcycle", "dvc", "great-expectations", "keras", "lightgbm", "numpy", "onnxruntime"),
    *("pillow", "polars", "scikit-learn", "scipy", "soundfile", "tensorflow", "tokenizers"),
)
_CREDENTIALS = re.compile(r"(?<=://)[^/@]*@")


class Lineage(Record):
    data: dict[str, str] = {}
    """The MD5 of each data file, which is also its address in DVC's cache and remotes."""
    settings: dict[str, Any] = {}
    commit: str | None = None
    uncommitted: list[str] = []
    """Tracked files that differed from the commit."""
    libraries: dict[str, str] = {}

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        root = workspace.root
        data = [workspace.snapshot, *map(workspace.split, get_args(Side))]
        settings = {}
        if (root / "params.yaml").exists():
            # How a model is served is no part of how it was made.
            settings = workspace.params.model_dump(mode="json", by_alias=True, exclude={"serve"})
        return cls(
            data={path.relative_to(root).as_posix(): _md5(path) for path in data if path.exists()},
            settings=_without_credentials(settings),
            commit=next(iter(_answer(root, "rev-parse", "--verify", "HEAD")), None),
            uncommitted=_answer(root, "diff", "--name-only", "--relative", "HEAD"),
            libraries=_libraries(),
        )


def _md5(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _without_credentials(setting: Any) -> Any:
    if isinstance(setting, dict):
        return {name: _without_credentials(value) for name, value in setting.items()}
    return _CREDENTIALS.sub("", setting) if isinstance(setting, str) else setting


def _answer(folder: Path, *question: str) -> list[str]:
    """Nothing, for a project with no commit or no repository."""
    try:
        return git(folder, *question).splitlines()
    except GitError:
        return []


def _libraries() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
