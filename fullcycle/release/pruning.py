"""Frees the space that old versions take, and nothing that a kept version needs."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from fullcycle.errors import FullcycleError
from fullcycle.git import git
from fullcycle.release.registry import Registry, Version
from fullcycle.storage import digest
from fullcycle.workspace import Workspace


def prunable(workspace: Workspace, keep: int) -> list[Version]:
    """All but the newest `keep`, the live one, its fallback, one on trial, and the candidate."""
    registry = Registry(workspace.registry)
    history, candidate = registry.history(), digest(workspace.candidate)
    needed = {history.live, history.fallback, history.trial.version if history.trial else None}
    older = registry.versions()[::-1][keep:][::-1]
    return [each for each in older if each.number not in needed and each.digest != candidate]


def prune_versions(workspace: Workspace, keep: int) -> list[Version]:
    registry = Registry(workspace.registry)
    with registry.changing():
        for version in (doomed := prunable(workspace, keep)):
            registry.delete(version)
        # What a killed run left half made or half deleted.
        for leftover in registry.root.glob(".*/"):
            shutil.rmtree(leftover)
    return doomed


def prune_cache(workspace: Workspace) -> None:
    """Remove from DVC's cache what no commit, experiment, present file or version refers to."""
    cache = (workspace.root / _dvc(workspace.root, "cache", "dir").strip()).resolve()
    if not cache.is_relative_to(workspace.root.resolve()):
        raise FullcycleError(
            f"DVC's cache, {cache}, is outside this project and other projects may need it. "
            "It was left as it is."
        )
    registry = Registry(workspace.registry)
    with registry.changing(), tempfile.TemporaryDirectory() as folder:
        # DVC spares what another project uses, so the versions' data is listed as one.
        lineages = [each.lineage for each in registry.versions() if each.lineage]
        hashes = {md5 for lineage in lineages for md5 in lineage.data.values()}
        git(Path(folder), "init", "--quiet")
        _dvc(Path(folder), "init")
        for md5 in hashes:
            pointer = {"outs": [{"md5": md5, "hash": "md5", "path": md5}]}
            (Path(folder) / f"{md5}.dvc").write_text(json.dumps(pointer))
        spared = ["--workspace", "--all-commits", "--all-experiments", "--projects", folder]
        _dvc(workspace.root, "gc", "--force", *spared)


def _dvc(folder: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "dvc", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise FullcycleError(f"`dvc {arguments[0]}` failed: {done.stderr.strip()}")
    return done.stdout
