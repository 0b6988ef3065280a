"""How a flow tells its caller what the stages are doing."""


class Progress:
    """Ignores everything. Its methods are called from several threads."""

    def said(self, stage: str, line: str) -> None:
        """A stage started, or printed a line."""

    def finished(self, stage: str, seconds: float | None) -> None:
        """`seconds` is None if the stage was up to date."""
