"""`turns=first`: keep the request that opens each conversation."""

from collections.abc import Iterable, Iterator

from app.formats.errors import FormatError
from app.formats.rows import Row
from models.text.greetings import is_greeting


def openings(rows: Iterable[Row], look_ahead: Iterable[Row]) -> Iterator[Row]:
    """Mark every turn but the earliest that is more than a greeting.

    An export may be sorted newest first, so `look_ahead`, a pass over the same rows, finds them beforehand.
    """
    earliest: dict[int, tuple[float, int]] = {}
    has_conversations = False
    for index, row in enumerate(look_ahead):
        has_conversations = has_conversations or bool(row.conversation_id or row.turn)
        if not row.skip and not is_greeting(row.text):
            order = (row.timestamp.timestamp() if row.timestamp else float("inf"), index)
            conversation = hash(row.conversation_id or row.record)
            earliest[conversation] = min(order, earliest.get(conversation, order))
    if earliest and not has_conversations:
        raise FormatError("`turns=first` needs conversations, and none were found. Set `conversation_column`.")
    kept = {index for _, index in earliest.values()}
    earliest.clear()
    for index, row in enumerate(rows):
        if index not in kept and not row.skip and row.text.strip():
            row.skip = "bare greeting" if is_greeting(row.text) else "not the opening request"
        yield row
