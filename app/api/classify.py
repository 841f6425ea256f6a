import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import AfterValidator, BaseModel, Field, StringConstraints
from pydantic_core import to_json

from app.api.common import MAX_BATCH, Body, ModelRef, Read
from app.errors import InvalidError
from app.formats.limits import Limits
from app.formats.text import check_text
from app.service import Service
from app.serving import answers
from models.inference.model import IntentModel

router = APIRouter(prefix="/models/{model_id}", tags=["classify"])
LiveText = Annotated[str, StringConstraints(max_length=Limits().text_length), AfterValidator(check_text)]
MAX_TOP_K, MAX_MATCHES, MAX_ENTITIES = 1000, 1_000_000, 100
MATCHES_AT_ONCE = 2000
"""About a millisecond of the event loop's time."""
MAX_JOINED_BYTES = 2**20
MAX_INLINE_PAYLOAD = 2000
"""A longer one is read on a thread."""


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
    intents: list[Match]
    """One for each request in the text: `intent`, then the others in the order in which they stand."""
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
    """Give each text its intent, or null for "none of these", every request that it holds, and a ranking."""
    pieces = _classify(request, model_id, body.texts, body.top_k, body.threshold)
    # Validating our own answer would cost more than finding it, and serialising it at once would hold up others.
    parts = [b'{"results":[']
    async for _, results in pieces:
        parts += [to_json(results)[1:-1], b","]
    parts[-1] = b"]}"
    if (length := sum(map(len, parts))) <= MAX_JOINED_BYTES:
        return Response(b"".join(parts), media_type="application/json")
    return StreamingResponse(iter(parts), headers={"Content-Length": str(length)}, media_type="application/json")


@router.post("/model/parse", response_model=Parsed)
async def parse(model_id: ModelRef, body: ParseRequest, request: Request) -> dict[str, Any]:
    """Answer as Rasa's NLU server does, with known and accepted intents only."""
    is_long = len(body.text) > MAX_INLINE_PAYLOAD
    payload = await asyncio.to_thread(answers.rasa_payload, body.text) if is_long else answers.rasa_payload(body.text)
    if payload:
        if len(payload["entities"]) > MAX_ENTITIES:
            raise InvalidError(f"The payload holds over {MAX_ENTITIES} entities. Send fewer.")
        await request.app.state.service.catalog.get(model_id)
        return payload
    [(model, [result])] = [piece async for piece in _classify(request, model_id, [body.text], MAX_TOP_K, None)]
    return answers.rasa_result(model, body.text, result)


async def _classify(
    request: Request, id_or_alias: str, texts: Sequence[str], top_k: int, threshold: float | None
) -> AsyncIterator[tuple[IntentModel, list[dict[str, Any]]]]:
    """The results, a piece of the request at a time."""
    service: Service = request.app.state.service
    loaded = await service.catalog.get(id_or_alias)
    ranking_length = min(top_k, len(loaded.model.taxonomy.intents))
    if len(texts) * ranking_length > MAX_MATCHES:
        raise InvalidError(f"The answer would hold over {MAX_MATCHES:,} matches. Send fewer texts, or lower top_k.")
    step, done = MATCHES_AT_ONCE // max(ranking_length, 1), 0
    async with aclosing(loaded.batcher.answers(loaded.model, texts)) as pieces:
        async for found in pieces:
            for start in range(0, len(found), step):
                if done:
                    await _let_others_in(request)
                results = answers.results(loaded.model, found.part(start, start + step), top_k, threshold)
                _record(request, id_or_alias, texts[done : done + len(results)], results)
                done += len(results)
                yield loaded.model, results


async def _let_others_in(request: Request) -> None:
    await asyncio.sleep(0)
    if await request.is_disconnected():
        raise HTTPException(400, "The client left before the answer was ready.")


def _record(request: Request, id_or_alias: str, texts: Sequence[str], results: list[dict[str, Any]]) -> None:
    service: Service = request.app.state.service
    unmatched = [text for text, result in zip(texts, results, strict=True) if not result["intent"]]
    request.app.state.metrics.matched.inc(len(results) - len(unmatched))
    request.app.state.metrics.unmatched.inc(len(unmatched))
    if (alias := service.catalog.aliases.get(id_or_alias)) and alias.save_unmatched_to:
        service.traffic.keep(alias.save_unmatched_to, unmatched)
