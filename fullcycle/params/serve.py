"""What the server accepts, and what the prediction log keeps."""

from typing import Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from fullcycle.params.section import Names, Section


class Serve(Section):
    name: str | None = None
    """The model's name in the API. Unless set, the name of the project's folder."""
    log_url: str | None = Field(default=None, pattern=r"^postgres(ql)?://")
    """A PostgreSQL database for the log, instead of SQLite. Give its password in PGPASSWORD."""
    key: str | None = None
    """Your own identifier of a case, such as an order number. Labels can then be sent by it."""
    also_log: Names = Field(default_factory=list)
    """Other columns to log when a request has them, such as whom the row is about."""
    never_log: Names = Field(default_factory=list)
    """Columns that stay out of the log. They cannot be monitored or retrained on."""
    keep_days: PositiveFloat | None = None
    """Older predictions are deleted, with their labels. Unless set, they are kept."""
    max_megabytes: PositiveFloat = 32
    """The largest request body."""
    max_rows: PositiveInt = 10_000
    """The most rows in one request."""
    max_waiting: PositiveInt = 512
    """With this many requests unanswered, a worker refuses new ones."""

    @model_validator(mode="after")
    def _key_is_logged(self) -> Self:
        if self.key in self.never_log:
            raise ValueError("the key must be logged. Take it out of never_log.")
        return self
