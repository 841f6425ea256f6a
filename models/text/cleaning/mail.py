"""The request in an email: no quoted replies, greeting, pleasantries or signature. In doubt, text is kept."""

import re

from models.text.cleaning.quotes import split_quotes
from models.text.cleaning.signatures import REQUEST_WORD, without_signature
from models.text.greetings import ADDRESSEE, HELLO

# Helpdesk exports often put a whole email on one line.
_FLATTENED_SEAMS = re.compile(
    r" (?:(?<=[.?!] )(?=(?:(?:Kind|Best|Warm|With) [Rr]egards|Regards|(?:Yours s|S)incerely)\b(?! to))"
    r"|(?=Sent from my \w+$)|(?=On \w[^\n]{5,100} wrote:)|(?<= wrote: )|(?=-{3,9} ?Original Message)"
    r"|(?<=Original Message----- ))"
)
_TITLE = r"m[rs]s?\.?|dr\.?|herr|frau"
_NAME = rf"(?!{REQUEST_WORD})(?-i:[A-Z][a-z]{{1,20}})"
# A time of day takes no name: "Morning Delivery," may be the subject.
_GREETING = re.compile(
    rf"\A(?:{HELLO})(?:(?<!ing)(?<!noon)(?: (?:{_TITLE}))?(?: {_NAME}){{1,2}}|, {_NAME}(?=[,!.]\n))?"
    rf"(?:,?[ /](?:{ADDRESSEE})\b){{0,4}} ?(?:[,!:]|\.?(?=\n))",
    re.IGNORECASE,
)
_SUBJECT_PREFIX = re.compile(r"\A(?:(?:subject|re|fwd?|aw): *+)++", re.IGNORECASE)
_REFERENCE = (
    r"(?:for (?:your )?reference,? |(?:(?:this|it) is )?(?:about|regarding|re:?) )?(?:(?:my|the|our|your) )?"
    r"(?:(?:order|ref|reference|ticket|case|account|customer|invoice|booking|transaction|phone|contact)\.? ?){1,2}"
    r"(?:(?:number|no|id)\.? ?)?(?:is |: ?)?#? ?(?-i:(?:[A-Z]{1,5}-)?NUMBER|PHONE)"
)
_PLEASANTRY = (
    r"(?:i )?hope (?:you(?: are|['’]re) (?:doing )?well|this (?:e-?mail |message )?finds you well|all is well)"
    r"|(?:many )?thank(?:s| you)(?: (?:so|very) much)?(?: in advance)?"
    r"(?: for (?:your|the|any) (?:help|time|assistance))?"
    r"|(?:i )?look(?:ing)? forward to (?:hearing from you|your (?:reply|response))(?: soon)?"
    r"|please (?:let me know|advise|get back to me)|sorry to (?:bother|trouble) you|(?:just )?(?:a )?quick question"
    r"|any help (?:would be|is) (?:greatly |much )?appreciated|have a (?:nice|good|great) day"
    r"|you can (?:call|reach|contact|e-?mail) me (?:on|at) (?-i:PHONE|EMAIL)(?: or (?-i:PHONE|EMAIL))?"
)
# A line break alone may fall within a sentence: "Where is\nmy order 48213".
_SENTENCE_START = r"(?:\A|(?<=[.?!][ \n])|(?<=[^:]\n\n))"
_SENTENCE_END = r"(?:[.!]++(?!\S)|,?$(?!\n(?-i:[a-z])))"
_ASIDE = re.compile(
    rf"{_SENTENCE_START}(?=\w\w|i |a )(?:{_REFERENCE}|{_PLEASANTRY}){_SENTENCE_END}"
    rf"|(?<=[^:]\n)(?=(?-i:[A-Z]))(?:{_PLEASANTRY}){_SENTENCE_END}|[(\[]{_REFERENCE}[)\]]",
    re.IGNORECASE | re.MULTILINE,
)
_POINTS_BELOW = re.compile(
    r"\b(?:below(?! zero| \W?\d)|inline|fyi|forward(?:ed|ing)|any (?:updates?|news)|follow(?:ing)?[ -]up|resending"
    r"|siehe unten|ci-dessous)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w")
_ENOUGH_WORDS = 2
_COVER_NOTE = 120
"""A note that only points to the message below it is no longer than this, in characters."""
_MAX_EDITED = 20_000
"""Characters of a message's own text that are searched for asides. The rest are kept as they are."""


def mail_body(text: str) -> str:
    """The request on one line. A line of chat passes unchanged: its "thanks" or "hi" may be all that it says."""
    if "\n" in text:
        lines = text.split("\n")
    elif _may_be_flattened(text):
        lines = _FLATTENED_SEAMS.split(text)
    else:
        return text
    own, quoted = split_quotes(lines)
    body = _request(own)
    if quoted and _is_cover_note(body):
        body = f"{body} {_request(split_quotes(quoted)[0] or quoted)}"
    return " ".join((body if _WORD.search(body) else text).split())


def _may_be_flattened(text: str) -> bool:
    """Every line of chat comes this way, and `in` is several times as fast as a pattern or a loop."""
    has_courtesy = "Dear " in text or "egards" in text or "incerely" in text
    return has_courtesy or "wrote:" in text or "Sent from my" in text or "Original Message" in text


def _request(lines: list[str]) -> str:
    body = "\n".join(lines).strip()
    for opening in (_SUBJECT_PREFIX, _GREETING):
        if match := opening.match(body):
            body = _if_enough(body[match.end() :], body).strip()
    body = "\n".join(without_signature(body.split("\n")))
    return _if_enough(_ASIDE.sub("", body[:_MAX_EDITED]) + body[_MAX_EDITED:], body)


def _is_cover_note(body: str) -> bool:
    """Whether the request is in the quoted message: the sender adds only "see below", a greeting or a signature."""
    if len(body) > _COVER_NOTE:
        return False
    rest = _GREETING.sub("", f"{body}\n").strip().split("\n")
    return bool(_POINTS_BELOW.search(body)) or not any(without_signature([".", *rest])[1:])


def _if_enough(shorter: str, text: str) -> str:
    return shorter if len(shorter.split(maxsplit=_ENOUGH_WORDS)) >= _ENOUGH_WORDS else text
