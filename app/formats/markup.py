"""Entity annotations in bots' training phrases."""

import re
from dataclasses import dataclass

_JOINER = "\N{WORD JOINER}"


@dataclass(frozen=True)
class Markup:
    """Neither format has an escape, so an invisible word joiner parts brackets that a user typed."""

    entity: re.Pattern[str]
    """An annotation, with its words as group 1."""
    seam: re.Pattern[str]
    """The bracket that would end an annotation's words, and any joiners after it."""

    def plain(self, phrase: str) -> str:
        """Drop a phrase's annotations, and undo `escaped`."""
        return self.seam.sub(lambda seam: seam[0].removesuffix(_JOINER), self.entity.sub(r"\1", phrase))

    def escaped(self, text: str) -> str:
        return self.seam.sub(rf"\g<0>{_JOINER}", text)


# No part may hold its own opening bracket, which keeps the search linear.
RASA = Markup(
    re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\[\]]+\])"),
    re.compile(rf"\]{_JOINER}*(?=[({{\[])"),
)
DIALOGFLOW = Markup(
    re.compile(r"\(([^()]+)\)\[[^\[\],]+,[^\[\]]+\]"),
    re.compile(rf"\){_JOINER}*(?=\[)"),
)
