"""Puts a new project under git and DVC."""

import shutil
import subprocess
from pathlib import Path

from fullcycle.errors import FullcycleError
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
    if _git(folder, "check-ignore", "-q", "dvc.yaml").returncode == 1 or (folder / ".git").exists():
        return False
    has_identity = _git(folder, "var", "GIT_COMMITTER_IDENT").returncode == 0
    identity = [] if has_identity else IDENTITY
    for arguments in (
        ["init", "--quiet"],
        ["add", "--force", "--", *written, *added],
        # DVC experiments need a commit to start from.
        [*identity, "commit", "--quiet", "--message", "Start a Fullcycle project"],
    ):
        if (done := _git(folder, *arguments)).returncode:
            raise FullcycleError(f"The project is written, but git failed: {done.stderr.strip()}")
    return True


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
