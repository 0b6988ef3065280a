"""What all sections of params.yaml share."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from fullcycle.errors import suggestion


class Section(BaseModel):
    """A group of settings. The docstring under each field is its reference entry."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, given: Any) -> Any:
        if given is None:
            return {}
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for name in given if isinstance(given, dict) else ():
            if name not in known:
                raise ValueError(f"there is no setting {name!r}. {suggestion(str(name), known)}")
        return given


def as_list(given: Any) -> Any:
    """Let one value, or none, stand where a list is expected."""
    if given is None:
        return []
    return given if isinstance(given, list | tuple) else [given]


Names = Annotated[list[str], BeforeValidator(as_list)]
Share = Annotated[float, Field(ge=0, le=1)]
