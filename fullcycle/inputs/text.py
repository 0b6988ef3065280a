"""Text alone."""

from fullcycle.inputs.table import Table
from fullcycle.params.train import Effort


class Text(Table):
    """A table whose features are all free text."""

    name: str = "text"

    def default_families(self, effort: Effort, rows: int) -> list[str]:
        return ["linear"] if effort == "fast" else ["linear", "pretrained"]
