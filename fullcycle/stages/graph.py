"""What dvc.yaml says of one stage."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from fullcycle.errors import require_known
from fullcycle.params import read_yaml
from fullcycle.storage import digest

STAGES = (
    *("collect", "validate", "split", "augment", "train", "evaluate"),
    *("analyze", "audit", "deploy", "monitor", "report"),
)


@dataclass(frozen=True)
class Stage:
    root: Path
    deps: list[str]
    params: list[str]
    outs: list[str]

    @classmethod
    def read(cls, root: Path, name: str) -> Self:
        require_known(name, STAGES, "stage", "fullcycle stage")
        declared = read_yaml(root / "dvc.yaml")["stages"].get(name, {})
        return cls(root, *(_names(declared.get(part)) for part in ("deps", "params", "outs")))

    def inputs(self) -> dict[str, Any]:
        """The present state of each file and setting that the stage depends on."""
        settings = read_yaml(self.root / "params.yaml")
        files = {path: digest(self.root / path) for path in self.deps}
        return files | {key: _look_up(settings, key) for key in self.params}

    def outputs(self) -> str:
        return digest(*(self.root / path for path in self.outs))


def _names(entries: list[Any] | None) -> list[str]:
    """An entry is a name, or a mapping from a name to its options."""
    return [entry if isinstance(entry, str) else next(iter(entry)) for entry in entries or []]


def _look_up(settings: Any, key: str) -> Any:
    for part in key.split("."):
        settings = settings.get(part) if isinstance(settings, dict) else None
    return settings
