"""A model's conversations."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from app.api.common import Id, Listing, ModelDep, Read, StoreDep
from app.api.queries import SearchQuery
from app.store import models, reasons

router = APIRouter(prefix="/models/{model_id}", tags=["intents"])


class ConversationRead(Read):
    conversation_id: str | None = Field(examples=["chat-1042"])
    """Null where the file gave none."""
    intent_id: str | None
    """The main reason; null if no turn has an intent."""
    nearest_intent_id: str
    intent_ids: list[str]
    """Every reason, the main one first."""
    request_utterance_id: int | None
    """The turn that gives the main reason; null if all were set aside."""
    text: str
    """Of that turn, or else of the likeliest, cut at 1,000 characters."""
    confidence: float
    first_utterance_id: int
    timestamp: datetime | None
    """When the customer first spoke."""


class ConversationsQuery(SearchQuery):
    intent_id: Id | None = None
    """Only those that have this among their reasons."""


@router.get("/conversations", response_model=Listing[ConversationRead])
def list_conversations(model: ModelDep, store: StoreDep, query: Annotated[ConversationsQuery, Query()]) -> Any:
    """In upload order. A conversation passes `q` and the filter if one of the customer's turns does."""
    intent_id = query.intent_id and models.intent(store, model, query.intent_id).id
    return reasons.in_upload_order(store, model, intent_id, query.only(store, model.corpus_id), query.paging)
