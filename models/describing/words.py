"""Texts to words in any script, and which of those words carry meaning."""

# ruff: noqa: SIM905

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import Stemmer
import stopwordsiso
from icu4py.breakers import WordBreaker

from models.text.cleaning import PLACEHOLDERS
from models.text.greetings import HELLO_WORDS

MAX_CHARACTERS = 400
MAX_WORD_LENGTH = 32
PAUSE = ","

# Published English lists hold "top", "up", "name" and "order", of which intents are made.
ENGLISH_GRAMMAR = frozenset(
    """a about after all also am an and any are as at be because been before being but by can could did do does doing
    during for from had has have having he her here him his hows i if im in into is it its ive just like may me might
    mine my need of on or our please pls she should since so some than that the their them then there these they this
    those through to u uh um until us very via want was we were whats wheres which will with would""".split()
)
ENGLISH_FILLERS = frozenset(
    """able actually already anything available came come even find get gets getting give go going good got help
    how kind kindly know let look looking looks lot made make many much needed needs no now oh ok okay one
    possible really right said say saying says see seem seems show something sorry still sure take tell thank thanks
    thing things think though today told tomorrow tried try trying using wanna wanted wants way well what when where who
    why wondering yeah yes yesterday yet you your again instead more rather recently same someone too""".split()
)
COURTESIES = frozenset({"bitte", "möchte", "favor", "favore", "plaît", "voudrais", "quiero", "vorrei", "graag", "想"})
NEGATIONS = frozenset(
    {"not", "cannot", "nicht", "kein", "keine", "pas", "non", "não", "niet", "geen", "inte", "ikke", "не", "不", "没有"}
)

_HELLOS = frozenset(HELLO_WORDS.split("|"))
_PLACEHOLDER = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(PLACEHOLDERS)})(?![A-Za-z])")
_PUNCTUATION = re.compile(r"[.,;:!?](?!\w)|[()\n。、，；！？—–]| - ")
_CANNOT = re.compile(r"\b(?:can'?t|can not)\b")
_NEGATED = re.compile(r"\b(?:ai|are|could|did|do|does|had|has|have|is|should|was|were|wo|would)n'?t\b")
_CLITIC = re.compile(r"'(?:s|m|d|ll|re|ve)\b|\b(?:[cdjlmnst]|qu)'")
_JOINER = re.compile(r"[_.:']")
_HAN_OR_KANA = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
# A lone letter, a Japanese ending, or a Chinese "I" or "of" that the word breaker joined to its neighbor.
_FRAGMENT = re.compile(r"[a-z]|[\u3040-\u309f]{1,3}|[我的].?")


def words_of(text: str) -> list[str]:
    """Lower-case words in order, without numbers, punctuation and the placeholders of cleaning."""
    text = _PLACEHOLDER.sub(" ", text)[:MAX_CHARACTERS].lower().replace("’", "'")
    text = _CLITIC.sub(" ", _NEGATED.sub("not", _CANNOT.sub("cannot", text)))
    return [
        word
        for word in WordBreaker(_JOINER.sub(" ", text), "und")
        if (word[0].isalpha() or (word.isalnum() and word[-1].isalpha())) and len(word) <= MAX_WORD_LENGTH
    ]


def words_and_pauses(text: str) -> list[str]:
    """As `words_of`, with a PAUSE where punctuation parts them."""
    clauses = filter(None, map(words_of, _PUNCTUATION.split(text[:MAX_CHARACTERS])))
    return [word for clause in clauses for word in (PAUSE, *clause)][1:]


def join(words: Sequence[str], separator: str) -> str:
    """Put the separator between words, but not within a run of a script that is written without spaces."""
    text = words[0]
    for word in words[1:]:
        text += word if _UNSPACED.match(text[-1]) and _UNSPACED.match(word) else separator + word
    return text


def title_of(words: Sequence[str]) -> str:
    """A heading, such as "Card, pin & fee"."""
    *others, last = words or ["other"]
    return (f"{', '.join(others)} & {last}" if others else last).capitalize()


class Language:
    """Not thread-safe, as its stemmer is not."""

    def __init__(self, code: str) -> None:
        self.code = code
        try:
            self._stemmer = Stemmer.Stemmer(code)
        except KeyError:
            self._stemmer = None

    def stem(self, word: str) -> str:
        return self._stemmer.stemWord(word) or word if self._stemmer else word

    def is_stop_word(self, word: str) -> bool:
        """Whether a word says nothing about most intents."""
        return word not in NEGATIONS and (self._lists(word) or self.is_grammar(word) or word in _HELLOS)

    def is_grammar(self, word: str) -> bool:
        """Whether a word says nothing about any intent."""
        if word in ENGLISH_GRAMMAR or word in COURTESIES or _FRAGMENT.fullmatch(word):
            return True
        # Only the short stop words, since lists also hold such words as the Spanish for "account".
        longest = 1 if _HAN_OR_KANA.match(word) else 4
        return self.code != "en" and self._lists(word) and len(self.stem(word)) <= longest

    def _lists(self, word: str) -> bool:
        return self.code in _languages_by_stop_word().get(word, ())


def languages_of(groups: Sequence[Counter[str]]) -> list[Language]:
    """For each group's word counts, the language with most stop words there; the other groups settle close calls."""
    hits = [_stop_word_hits(counts) for counts in groups]
    overall: Counter[str] = sum(hits, Counter({"en": 1}))
    most = max(overall.values())
    return [Language(max(overall, key=lambda code: own[code] + 5 * overall[code] / most)) for own in hits]


def _stop_word_hits(counts: Counter[str]) -> Counter[str]:
    hits: Counter[str] = Counter()
    for word, count in counts.items():
        for code in _languages_by_stop_word().get(word, ()):
            hits[code] += count
    return hits


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    lists = {code: stopwordsiso.stopwords(code) for code in sorted(stopwordsiso.langs())}
    lists["en"] = set(ENGLISH_GRAMMAR | ENGLISH_FILLERS)
    languages: dict[str, list[str]] = {}
    for code, words in lists.items():
        for word in words:
            languages.setdefault(word, []).append(code)
    return languages
