"""A model's conversations."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from app.api.common import Id, Listing, ModelDep, PagingDep, Read, StoreDep
from app.api.intents import Search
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


@router.get("/conversations", response_model=Listing[ConversationRead])
def list_conversations(
    model: ModelDep,
    store: StoreDep,
    paging: PagingDep,
    q: Search = None,
    intent_id: Annotated[Id | None, Query(description="Only those that have this among their reasons.")] = None,
) -> Any:
    """In upload order. `q` searches the customer's turns."""
    return reasons.in_upload_order(store, model, intent_id and models.intent(store, model, intent_id).id, q, paging)
