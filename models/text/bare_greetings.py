"""Tells a turn that only says hello from a short request."""

import re

from models.text.cleaning.signatures import REQUEST_WORD
from models.text.greetings import ADDRESSEE, HELLO

_CHAT_HELLO = (
    rf"(?:a )?(?:(?:very|good|gud|happy) )*(?:{HELLO}|mo?r(?:ni?)?ng)"
    r"|g[du]+d? ?(?:morning|evening)|gm|hai+|hlo+|namaste"
    r"|(?:i )?hope (?:you are|you re|all is) (?:doing )?(?:well|good|fine)|how (?:are|r) (?:u|ya)|how s it going"
    r"|what s up|whats up|nice to meet you|(?:are|r) u there|moin|servus|grü(?:ß|ss) gott"
)
_CHAT_ADDRESSEE = rf"{ADDRESSEE}|to (?:you|u|all)(?: too)?|ma ?a?m|mate|friend|buddy|bro|agent|assistant|chatbot"
_HELLO = re.compile(rf"\b(?:(?:{_CHAT_HELLO}) (?:(?:{_CHAT_ADDRESSEE}) )*)++", re.IGNORECASE)
_BEFORE_A_NAME = re.compile(r"\b(?i:mrs?|ms|miss|dr|herr|frau|my name is) |\b(?i:this is|i m|i am) (?=[A-Z][a-z])")
# Only in scripts that put spaces between words: in Chinese, a whole request would pass for one name.
_NAME = re.compile(rf"(?!{REQUEST_WORD})[a-zà-žа-я]{{2,15}}", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_LONGEST_GREETING = 60


def is_greeting(text: str) -> bool:
    """Whether a turn says hello, perhaps with a name, and no more. One with no words, such as a waving hand, does."""
    text = text.strip()
    if len(text) > _LONGEST_GREETING:
        return False
    words = "".join(f"{word} " for word in _WORD.findall(text))
    if not (hello := _HELLO.match(words)):
        return not words
    rest = _BEFORE_A_NAME.sub("", words[hello.end() :])
    return _could_be_a_name(_HELLO.sub("", rest).split())  # Hello may come again: "Hi Alex, good morning".


def _could_be_a_name(words: list[str]) -> bool:
    """One word that asks for nothing, or two with capitals. Three are more often a subject line."""
    is_short = len(words) <= 1 or (len(words) == 2 and all(map(str.istitle, words)))
    return is_short and all(map(_NAME.fullmatch, words))
