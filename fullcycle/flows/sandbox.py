"""A private clone of the project, with its uncommitted changes, for experiments to run in.

Even with --temp, `dvc exp run` stashes the changes in the repository that it starts from, edits
params.yaml and resets hard. An edit made in that second is lost, and a kill leaves it half done.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dvc.repo import Repo

from fullcycle.errors import FullcycleError
from fullcycle.git import exit_code, git
from fullcycle.project.repository import IDENTITY
from fullcycle.workspace import Workspace

COMMITTED = ("params.yaml", "dvc.yaml", "contract.json", ".dvc/config")


def require_commit(root: Path) -> None:
    for name in COMMITTED:
        if exit_code(root, "cat-file", "-e", f"HEAD:./{name}") != 0:
            raise FullcycleError(
                f"DVC experiments start from a commit, and the last one has no {name}. "
                "Commit the project once: "
                "git add params.yaml dvc.yaml contract.json .dvc && git commit"
            )


@contextmanager
def sandbox(workspace: Workspace) -> Iterator[Path]:
    """Gives the project's folder in the clone. It shares the project's DVC cache."""
    root, clone = workspace.root, workspace.sandbox
    top = Path(git(root, "rev-parse", "--show-toplevel").strip())
    copy = clone / root.resolve().relative_to(top)
    shutil.rmtree(clone, ignore_errors=True)  # a killed search leaves its own
    try:
        git(top, "clone", "--quiet", *IDENTITY, ".", str(clone))
        for name in git(top, "diff", "--name-only", "--no-renames", "-z", "HEAD").split("\0")[:-1]:
            _mirror(top / name, clone / name)
        git(clone, "add", "--all")
        _mirror(root / ".dvc/config.local", copy / ".dvc/config.local")
        with Repo(str(root)) as own, Repo(str(copy)) as other, other.config.edit("local") as config:
            config["cache"]["dir"] = own.cache.local_cache_dir
        yield copy
    finally:
        shutil.rmtree(clone, ignore_errors=True)


def bring_home(workspace: Workspace, experiment: str) -> None:
    """Make an experiment of the clone one of the project's."""
    clone = workspace.sandbox
    pattern = f"refs/exps/*/*/{experiment}"
    (ref,) = git(clone, "for-each-ref", "--format=%(refname)", pattern).split()
    alone = "--no-tags", "--no-recurse-submodules"
    git(workspace.root, "fetch", "--quiet", *alone, str(clone), f"{ref}:{ref}")


def _mirror(source: Path, target: Path) -> None:
    if not target.is_dir():
        target.unlink(missing_ok=True)
        if source.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target, follow_symlinks=False)
