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
_DROPPED = "head, style, script, title, .gmail_attr, .moz-cite-prefix, .gmail_signature, .moz-signature, #Signature"
_QUOTED = "blockquote, .gmail_quote, .yahoo_quoted"
_MAX_TAGS = 2000
"""Parsing is quadratic in the depth of nesting. No request needs more tags than this."""


def without_html(text: str) -> str:
    if "<" in text and _WRITTEN_IN_HTML.search(text):
        return _text_of(text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _text_of(page: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    # `List<String>` and `<ann@example.com>` are text.
    page = "<".join(_NOT_A_TAG.sub("&lt;", page).split("<", _MAX_TAGS)[:_MAX_TAGS])
    tree = LexborHTMLParser(page)
    for node in reversed(tree.css(_DROPPED)):  # Innermost first, while each is still in the tree.
        node.remove()
    for node in tree.css(", ".join(_BLOCKS.split())):
        node.insert_before("\n")
        if node.tag != "br":
            node.insert_after("\n")
    for node in tree.css("td, th"):
        node.insert_after(" ")
    whole = tree.text()
    for node in reversed(tree.css(_QUOTED)):
        node.remove()
    unquoted = tree.text()
    return unquoted if unquoted.strip() else whole
