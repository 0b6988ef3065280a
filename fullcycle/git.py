"""Runs git."""

import os
import subprocess
from pathlib import Path

from fullcycle.errors import FullcycleError


class GitError(FullcycleError):
    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


def git(folder: Path, *arguments: str) -> str:
    """Returns what it printed."""
    # Stages read the data in the project's own folder, so a clone can do without large files.
    environment = os.environ | {"GIT_LFS_SKIP_SMUDGE": "1"}
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):  # a hook's, for another repository
        environment.pop(name, None)
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=environment, capture_output=True)
    except FileNotFoundError:
        raise GitError("git is not installed, and DVC needs it. Install git.") from None
    if done.returncode:
        raise GitError(f"git failed: {os.fsdecode(done.stderr).strip()}", done.returncode)
    return os.fsdecode(done.stdout)


def exit_code(folder: Path, *arguments: str) -> int | None:
    """For a command that answers a question. None if there is no git."""
    try:
        git(folder, *arguments)
    except GitError as error:
        return error.code
    return 0
