"""What dvc.yaml says of each stage."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from fullcycle.params import read_yaml
from fullcycle.storage import digest

STAGES = (
    *("collect", "validate", "split", "augment", "train", "evaluate"),
    *("analyze", "audit", "deploy", "monitor", "report"),
)
FINGERPRINTS = "artifacts/fingerprints"
_MADE = ("artifacts/", "reports/")


@dataclass(frozen=True)
class Stage:
    name: str
    root: Path
    deps: list[str]
    params: list[str]
    outs: list[str]

    @classmethod
    def read_all(cls, root: Path) -> dict[str, Self]:
        declared, parts = read_yaml(root / "dvc.yaml")["stages"], ("deps", "params", "outs")
        return {
            name: cls(name, root, *(_names(declared.get(name, {}).get(part)) for part in parts))
            for name in STAGES
        }

    def inputs(self) -> dict[str, Any]:
        """The present state of each file and setting that the stage depends on."""
        made = {path: digest(self.root / path) for path in self.deps if path.startswith(_MADE)}
        return made | self.edited_inputs(read_yaml(self.root / "params.yaml"))

    def edited_inputs(self, settings: Any) -> dict[str, Any]:
        """Those that a person writes."""
        files = {path: digest(self.root / path) for path in self.deps if not path.startswith(_MADE)}
        return files | {key: _look_up(settings, key) for key in self.params}

    def outputs(self) -> str:
        return digest(*(self.root / path for path in self.outs if path != FINGERPRINTS))


def _names(entries: list[Any] | None) -> list[str]:
    """An entry is a name, or a mapping from a name to its options."""
    return [entry if isinstance(entry, str) else next(iter(entry)) for entry in entries or []]


def _look_up(settings: Any, key: str) -> Any:
    for part in key.split("."):
        settings = settings.get(part) if isinstance(settings, dict) else None
    return settings
