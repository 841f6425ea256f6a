"""One line on each intent: its plainest request, in the third person where its form is a common English one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

from models.describing.particulars import Particulars
from models.describing.terms import Wording
from models.describing.words import words_of
from models.text.cleaning import PLACEHOLDERS
from models.text.greetings import HELLO_WORDS

MAX_CHARACTERS = 110
SHORTLIST = 6
MAIN_TERMS = 3  # A sentence gains nothing by holding more of the shared words.
DETAIL_COST = 0.15  # For each word that few members use, as a share of the weight of the intent's main word.
USUAL_WORDS, WORD_COST = 6, 0.05  # Likewise, for each word more or fewer.
PROPER_COST = 0.6  # Likewise, for a proper noun.
ODDITY_COST = 0.5  # Likewise, for the least typical member.
RETELLING_BONUS = 0.35  # Likewise, for a request that can be retold.

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<![DdMm]r\.)(?<!Mrs\.)\s+|(?<=[。！？])")
_PREAMBLE = re.compile(rf"^(?:(?:{HELLO_WORDS}|yes|yeah|ok|okay|so|well|actually|also|um|uh)\b[\s,!.]*)+", re.I)
_COURTESY = re.compile(r"(?:,? (?:please|pls|thanks|for me))*[\s.?!]*$", re.IGNORECASE)
_FRAMES = {
    "Wants to know": r"(?:(?:can|could|would) you )?(?:please )?(?:tell me|let me know)",
    "Wants to": r"i(?:'d| would) like to|i (?:just )?(?:want|need|wish) to|i wanna|(?:can|could|may) i|need to"
    r"|(?:(?:can|could|would) you )?(?:please )?help me(?: to)?(?! with)",
    "Asks how to": r"how (?:do|can) i",
    "Asks us to": r"(?:can|could|would) you(?: please)?|please",
    "Wants": r"i(?:'d| would) like(?= (?:an?|my|the) )|i (?:want|need)(?= (?:an?|my|the) )",
}
_REQUESTS = {opening: re.compile(rf"(?:{frame}) ([^,;]+)", re.IGNORECASE) for opening, frame in _FRAMES.items()}
_THIRD_PERSON = {"my": "their", "me": "them", "mine": "theirs", "myself": "themselves", "your": "our"}
_PRONOUN = re.compile(rf"\b(?:{'|'.join(_THIRD_PERSON)})\b", re.IGNORECASE)
_SUBJECT = re.compile(r"\b(?:i|im|you|u|we|please)\b", re.IGNORECASE)
_QUESTION = re.compile(r"(?:what|where|when|why|how|who|which|is|are|do|does|can)\b|.*[?？]$", re.IGNORECASE)
_PARTICULAR = re.compile(rf"\b\d+\b|[<>@]|\b(?:{'|'.join(PLACEHOLDERS)})\b")


@dataclass(frozen=True)
class Description:
    line: str
    source: int  # The text that it was taken from.
    words: frozenset[str]
    score: float


def make_descriptions(
    samples: Sequence[Sequence[str]], wordings: Sequence[Wording], particulars: Particulars
) -> list[Description | None]:
    """None for an intent that has no short sentence without a person's name or a code."""
    shortlists = [
        sorted(_candidates(texts, wording, particulars), key=lambda each: -each.score)[:SHORTLIST]
        for texts, wording in zip(samples, wordings, strict=True)
    ]
    banned = particulars.among(word for shortlist in shortlists for each in shortlist for word in each.words)
    return [next((each for each in shortlist if banned.isdisjoint(each.words)), None) for shortlist in shortlists]


def _candidates(texts: Sequence[str], wording: Wording, particulars: Particulars) -> Iterator[Description]:
    main_weight = max((term.weight for term in wording.recurring.values()), default=1)
    for source, text in enumerate(texts):
        for sentence in _SENTENCE_END.split(text[: 10 * MAX_CHARACTERS]):
            sentence = _PREAMBLE.sub("", sentence).replace("’", "'")
            words = words_of(sentence)
            if not words or len(sentence) > MAX_CHARACTERS or _PARTICULAR.search(sentence):
                continue
            shared = {wording.recurring[word] for word in words if word in wording.recurring}
            details = {word for word in words if word in wording.terms and word not in wording.recurring}
            retold = _retold(sentence)
            gain = sum(nlargest(MAIN_TERMS, (term.weight for term in shared))) / main_weight
            gain += RETELLING_BONUS * bool(retold)
            cost = DETAIL_COST * len(details) + PROPER_COST * len(particulars.proper.intersection(words))
            cost += WORD_COST * abs(len(words) - USUAL_WORDS) + ODDITY_COST * source / len(texts)
            yield Description(retold or _quoted(sentence), source, frozenset(words), gain - cost)


def _retold(sentence: str) -> str | None:
    for opening, pattern in _REQUESTS.items():
        if (request := pattern.fullmatch(_COURTESY.sub("", sentence))) and not _SUBJECT.search(request[1]):
            wish = request[1].lower() if request[1].isupper() else request[1]
            return f"{opening} {_PRONOUN.sub(lambda word: _THIRD_PERSON[word[0].lower()], wish)}."
    return None


def _quoted(sentence: str) -> str:
    return f"{'Asks' if _QUESTION.match(sentence) else 'Says'} “{sentence[0].upper()}{sentence[1:]}”"
