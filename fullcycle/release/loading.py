"""Finds the bundle that a path means."""

from os import PathLike
from pathlib import Path

from fullcycle.bundle import MANIFEST, Bundle
from fullcycle.errors import FullcycleError
from fullcycle.release.registry import Registry
from fullcycle.workspace import Workspace


def load(project_or_bundle: str | PathLike[str] = ".") -> Bundle:
    """A project's live model, or the bundle in a folder."""
    path = Path(project_or_bundle)
    for folder in (path, path / "bundle"):
        if (folder / MANIFEST).is_file():
            return Bundle.load(folder)
    if not path.is_dir():
        raise FullcycleError(f"{path} is not a folder. Give a project's folder, or a bundle's.")
    registry = Registry(Workspace.find(path).registry)
    return Bundle.load(registry.bundle(registry.live()))
