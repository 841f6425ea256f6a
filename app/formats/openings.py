"""`turns=first`: keep the request that opens each conversation."""

import re
from collections.abc import Iterable, Iterator

from app.formats.errors import FormatError
from app.formats.records import AGENT
from app.formats.rows import Row
from app.formats.speakers import AGENTS_TURN
from models.text.bare_greetings import is_greeting

# What a messenger sends as a chat is opened. Any other command, such as /refund, is a request.
_START_COMMAND = r"(?:re|session_|get_)?start(?:ed)?|begin|greet|hello|hi"
_START = re.compile(rf"/(?:{_START_COMMAND})(?:@\w+)?(?: \S+)?|get[ _]started", re.IGNORECASE)


def openings(rows: Iterable[Row], look_ahead: Iterable[Row]) -> Iterator[Row]:
    """Mark every turn but the customer's earliest that is more than a greeting.

    An export may be sorted newest first, so `look_ahead`, a pass over the same rows, finds them beforehand.
    """
    earliest: dict[int, tuple[float, int]] = {}
    has_conversations = False
    for index, row in enumerate(look_ahead):
        has_conversations = has_conversations or bool(row.conversation_id or row.dialogue or row.item)
        if row.role != AGENT and not row.skip and not _asks_nothing(row.text):
            order = (row.timestamp.timestamp() if row.timestamp else float("inf"), index)
            conversation = hash(row.conversation_id or row.dialogue or row.record)
            earliest[conversation] = min(order, earliest.get(conversation, order))
    if earliest and not has_conversations:
        raise FormatError("`turns=first` needs conversations, and none were found. Set `conversation_column`.")
    kept = {index for _, index in earliest.values()}
    earliest.clear()
    for index, row in enumerate(rows):
        if row.role == AGENT:
            row.skip = row.skip or AGENTS_TURN
        elif index not in kept and not row.skip and row.text.strip():
            row.skip = "bare greeting" if _asks_nothing(row.text) else "not the opening request"
        yield row


def _asks_nothing(text: str) -> bool:
    return bool(_START.fullmatch(text.strip())) or is_greeting(text)
