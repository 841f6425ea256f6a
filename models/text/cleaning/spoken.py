"""Numbers written in words, as transcripts of speech have them."""

import re
from functools import cache

from models.text.cleaning.numbers import GAP
from models.text.cleaning.placeholders import masked

# In a text's shadow, each number word is a mark for each of its digits, padded to the word's length. The marks are
# control characters, which a tidied text never holds.
_PADDING, _LONE_DIGIT, _PAIRED_DIGIT = "\x01", "\x02", "\x03"
SPOKEN_DIGIT = r"\x01*+[\x02\x03]"

_LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl", "sv", "pl", "tr", "ru", "uk", "ar", "hi", "id", "vi")
_MORE_DIGITS = "oh nought naught double triple treble doble zwo vingts meia kosong нуль اثنان اثنين اتنين पांच छः"
_DIGIT_CHARACTERS = "〇零一二三四五六七八九幺壹贰叁肆伍陆柒捌玖공영일이삼사오육칠팔구⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⓪①②③④⑤⑥⑦⑧⑨"
_UNSPACED_DIGITS = "ゼロ|れい|いち|に|さん|よん|ご|ろく|なな|はち|きゅう|ศูนย์|หนึ่ง|สอง|สาม|สี่|ห้า|หก|เจ็ด|แปด|เก้า"
_FILLERS = (
    "and|then|next|dash|hyphen|space|comma|uh+|um+|er|ah|mhm|ok|okay|yes|yeah|so|sorry|it['’]s|o|y|e|et|und|on"
    "|hundred|thousand|cents?|mille|mil|cien(?:to)?|mươi|puluh"
)

_UNSPACED_DIGIT = rf"[{_DIGIT_CHARACTERS}]|{_UNSPACED_DIGITS}"
# Opening with plain alternatives lets `re` skip ahead to their first characters.
_TWO_UNSPACED_DIGITS = re.compile(
    rf"(?:{'|'.join(_DIGIT_CHARACTERS)}|{_UNSPACED_DIGITS})\W{{0,3}}+(?:{_UNSPACED_DIGIT})"
)
_WORD = re.compile(rf"([a-zß-ɏʼЀ-ӿء-يऀ-ॣḀ-ỿ]++|{_UNSPACED_DIGIT})")
_RUN = re.compile(
    rf"[\x01-\x03\d](?<![\x01-\x03\d].)[\x01-\x03\d]*+(?:{GAP}(?:(?:{_FILLERS}){GAP}){{0,2}}+[\x01-\x03\d]++)*+"
)
_FEWEST_WORDS = 4
_PHONE_DIGITS = 7
_CARD_DIGITS = 12


def may_occur(lowered: str, words: list[bytes]) -> bool:
    """Whether a text has two number words, which is the fewest that a PIN is said in."""
    known = _encoded_words()
    if not known.isdisjoint(words) and len([word for word in words if word in known]) > 1:
        return True
    return not lowered.isascii() and _TWO_UNSPACED_DIGITS.search(lowered) is not None


def without_spoken_numbers(text: str, words: list[bytes]) -> str:
    if text.isascii() and sum(map(_encoded_words().__contains__, words)) < _FEWEST_WORDS:
        return text
    runs = _RUN.finditer(shadow_of(text))
    return masked(text, (run.span() for run in runs if len(run[0]) >= _PHONE_DIGITS and _is_long(run[0])), "NUMBER")


def shadow_of(text: str) -> str:
    """The text in lower case, with marks in place of number words. Every character keeps its position."""
    parts = _WORD.split(text.replace("İ", "i").lower())  # The one letter whose lower case is longer.
    return "".join(map(_marks().get, parts, parts))


def _is_long(run: str) -> bool:
    """Amounts, years and times are said in tens and teens, so those count only towards a card's length."""
    n_lone = run.count(_LONE_DIGIT)
    n_spoken = n_lone + run.count(_PAIRED_DIGIT)
    if n_lone >= _PHONE_DIGITS:
        return True
    return n_spoken >= _FEWEST_WORDS and n_spoken + sum(map(str.isdigit, run)) >= _CARD_DIGITS


@cache
def _marks() -> dict[str, str]:
    """The words for 0 to 99 come from ICU."""
    from icu4py.locale import Locale
    from icu4py.messageformat import MessageFormat

    marks = dict.fromkeys([*_MORE_DIGITS.split(), *_DIGIT_CHARACTERS, *_UNSPACED_DIGITS.split("|")], _LONE_DIGIT)
    for language in _LANGUAGES:
        spelling = MessageFormat("{n, spellout}", Locale(language))
        for number in range(100):
            word = spelling.format({"n": number}).replace("\xad", "")
            if _WORD.fullmatch(word):
                marks.setdefault(word, _LONE_DIGIT if number < 10 else 2 * _PAIRED_DIGIT)
    del marks["on"]  # Turkish for ten, but far more often English.
    return {word: mark.rjust(len(word), _PADDING) for word, mark in marks.items()}


@cache
def _encoded_words() -> frozenset[bytes]:
    return frozenset(map(str.encode, _marks()))
