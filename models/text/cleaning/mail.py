"""The request in an email: no quoted replies, greeting, pleasantries or signature."""

import re

from models.text.cleaning.quotes import without_quotes
from models.text.cleaning.signatures import without_signature

# Helpdesk exports often put a whole email on one line.
_FLATTENED_HINTS = ("egards", "incerely", "Sent from my", "wrote:", "Original Message", "Dear ")
_FLATTENED_SEAMS = re.compile(
    r"(?<=[.?!] )(?=(?:(?:Kind|Best|Warm|With) [Rr]egards|Regards|(?:Yours s|S)incerely)\b(?! to))"
    r"| (?=Sent from my \w+\s*$)| (?=On \w[^\n]{5,100} wrote:)|(?<= wrote:) | (?=-{3,9} ?Original Message)"
    r"|(?<=Original Message-----) "
)
_HELLO = (
    r"hi|hello|hey|hiya|dear|greetings|good (?:morning|afternoon|evening|day)|to whom it may concern"
    r"|hallo|guten tag|sehr geehrte[rs]?|liebe[rs]?|bonjour|hola|estimad[oa]s?|buenos d[ií]as|buongiorno|ol[aá]|beste"
)
_ADDRESSEE = (
    r"there|all|everyone|folks|guys|again|team|support|customer|services?|care|help ?desk|bank|sirs?|madam|or|and"
    r"|und|m[rs]s?\.?|(?-i:[A-Z][a-z]{1,20})"
)
_GREETING = re.compile(rf"\A\s*+(?:{_HELLO})(?:,?[ /](?:{_ADDRESSEE})\b){{0,4}} ?(?:[,!:]|\.?(?=\n))", re.IGNORECASE)
_SALUTATION = re.compile(r"\A\s*+\w++(?: \w++){0,2},\n\n")  # In any words: a short paragraph that ends in a comma.
_SUBJECT_PREFIX = re.compile(r"\A\s*+(?:(?:subject|re|fwd?|aw): *+)++", re.IGNORECASE)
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
    r"|(?:you can |please )?(?:call|reach|contact|e-?mail) me (?:on|at) (?-i:PHONE|EMAIL)(?: or (?-i:PHONE|EMAIL))?"
)
_ASIDE = re.compile(
    rf"(?:^|(?<=[.?!] ))(?:{_REFERENCE}|{_PLEASANTRY})(?:[.!]+(?!\S)|,?$)|[(\[](?:{_REFERENCE})[)\]]",
    re.IGNORECASE | re.MULTILINE,
)
_ENOUGH_WORDS = 2


def mail_body(text: str) -> str:
    """A line of chat passes unchanged: its "thanks" or "hi" may be all that it says."""
    lines = text.strip().splitlines()
    if len(lines) < 2:
        if not any(hint in text for hint in _FLATTENED_HINTS):
            return text
        lines = _FLATTENED_SEAMS.sub("\n", text).split("\n")
    body = "\n".join(without_quotes([" ".join(line.split()) for line in lines]))
    for opening in (_SUBJECT_PREFIX, _SALUTATION, _GREETING):
        body = _if_enough(opening.sub("", body), body).strip()
    body = "\n".join(without_signature(body.split("\n")))
    return _if_enough(_ASIDE.sub("", body), body)


def _if_enough(shorter: str, text: str) -> str:
    return shorter if len(shorter.split(maxsplit=_ENOUGH_WORDS)) >= _ENOUGH_WORDS else text
