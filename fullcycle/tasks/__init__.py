"""The four tasks. Each encodes targets, turns scores into decisions, and measures."""

from typing import Annotated

from pydantic import Field

from fullcycle.tasks.base import Task
from fullcycle.tasks.classes import Binary, Multiclass, Multilabel
from fullcycle.tasks.regression import Regression

AnyTask = Annotated[Binary | Multiclass | Multilabel | Regression, Field(discriminator="name")]

__all__ = ["AnyTask", "Binary", "Multiclass", "Multilabel", "Regression", "Task"]
