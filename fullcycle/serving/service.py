"""What the routes of every protocol share."""

from collections.abc import Sequence

from starlette.requests import Request

from fullcycle.monitoring.log import PredictionLog
from fullcycle.release.registry import Registry
from fullcycle.serving.model import Model
from fullcycle.serving.models import Models
from fullcycle.serving.refusal import RefusalError
from fullcycle.serving.rows import Row
from fullcycle.serving.scorer import Answer, Scorer
from fullcycle.workspace import Workspace


class Service:
    def __init__(self, workspace: Workspace, registry: Registry) -> None:
        self.workspace, self.settings = workspace, workspace.params.serve
        self.name = workspace.model_name
        self.log = PredictionLog.of(workspace)
        self.models = Models(registry, self.settings)
        self._scorer = Scorer(self.models, self.log)

    @property
    def model(self) -> Model:
        return self.models.ready().live

    def limit_rows(self, count: int) -> None:
        if count > self.settings.max_rows:
            raise RefusalError(
                413,
                f"A request may hold up to {self.settings.max_rows:,} rows. Send them in parts, "
                "use `fullcycle predict`, or raise serve.max_rows.",
            )

    async def answer(self, request: Request, rows: Sequence[Row], pinned: bool = False) -> Answer:
        """A request that is `pinned` to the live version never goes to a canary."""
        self.limit_rows(len(rows))
        model = self.model
        if not rows:
            return Answer(model.version, [], [], {}, [])
        return await self._scorer.answer(rows, len(request["body"]), request["arrived"], pinned)


def service_of(request: Request) -> Service:
    return request["service"]
