"""A row's fields. Readers, the store, the API and the exports all take them from here."""

from dataclasses import dataclass, fields
from datetime import datetime
from operator import attrgetter
from typing import Annotated, Final, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from app.formats.text import check_text

Role = Literal["customer", "agent"]
CUSTOMER: Final = "customer"
AGENT: Final = "agent"

Metadata = dict[str, str | int | float]
METADATA_FIELDS, METADATA_NAME_LENGTH, METADATA_VALUE_LENGTH = 32, 100, 200

_Text = Annotated[str, AfterValidator(check_text)]
_Id = Annotated[str, Field(min_length=1, max_length=255), AfterValidator(check_text)]
_ForeignId = Annotated[_Id | None, BeforeValidator(lambda value: str(value) if type(value) is int else value or None)]


@dataclass
class PublicFields:
    """Those that users send and see. The annotations take effect in the API's schemas, which inherit them."""

    text: Annotated[_Text, Field(examples=["Where is my order?"])]
    label: Annotated[_Text | None, Field(examples=["track_order"])] = None
    external_id: Annotated[_ForeignId, Field(description="Identifies the row, so that it is never doubled.")] = None
    conversation_id: _ForeignId = None
    timestamp: Annotated[datetime | None, Field(description="Taken as UTC if it is sent with no zone.")] = None


@dataclass
class Utterance(PublicFields):
    id_is_trusted: bool = True
    """False for an id from a column such as `id` or `ticket_id`, which may only number a file's rows."""
    role: Role = CUSTOMER
    """An agent's turn travels and is stored like an utterance, but is only context."""
    metadata: Metadata | None = None
    """A file's other columns. Never empty."""


PUBLIC_FIELDS = tuple(field.name for field in fields(PublicFields))
FIELDS = tuple(field.name for field in fields(Utterance))
public_values_of, values_of = attrgetter(*PUBLIC_FIELDS), attrgetter(*FIELDS)
