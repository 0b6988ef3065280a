"""Puts a new project under git and DVC."""

import shutil
from pathlib import Path

from fullcycle.errors import FullcycleError
from fullcycle.git import GitError, exit_code, git
from fullcycle.storage import write_text

# What `dvc init` writes, with telemetry off. Calling it would stage files in the user's index.
DVC_FILES = {
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    ".dvcignore": "__pycache__\n",
}
IDENTITY = ["-c", "user.name=Fullcycle", "-c", "user.email=fullcycle@localhost"]


def require_git() -> None:
    if not shutil.which("git"):
        raise FullcycleError("git is not installed, and DVC needs it. Install git and try again.")


def set_up_repository(folder: Path, written: list[str]) -> bool:
    """Returns whether it made a new git repository, with a first commit of our files alone."""
    added = [name for name in DVC_FILES if not (folder / name).exists()]
    for name in added:
        write_text(folder / name, DVC_FILES[name])
    # check-ignore gives 1 inside a repository that would track the project.
    if exit_code(folder, "check-ignore", "-q", "dvc.yaml") == 1 or (folder / ".git").exists():
        return False
    identity = IDENTITY if exit_code(folder, "var", "GIT_COMMITTER_IDENT") else []
    try:
        git(folder, "init", "--quiet")
        git(folder, "add", "--force", "--", *written, *added)
        # DVC experiments need a commit to start from.
        git(folder, *identity, "commit", "--quiet", "--message", "Start a Fullcycle project")
    except GitError as error:
        raise FullcycleError(f"The project is written, but {error}") from None
    return True
