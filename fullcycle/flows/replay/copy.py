"""Makes a project like another, which can reach neither its log nor its webhook."""

import shutil
import sys
from pathlib import Path
from typing import Any

import polars as pl
from ruamel.yaml import YAML

from fullcycle.data.address import is_callable, is_path
from fullcycle.data.traffic import Snapshot
from fullcycle.errors import FullcycleError
from fullcycle.flows.replay.script import Script
from fullcycle.project.repository import DVC_FILES
from fullcycle.storage import make_private_folder, replacing, write_text
from fullcycle.workspace import Workspace

_MARK = ".replay"
_REPLACED: dict[str, dict[str, Any]] = {
    "serve": {"log_url": None, "keep_days": None},
    "monitor": {"webhook": None},
    "deploy": {"rollout": "direct"},
}


def copy_project(original: Workspace, folder: Path, script: Script) -> Workspace:
    """It reads the same source, up to the script. An earlier replay in `folder` is replaced."""
    if (folder / _MARK).exists() and not original.root.is_relative_to(folder):
        shutil.rmtree(folder)
    if folder.is_file() or any(folder.glob("*")):
        raise FullcycleError(
            f"{folder} holds files that are not a replay's. Choose another --into."
        )
    write_text(folder / _MARK, "")
    sys.path.append(str(original.home))  # for code that is named as `module:function`
    settings = _anchored(YAML(typ="safe").load(script.settings.text()), original.home)
    for key in ("source", "test_source"):
        if (source := settings["data"].get(key)) and is_path(source):
            settings["data"][key] = str(original.home / Path(source).expanduser())
    for section, changes in _REPLACED.items():
        for name in changes.keys() & (settings.get(section) or {}).keys():
            settings[section][name] = changes[name]
    YAML().dump(settings, folder / "params.yaml")
    for file in (original.root / "dvc.yaml", original.contract, original.corrections):
        if file.exists():
            with replacing(folder / file.relative_to(original.root)) as scratch:
                shutil.copyfile(file, scratch)
    copy = Workspace(make_private_folder(folder))
    # With a repository of its own, `git add` in the project would take it for a submodule.
    write_text(folder / ".dvc/config", DVC_FILES[".dvc/config"] + "    no_scm = true\n")
    Snapshot(source_rows=script.source_rows).save(copy.labelled_traffic, pl.DataFrame())
    return copy


def _anchored(setting: Any, home: Path) -> Any:
    """With the user's own files of code named by their full paths."""
    if isinstance(setting, dict):
        return {name: _anchored(value, home) for name, value in setting.items()}
    if isinstance(setting, list):
        return [_anchored(value, home) for value in setting]
    if isinstance(setting, str) and is_callable(setting) and ".py:" in setting:
        return str(home / setting)
    return setting
