"""A file's text encoding: chardet's answer, or a question where that is in doubt."""

import re
from functools import partial
from io import BufferedReader
from itertools import filterfalse, islice

import chardet

from app.formats.errors import FormatError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "cp949", "gb18030", "big5hkscs", "euc_jis_2004", "koi8-r"),
)
_LOOK_ALIKES = ("iso8859-2", "mac-roman")
"""Each is too like one of those to be taken unasked."""
_WESTERN = "cp1252"
# What Western Windows makes of the commonest Turkish, Baltic and Central European letters.
_TELLTALES = re.compile("[ýþðÝÞÐûëîâõøæì³¹¾]")
_NEAR_TIE, _LEAST_CONFIDENCE = 0.75, 0.1
_BLOCK_BYTES, _BLOCKS = 2**16, 16
_CELL = re.compile(rb'[^,;\t"\r\n]+')


def find_encoding(stream: BufferedReader) -> str:
    sample = _sample(stream)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=_BLOCK_BYTES,
        compat_names=False,
        include_encodings=_UNICODE + _CODE_PAGES + _LOOK_ALIKES,
    )
    best, confidence = guesses[0]["encoding"] or "utf-8", guesses[0]["confidence"]
    if best in _UNICODE or sample.isascii():
        return best if best in _UNICODE else "ascii"
    if _is_mostly_utf8(sample):
        raise FormatError(
            "The file is UTF-8 in part, and damaged or in another encoding elsewhere. Save all of it as UTF-8."
        )
    near = [str(guess["encoding"]) for guess in guesses if guess["confidence"] >= _NEAR_TIE * confidence]
    readings = {sample.decode(name, "replace") for name in near if name not in _LOOK_ALIKES}
    western = sample.decode(_WESTERN, "replace")
    # English with a few accents or pound signs fits every Latin code page about equally.
    if western in readings and (len(readings) == 1 or not _TELLTALES.search(western)):
        return _WESTERN
    if len(readings) == 1 and best in _CODE_PAGES and confidence >= _LEAST_CONFIDENCE:
        return best
    raise FormatError(
        f"The file is not Unicode, and its encoding is unclear: it may be {' or '.join(near[:3])}. Save it as UTF-8, "
        "or name it in `encoding`: cp1252 is Western, cp1250 Central European, cp1254 Turkish and cp1257 Baltic."
    )


def _sample(stream: BufferedReader) -> bytes:
    """Only the cells beyond ASCII: they may come late, and English ones would outvote them."""
    if stream.peek()[:64].count(b"\x00") > 3:  # UTF-16 or -32, whose characters must stay aligned.
        return stream.read(_BLOCK_BYTES)
    blocks = iter(partial(_whole_lines, stream), b"")
    cells = (cell for block in islice(filterfalse(bytes.isascii, blocks), _BLOCKS) for cell in _CELL.findall(block))
    return b"\n".join(cell for cell in cells if not cell.isascii()) or b" "


def _whole_lines(stream: BufferedReader) -> bytes:
    return stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES)


def _is_mostly_utf8(sample: bytes) -> bool:
    """One broken character rules UTF-8 out for chardet, and any other reading garbles all the good ones."""
    text = sample.decode(errors="replace")
    n_beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 2 * text.count("\N{REPLACEMENT CHARACTER}") < n_beyond_ascii
