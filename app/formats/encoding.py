"""A file's text encoding: chardet's answer, or a refusal where that answer cannot be trusted."""

from functools import partial
from io import BufferedReader
from itertools import filterfalse, islice

import chardet

from app.formats.errors import FormatError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LEGACY = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "cp949", "gb18030", "big5hkscs", "euc_jis_2004", "koi8-r"),
)
# Each is too like one of those to be told from it for sure.
_LOOK_ALIKES = ("iso8859-2", "mac-roman")
_WESTERN = "cp1252"
_WESTERN_ODDS = 1.2
"""English with a few accents or pound signs fits every Latin code page about equally, and equally badly."""
_LEAST_CONFIDENCE = 0.1
_OPENING_BYTES = 64
_SAMPLE_BYTES = 2**16
_SAMPLE_BLOCKS = 16


def find_encoding(stream: BufferedReader) -> str:
    sample = _sample(stream)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=_SAMPLE_BYTES,
        compat_names=False,
        include_encodings=_UNICODE + _LEGACY + _LOOK_ALIKES,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * (_WESTERN_ODDS if guess["encoding"] == _WESTERN else 1))
    encoding = best["encoding"] or "utf-8"
    if encoding in _UNICODE:
        return encoding
    if sample.isascii():  # chardet gives a code page for ASCII with a DEL in it.
        return "ascii"
    if _is_mostly_utf8(sample):
        raise FormatError(
            "The file is UTF-8 in part, and damaged or in another encoding elsewhere. Save all of it as UTF-8."
        )
    if encoding in _LOOK_ALIKES or (encoding != _WESTERN and best["confidence"] < _LEAST_CONFIDENCE):
        raise FormatError(
            f"The file is not Unicode, and its encoding is unclear: it may be {encoding}. Save it as UTF-8, "
            "or name its encoding in `encoding`, such as cp1252 for Western or cp1250 for Central European Windows."
        )
    return encoding


def _sample(stream: BufferedReader) -> bytes:
    """The opening, then only lines beyond ASCII: those may come late, and English rows would outvote them."""

    def whole_lines(size: int) -> bytes:
        return stream.read(size) + stream.readline(_SAMPLE_BYTES)

    opening = whole_lines(_OPENING_BYTES)
    blocks = islice(filterfalse(bytes.isascii, iter(partial(whole_lines, _SAMPLE_BYTES), b"")), _SAMPLE_BLOCKS)
    lines = (line for block in blocks for line in block.splitlines(keepends=True) if not line.isascii())
    return opening + b"".join(lines)


def _is_mostly_utf8(sample: bytes) -> bool:
    """One broken character rules UTF-8 out for chardet, and any other reading garbles all the good ones."""
    text = sample.decode(errors="replace")
    n_beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 2 * text.count("\N{REPLACEMENT CHARACTER}") < n_beyond_ascii
