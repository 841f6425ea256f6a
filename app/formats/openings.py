"""`turns=first`: keep the request that opens each conversation."""

import re
from collections.abc import Iterable, Iterator

from app.formats.errors import FormatError
from app.formats.rows import Row

_HELLO = (
    r"h+i+|he+y+a?|hel+o+|hiya|howdy|yo|greetings|dear|(?:good )?(?:morning|afternoon|evening)|good day|"
    r"hola|buenas(?: tardes| noches)?|buenos d[ií]as|bonjour|bonsoir|salut|hallo|guten (?:tag|morgen|abend)|"
    r"ciao|buongiorno|ol[aá]|oi|bom dia|boa tarde|привет|здравствуйте|你好|您好|こんにちは|안녕하세요|"
    r"how are you(?: doing| today)?|(?:is )?any(?:one|body) (?:there|here)|are you there"
)
_ADDRESSEE = r"there|team|all|everyone|guys|folks|support|bot|again|sir|madam"
_GREETING = re.compile(rf"(?:(?:{_HELLO}) (?:(?:{_ADDRESSEE}) )*)*+")
_WORD = re.compile(r"\w+")
_LONGEST_GREETING = 60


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


def is_greeting(text: str) -> bool:
    """Whether a turn says hello and no more. One with no words, such as a waving hand, does."""
    text = text.strip()
    if len(text) > _LONGEST_GREETING:
        return False
    return bool(_GREETING.fullmatch("".join(f"{word} " for word in _WORD.findall(text.casefold()))))
