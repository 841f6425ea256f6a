"""How people say hello, and to whom."""

import re
from collections.abc import Callable

HELLO_WORDS = "hi|hey|hello|hiya|howdy|greetings|hola|bonjour|bonsoir|salut|hallo|ciao|buongiorno|привет|здравствуйте"
HELLO = (
    rf"{HELLO_WORDS}|h+i+|he+y+a?|hel+o+|yo|dear|(?:good )?(?:morning|afternoon|evening)|good day"
    r"|to whom it may concern|how are you(?: doing| today)?|(?:is )?any(?:one|body) (?:there|here)|are you there"
    r"|guten (?:tag|morgen|abend)|sehr geehrte[rs]?|liebe[rs]?|beste|estimad[oa]s?|buenas(?: tardes| noches)?"
    r"|buenos d[ií]as|ol[aá]|oi|bom dia|boa tarde|你好|您好|こんにちは|안녕하세요"
)
ADDRESSEE = (
    r"there|all|everyone|folks|guys|again|team|support|customer|services?|care|help ?desk|bank|bot|sirs?|madam|or|and"
    r"|damen|und|herren"
)

_CHAT_HELLO = (
    rf"(?:a )?(?:(?:very|good|gud|happy) )*(?:{HELLO}|mo?r(?:ni?)?ng)"
    r"|g[du]+d? ?(?:morning|evening)|gm|hai+|hlo+|namaste"
    r"|(?:i )?hope (?:you are|you re|all is) (?:doing )?(?:well|good|fine)|how (?:are|r) (?:u|ya)|how s it going"
    r"|what s up|whats up|nice to meet you|(?:are|r) u there|moin|servus|grü(?:ß|ss) gott"
)
_CHAT_ADDRESSEE = rf"{ADDRESSEE}|to (?:you|u|all)(?: too)?|ma ?a?m|mate|friend|buddy|bro|agent|assistant|chatbot"
_HELLO = re.compile(rf"(?:(?:{_CHAT_HELLO}) (?:(?:{_CHAT_ADDRESSEE}) )*)++", re.IGNORECASE)
_NAMING = re.compile(r"\b(?:mrs?|ms|miss|dr|herr|frau|my name is) \w+ ", re.IGNORECASE)
_FILLER = re.compile(rf"\b(?:{_HELLO.pattern}|(?:this is|i m|i am|here) )", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_LONGEST_GREETING = 60
_LONGEST_NAME = 2
"""In words. Three capitalised words are more often a subject line."""


def is_greeting(text: str, is_name: Callable[[str], bool] = lambda word: False) -> bool:
    """Whether a turn says hello, perhaps with a name, and no more. One with no words, such as a waving hand, does."""
    text = text.strip()
    if len(text) > _LONGEST_GREETING:
        return False
    words = "".join(f"{word} " for word in _WORD.findall(text))
    if not (hello := _HELLO.match(words)):
        return not words
    rest = _NAMING.sub("", words[hello.end() :])
    # Hello may be said again after the name: "Hi Alex, good morning".
    others = _FILLER.sub("", rest).split()
    return len(others) <= _LONGEST_NAME and all(map(is_name, others))
