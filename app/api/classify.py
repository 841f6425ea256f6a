from collections.abc import AsyncIterator, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import AfterValidator, BaseModel, Field, StringConstraints
from pydantic_core import to_json

from app.api.common import MAX_BATCH, Body, ModelRef, Read
from app.errors import InvalidError
from app.formats.limits import Limits
from app.formats.text import check_text
from app.service import Service
from app.serving import answers
from models.inference.model import Model

router = APIRouter(prefix="/models/{model_id}", tags=["classify"])
LiveText = Annotated[str, StringConstraints(max_length=Limits().text_length), AfterValidator(check_text)]
MAX_TOP_K, MAX_MATCHES = 1000, 1_000_000


class ClassifyRequest(Body):
    texts: list[LiveText] = Field(min_length=1, max_length=MAX_BATCH, examples=[["Where is my order?"]])
    top_k: int = Field(5, ge=1, le=MAX_TOP_K)
    """The length of each ranking."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The intent is null when the top confidence is under this. By default, the model's own."""


class Match(Read):
    id: str = Field(examples=["int_5f2a9c41d7e0"])
    name: str = Field(examples=["track_order"])
    confidence: float = Field(examples=[0.97])


class Result(Read):
    intent: Match | None
    """Null means "none of these"."""
    ranking: list[Match]


class Classified(Read):
    results: list[Result]


class ParseRequest(BaseModel):
    """Rasa's clients send further fields, which are ignored."""

    text: LiveText = Field(examples=["Where is my order?"])


class RasaIntent(Read):
    name: str
    confidence: float


class Parsed(Read):
    text: str
    intent: RasaIntent
    intent_ranking: list[RasaIntent]
    entities: list[dict[str, Any]]
    """Only those spelled out in a `/intent{...}` payload: none are extracted."""


@router.post("/classify", response_model=Classified)
async def classify(model_id: ModelRef, body: ClassifyRequest, request: Request) -> Response:
    """Give each text its intent, or null for "none of these", and a ranking."""
    pieces = _classify(request, model_id, body.texts, body.top_k, body.threshold)
    # Validating our own answer would cost more than finding it, and serialising it at once would hold up others.
    serialised = [to_json(results)[1:-1] async for _, results in pieces]
    return Response(b'{"results":[%b]}' % b",".join(serialised), media_type="application/json")


@router.post("/model/parse", response_model=Parsed)
async def parse(model_id: ModelRef, body: ParseRequest, request: Request) -> dict[str, Any]:
    """Answer as Rasa's NLU server does, with known and accepted intents only."""
    if payload := answers.rasa_payload(body.text):
        await request.app.state.service.catalog.get(model_id)
        return payload
    [(model, [result])] = [piece async for piece in _classify(request, model_id, [body.text], MAX_TOP_K, None)]
    return answers.rasa_result(model, body.text, result)


async def _classify(
    request: Request, id_or_alias: str, texts: Sequence[str], top_k: int, threshold: float | None
) -> AsyncIterator[tuple[Model, list[dict[str, Any]]]]:
    """The results, a piece of the request at a time."""
    service: Service = request.app.state.service
    loaded = await service.catalog.get(id_or_alias)
    if len(texts) * min(top_k, len(loaded.model.taxonomy.intents)) > MAX_MATCHES:
        raise InvalidError(f"The answer would hold over {MAX_MATCHES:,} matches. Send fewer texts, or lower top_k.")
    remaining = iter(texts)
    async for confidences in loaded.batcher.confidences(loaded.model, texts):
        results = answers.results(loaded.model, confidences, top_k, threshold)
        unmatched = [text for result, text in zip(results, remaining, strict=False) if not result["intent"]]
        request.app.state.metrics.matched.inc(len(results) - len(unmatched))
        request.app.state.metrics.unmatched.inc(len(unmatched))
        if (alias := service.catalog.aliases.get(id_or_alias)) and alias.save_unmatched_to:
            service.traffic.keep(alias.save_unmatched_to, unmatched)
        yield loaded.model, results
