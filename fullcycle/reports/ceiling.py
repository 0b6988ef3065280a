"""What a system would gain if each of its components were perfect."""

from fullcycle.stats.estimate import Estimate, figure
from fullcycle.storage import Record


class Component(Record):
    name: str
    score: float
    """The system's score once this component, and all before it, are perfect."""
    gain: Estimate


class Ceiling(Record):
    score: float
    """Of the system as it is."""
    components: list[Component]

    @property
    def gains(self) -> dict[str, float]:
        return {each.name: each.gain.value for each in self.components}

    def __str__(self) -> str:
        lines = [("as it is", figure(self.score))] + [
            (f"perfect {each.name}", f"{figure(each.score)}  gains {each.gain}")
            for each in self.components
        ]
        width = max(len(name) for name, _ in lines)
        return "\n".join(f"{name:{width}}  {result}" for name, result in lines)
