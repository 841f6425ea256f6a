"""HTML to text, for messages that are written in HTML and not those that are about it."""

import html
import re

_BLOCKS = (
    "address article blockquote body br caption center dd div dl dt figure footer h1 h2 h3 h4 h5 h6 header hr html li "
    "main ol p pre section table tr ul"
)
# The last is for Outlook's own tags, such as <o:p>.
_INLINE = r"a b col colgroup code em font i img s small span strong sub sup tbody td tfoot th thead u wbr \w:\w++"
_UNSEEN = "head style script title meta link"
_TAG_NAME = "|".join(f"{_BLOCKS} {_INLINE} {_UNSEEN}".split())
_NOT_A_TAG = re.compile(rf"<(?!!|/?(?:{_TAG_NAME})(?:/?>|\s[^<>]*+>))", re.IGNORECASE)
_WRITTEN_IN_HTML = re.compile(
    r"\A\s*+(?:<!doctype html[^<>]*+>\s*+<|<(?:html|body|div|p|table|span|font|h\d|ul)\b[^<>]*+>(?=.*</\w++>\s*+\Z))"
    r"|[^\s\"'(]<br ?/?>|<br ?/?>(?:\r?\n|[^\s\"'?.,)])|\S</(?:p|div)>\s*+(?:<[^<>]*+>\s*+)?(?:\Z|\n|<(?:p|div)\b)"
    r"|<(b|strong|em|i|u|a|font|span)(?:\s[^<>]*+)?>[^<>]++</\1>",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = re.compile(r"(?!(?<= )&nbsp; )&#?\w{2,8};")
_SWALLOWING = {"<!--": "-->", "<style": "</style", "<script": "</script", "<title": "</title"}
_TAG = re.compile(r"<[^<>]*+>")
_MARKS = {
    ", ".join(block for block in _BLOCKS.split() if block != "br"): ("\n", "\n"),
    "br": ("\n", ""),
    "td, th": ("", " "),
    ".gmail_signature, .moz-signature, #Signature": ("\n--\n", ""),
    "blockquote, .yahoo_quoted": ("\x01", "\x02"),
}
"""What is put before and after each element. Two control characters stand for the edges of a quote."""
_QUOTE_EDGE = re.compile(r"([\x01\x02])")
_MAX_TAGS = 1000
"""Parsing is quadratic in the depth of nesting, so any further tags are only stripped."""


def without_html(text: str) -> str:
    if "<" in text and _WRITTEN_IN_HTML.search(text):
        return _text_of(text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _text_of(page: str) -> str:
    """Quotes and signatures are marked as in plain mail, where it is decided whether they go."""
    from selectolax.lexbor import LexborHTMLParser

    *parsed, rest = page.split("<", _MAX_TAGS)
    if len(parsed) == _MAX_TAGS:
        page = "<".join(parsed) + _TAG.sub(" ", f"<{rest}").replace("<", "&lt;")
    tree = LexborHTMLParser(_with_text_escaped(page))
    for node in reversed(tree.css("head, style, script, title")):  # Innermost first, while each is still in the tree.
        node.remove()
    for node in tree.css("div.gmail_quote"):
        if (attribution := node.first_child) and attribution.text().rstrip().endswith(":"):
            attribution.remove()
    for selector, (before, after) in _MARKS.items():
        for node in tree.css(selector):
            node.insert_before(before)
            node.insert_after(after)
    return _with_quotes_marked(tree.text())


def _with_text_escaped(page: str) -> str:
    """`List<String>` and `<ann@example.com>` are text, and so is a `<script>` that is never closed."""
    lowered = page.lower()
    for opening, closing in _SWALLOWING.items():
        if opening in lowered and closing not in lowered:
            page = re.sub(opening, f"&lt;{opening[1:]}", page, flags=re.IGNORECASE)
    return _NOT_A_TAG.sub("&lt;", page)


def _with_quotes_marked(text: str) -> str:
    depth, pieces = 0, []
    for piece in _QUOTE_EDGE.split(text):
        if piece in ("\x01", "\x02"):
            depth += 1 if piece == "\x01" else -1
        elif piece.strip():
            pieces.append("> " + piece.strip().replace("\n", "\n> ") if depth else piece)
    return "\n\n".join(pieces)
