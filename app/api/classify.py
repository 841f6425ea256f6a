import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator
from pydantic_core import to_json

from app.api.common import MAX_BATCH, Body, ModelRef, Read
from app.errors import InvalidError
from app.formats.limits import Limits
from app.formats.text import check_text
from app.service import Service
from app.serving import answers
from models.inference.live_conversations import Said
from models.inference.model import IntentModel

router = APIRouter(prefix="/models/{model_id}", tags=["classify"])
LiveText = Annotated[str, StringConstraints(max_length=Limits().text_length), AfterValidator(check_text)]
MAX_TOP_K, MAX_MATCHES, MAX_ENTITIES = 1000, 1_000_000, 100
MAX_TURNS, MAX_CONVERSATION_LENGTH = 500, 40_000
"""A conversation is read in one go, while other long requests wait."""
MAX_ALL_TURNS = 50_000
CUSTOMER_ROLES, AGENT_ROLES = ("user", "customer"), ("assistant", "agent")
MATCHES_AT_ONCE = 2000
"""About a millisecond of the event loop's time."""
MAX_JOINED_BYTES = 2**20
MAX_INLINE_PAYLOAD = 2000
"""A longer one is read on a thread."""


class Turn(BaseModel):
    """Chat APIs' messages have further fields, which are ignored."""

    role: Literal["user", "customer", "assistant", "agent", "system", "developer", "tool"]
    content: LiveText | None


def _as_said(turns: list[Turn]) -> list[Said]:
    """Without the prompts, tools' results and blank turns, which a file's reader leaves out too."""
    spoken = [(turn.content, turn.role) for turn in turns if turn.role in (*CUSTOMER_ROLES, *AGENT_ROLES)]
    return [Said(text, by_agent=role in AGENT_ROLES) for text, role in spoken if text and not text.isspace()]


Conversation = Annotated[list[Turn], Field(min_length=1, max_length=MAX_TURNS)]


class ClassifyRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["Where is my order?"]}]})

    texts: list[LiveText] | None = Field(None, min_length=1, max_length=MAX_BATCH)
    conversations: list[Conversation] | None = Field(None, min_length=1, max_length=MAX_BATCH)
    """In place of `texts`. Each gets its main reason as `intent`, and all its reasons as `intents`."""
    top_k: int = Field(5, ge=1, le=MAX_TOP_K)
    """The length of each ranking."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The intent is null when the top confidence is under this. By default, the model's own."""

    @model_validator(mode="after")
    def _has_one_kind_of_input(self) -> Self:
        if (self.texts is None) == (self.conversations is None):
            raise ValueError("Give either texts or conversations")
        if sum(map(len, self.conversations or ())) > MAX_ALL_TURNS:
            raise ValueError(f"The conversations of one request may hold {MAX_ALL_TURNS:,} turns")
        for turns in self.conversations or ():
            if sum(len(turn.content or "") for turn in turns) > MAX_CONVERSATION_LENGTH:
                raise ValueError(f"A conversation may hold {MAX_CONVERSATION_LENGTH:,} characters")
        return self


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
    """Rasa's clients send further fields, which are ignored. One is `token`, which may hold the API key."""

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
    response_selector: dict[str, Any] = Field(default_factory=dict)
    """Only where the model has retrieval intents, such as `faq/hours`."""


@router.post("/classify", response_model=Classified)
async def classify(model_id: ModelRef, body: ClassifyRequest, request: Request) -> Response:
    """Give each text its intent, or null for "none of these", every request that it holds, and a ranking."""
    pieces = _classify(request, model_id, body)
    # Validating our own answer would cost more than finding it, and serialising it at once would hold up others.
    parts = [b'{"results":[']
    async for _, results in pieces:
        parts += [to_json(results)[1:-1], b","]
    parts[-1] = b"]}"
    if (length := sum(map(len, parts))) <= MAX_JOINED_BYTES:
        return Response(b"".join(parts), media_type="application/json")
    return StreamingResponse(iter(parts), headers={"Content-Length": str(length)}, media_type="application/json")


@router.post("/model/parse", response_model=Parsed, response_model_exclude_unset=True)
async def parse(model_id: ModelRef, body: ParseRequest, request: Request) -> dict[str, Any]:
    """Answer as Rasa's NLU server does, with known and accepted intents only."""
    is_long = len(body.text) > MAX_INLINE_PAYLOAD
    payload = await asyncio.to_thread(answers.rasa_payload, body.text) if is_long else answers.rasa_payload(body.text)
    if payload:
        if len(payload["entities"]) > MAX_ENTITIES:
            raise InvalidError(f"The payload holds over {MAX_ENTITIES} entities. Send fewer.")
        await request.app.state.service.catalog.get(model_id)
        return payload
    everything = ClassifyRequest(texts=[body.text], top_k=MAX_TOP_K, conversations=None, threshold=None)
    [(model, [result])] = [piece async for piece in _classify(request, model_id, everything)]
    return answers.rasa_result(model, body.text, result)


async def _classify(
    request: Request, id_or_alias: str, body: ClassifyRequest
) -> AsyncIterator[tuple[IntentModel, list[dict[str, Any]]]]:
    """The results, a piece of the request at a time."""
    service: Service = request.app.state.service
    loaded = await service.catalog.get(id_or_alias)
    model, texts, conversations = loaded.model, body.texts or [], body.conversations or []
    ranking_length = min(body.top_k, len(model.taxonomy.intents))
    if len(texts or conversations) * ranking_length > MAX_MATCHES:
        raise InvalidError(f"The answer would hold over {MAX_MATCHES:,} matches. Send fewer texts, or lower top_k.")
    if texts:
        pieces = loaded.batcher.answers(model, texts)
    else:
        threshold = model.threshold if body.threshold is None else body.threshold
        pieces = loaded.batcher.reasons(model, await asyncio.to_thread(list, map(_as_said, conversations)), threshold)

    step, done = MATCHES_AT_ONCE // max(ranking_length, 1), 0
    async with aclosing(pieces):
        async for found in pieces:
            for start in range(0, len(found), step):
                if done:
                    await _let_others_in(request)
                part = found.part(start, start + step)
                results = answers.results(model, part, body.top_k, body.threshold)
                _record(request, id_or_alias, part.asked or texts[done : done + len(results)], results)
                done += len(results)
                yield model, results


async def _let_others_in(request: Request) -> None:
    await asyncio.sleep(0)
    if await request.is_disconnected():
        raise HTTPException(400, "The client left before the answer was ready.")


def _record(request: Request, id_or_alias: str, texts: Sequence[str | None], results: list[dict[str, Any]]) -> None:
    service: Service = request.app.state.service
    unmatched = [text for text, result in zip(texts, results, strict=True) if not result["intent"]]
    request.app.state.metrics.matched.inc(len(results) - len(unmatched))
    request.app.state.metrics.unmatched.inc(len(unmatched))
    if (alias := service.catalog.aliases.get(id_or_alias)) and alias.save_unmatched_to:
        service.traffic.keep(alias.save_unmatched_to, [text for text in unmatched if text is not None])
