from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from app.api.common import Read, StoreDep
from app.store import jobs

router = APIRouter(tags=["health"])


class Health(Read):
    status: str = "ok"


class Readiness(Health):
    queues_served: list[str]
    """The queues that a worker has served lately."""


@router.get("/healthz")
async def healthz() -> Health:
    """200 once the process can take requests."""
    return Health()


@router.get("/readyz")
def readyz(store: StoreDep) -> Readiness:
    """200 while the database answers, and otherwise 503."""
    return Readiness(queues_served=sorted(jobs.served_queues(store)))


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """Metrics in Prometheus's text format."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
