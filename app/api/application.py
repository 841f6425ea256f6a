"""Puts the routers, the middleware and the console together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI

from app import console
from app.api import (
    aliases,
    classify,
    corpora,
    decisions,
    edits,
    exports,
    health,
    insights,
    intents,
    jobs,
    models,
    questions,
    reasons,
    taxonomy,
    uploads,
)
from app.api.bodies import Room, with_large_bodies
from app.api.errors import PROBLEMS, describe_problems, handle_errors
from app.api.guard import Guard
from app.api.observing import Metrics, Observer
from app.service import Service
from app.settings import Settings

DESCRIPTION = "Upload conversation logs, run a job, read the intents in them, and classify live utterances into them."
MAX_FORM_FIELDS, MAX_FORM_FILES, MAX_FORM_FIELD_BYTES = 64, 8, 64 * 1024


def create_app(settings: Settings) -> FastAPI:
    """The database must be migrated already."""
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.running():
            yield

    app = FastAPI(
        title="intentscope",
        version=version("intentscope"),
        description=DESCRIPTION,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        form_limits={"max_fields": MAX_FORM_FIELDS, "max_files": MAX_FORM_FILES, "max_part_size": MAX_FORM_FIELD_BYTES},
    )
    app.state.service, app.state.metrics = service, Metrics(service.store)
    app.state.room = Room(2 * settings.max_json_mb * 2**20)  # For two of the largest, so that one holds up no other.
    # Routes are tried in order, and classification is the one that a bot waits for.
    of_a_model = (intents, reasons, edits, insights, questions, exports)
    for resource in (classify, uploads, corpora, taxonomy, decisions, jobs, models, *of_a_model, aliases):
        app.include_router(with_large_bodies(resource.router), prefix="/v1", responses=PROBLEMS)
    app.include_router(health.router, responses=PROBLEMS)
    console.mount(app)
    handle_errors(app)
    describe_problems(app)
    app.add_middleware(Guard, settings)
    app.add_middleware(Observer, app.state.metrics)
    return app
