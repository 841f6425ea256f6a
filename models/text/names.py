"""When two labels, or a label and an intent's name, are the same."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=8192)
def label_key(label: str) -> str:
    """Equal for names that differ only in letter case, spacing or underscores."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().replace("_", " ").split())


def plain_words(name: str) -> str:
    """Of a name in snake case, camel case or the like."""
    return re.sub(r"[_./-]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
