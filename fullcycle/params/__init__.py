"""The settings in params.yaml, typed and checked."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from fullcycle.errors import FullcycleError
from fullcycle.params.analyze import Analyze
from fullcycle.params.augment import Augment, Improve
from fullcycle.params.data import Data, Split, Validate
from fullcycle.params.evaluate import Evaluate
from fullcycle.params.monitor import Monitor
from fullcycle.params.release import Audit, Deploy
from fullcycle.params.report import Report
from fullcycle.params.retrain import Retrain, Schedule
from fullcycle.params.scope import Scope
from fullcycle.params.section import Section
from fullcycle.params.serve import Serve
from fullcycle.params.train import Train


class Params(Section):
    scope: Scope = Field(default_factory=Scope)
    data: Data
    # pydantic keeps the name `validate` for itself.
    validation: Validate = Field(default_factory=Validate, alias="validate")
    split: Split = Field(default_factory=Split)
    augment: Augment = Field(default_factory=Augment)
    train: Train = Field(default_factory=Train)
    improve: Improve = Field(default_factory=Improve)
    evaluate: Evaluate = Field(default_factory=Evaluate)
    analyze: Analyze = Field(default_factory=Analyze)
    audit: Audit = Field(default_factory=Audit)
    deploy: Deploy = Field(default_factory=Deploy)
    serve: Serve = Field(default_factory=Serve)
    monitor: Monitor = Field(default_factory=Monitor)
    retrain: Retrain = Field(default_factory=Retrain)
    schedule: Schedule = Field(default_factory=Schedule)
    report: Report = Field(default_factory=Report)
    cluster: NonNegativeInt | Annotated[str, Field(pattern=r"^\S+:\d+$")] | None = None
    """A Dask scheduler, as in `tcp://host:8786`, or how many workers to start on this machine. The
    variable `FULLCYCLE_CLUSTER` overrides it, and 0 turns it off."""

    @classmethod
    def parse(cls, given: Any, origin: str = "params.yaml") -> Params:
        if isinstance(given, dict):
            given = {name: value for name, value in given.items() if name != OWN_SECTION}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problems = "\n".join(f"{origin}: {_describe(each)}" for each in error.errors())
            raise FullcycleError(problems) from None


# Settings of the stages that the user adds to dvc.yaml. They are not checked.
OWN_SECTION = "custom"


def read_yaml(path: Path) -> Any:
    """Read YAML 1.2, as DVC does."""
    try:
        return YAML(typ="safe").load(path)
    except YAMLError as error:
        raise FullcycleError(f"{path.name} is not valid YAML: {error}") from None


def _describe(problem: Any) -> str:
    where = ".".join(str(part) for part in problem["loc"])
    if problem["type"] == "missing":
        return f"{where} is missing. Add it."
    if problem["type"] == "value_error":
        return f"{where + ': ' if where else ''}{problem['ctx']['error']}"
    return f"{where} is {problem['input']!r}. {problem['msg']}."
