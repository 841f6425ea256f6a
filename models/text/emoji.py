"""Emoji as words. To most encoders, every emoji is the same unknown token."""

import re
import unicodedata

_PICTURE = (
    "\u231a-\u23ff\u25aa-\u27bf\u2934\u2935\u2b05-\u2b55\U0001f000-\U0001f1e5\U0001f200-\U0001f3fa\U0001f400-\U0001faff"
)
_SHADES = "\ufe0e\ufe0f\u200d\U0001f3fb-\U0001f3ff"  # Presentation, joiners and skin tones.
_EMOJI = re.compile(rf"([{_PICTURE}])(?:[{_SHADES}]| ?\1)*+")


def spelled(text: str) -> str:
    """With each emoji, or each run of one, as its Unicode name."""
    if text.isascii():
        return text
    return _EMOJI.sub(lambda found: f" {unicodedata.name(found[1], '').lower()} ", text)
