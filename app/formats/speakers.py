"""Whose turn a row is. The customer's are utterances, and an agent's are their context."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from app.formats.errors import FormatError
from app.formats.names import name_key
from app.formats.records import AGENT, CUSTOMER, Role
from app.formats.source import Source
from app.formats.text import listed

AGENTS_TURN = "agent or bot turn"
"""The reason for skipping one."""

_CUSTOMER = re.compile(
    r"(end)?user|customer|human|client[e]?|visitor|caller|contact|requester|guest|lead|member|patient|prompter"
    r"|consumer|in|inbound|incoming|kunde|usuario|utilisateur"
)
_AGENT = re.compile(
    r"agente?|(chat)?bot|assistant|system|gpt|chatgpt|ai|model|admin|operator|support|service|staff|rep"
    r"|representative|advisor|supervisor|teammate|ivr|tool|function|observation|developer|out|outbound|outgoing"
)
_NO_TURN = re.compile(r"system|developer|tool(call|result|response|use)?|function(call|response)?|observation")
_ONLY_ALONE = ("ai", "in", "out", "lead")
"""Beside another word, each is part of a name or a title: Ai Tanaka, In-soo, Team Lead."""
_WORD = re.compile(r"[^\W\d_]+")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_LONGEST_ROLE = 30
_MAX_UNKNOWN = 10
_UNKNOWN_PER_CUSTOMER = 3
"""Named agents say about as much as their customers. Far more, and the names may be customers' own."""


@lru_cache(maxsize=1024)
def role_of(speaker: str, column: str = "") -> Role | None:
    """The role that a value such as `End-user` or `Agent 7` names, or that a flag under `is_agent` gives."""
    if speaker == "Ai" and not name_key(column).endswith(("role", "type")):  # A first name, unlike AI.
        return None
    if speaker.endswith(" AI"):
        return "agent"
    speaker = unicodedata.normalize("NFKC", speaker).casefold()
    if speaker in _FLAGS:
        flagged = role_of(re.sub("^(author|sender|user)?(is|from)", "", name_key(column)).strip("01"))
        return flagged and ("customer" if (flagged == "customer") == _FLAGS[speaker] else "agent")
    if "@" in speaker:  # support@ and contact@ are as likely to be a customer's address.
        return None
    words = _WORD.findall(speaker)
    if len(words) > 1:
        words = [word for word in words if word not in _ONLY_ALONE]
    if any(map(_AGENT.fullmatch, words)):  # First, for "Customer Support".
        return "agent"
    return "customer" if any(map(_CUSTOMER.fullmatch, words)) else None


def is_role(value: str) -> bool:
    """Whether it is a role and nothing more, as `End-user` and `Visitor 12` are and `Contact form` is not."""
    return len(value) <= _LONGEST_ROLE and _is_role(value)


@lru_cache(maxsize=4096)
def _is_role(value: str) -> bool:
    word = "".join(_WORD.findall(value.casefold()))
    return bool(role_of(value) and (_CUSTOMER.fullmatch(word) or _AGENT.fullmatch(word)))


class Speakers:
    """Sorts the turns of one file, by the `customer` and `agent` options or else by usual role names."""

    def __init__(self, source: Source, column: str, sample: Sequence[str]) -> None:
        self._report = source.report
        self._column = column[:200]
        self._customers = _keys(source.options.customer)
        self._agents = _keys(source.options.agent)
        # Logs of task-oriented bots call their two sides USER and SYSTEM. As a `role`, `system` is a prompt.
        others = {name_key(speaker) for speaker in set(sample) if role_of(speaker[:200], self._column) != CUSTOMER}
        self._system_is_agent = others == {"system"} and name_key(column) != "role"
        self._unknown: dict[str, None] = {}
        self._n_customer_turns = 0
        self._n_unknown_turns = 0

    def sort(self, speaker: str) -> tuple[Role, str | None]:
        """A turn's side, and the reason to skip it if there is one."""
        speaker = speaker[:200]
        role = role_of(speaker, self._column)
        if self._customers or self._agents:
            key = name_key(speaker)
            if key in self._customers or (not self._customers and role != "agent" and key not in self._agents):
                role = "customer"
            elif key in self._agents:
                role = "agent"
            elif role == "customer":
                role = None
        if role == "customer":
            self._n_customer_turns += 1
            return CUSTOMER, None
        if role == "agent":
            return AGENT, None if self._takes_turns(speaker) else "system prompt or tool output"
        self._n_unknown_turns += 1
        if len(self._unknown) < _MAX_UNKNOWN:
            self._unknown[speaker] = None
        is_named_agent = speaker and role_of(speaker, self._column) != CUSTOMER
        return AGENT, None if is_named_agent else "other speaker"

    def _takes_turns(self, speaker: str) -> bool:
        key = name_key(speaker)
        return not _NO_TURN.fullmatch(key) or key in self._agents or (key == "system" and self._system_is_agent)

    def finish(self) -> None:
        """Tell of speakers that could not be placed."""
        if not self._unknown:
            return
        speakers = listed(self._unknown)
        remedy = "Set `customer` to the customers' names, `agent` to the agents', or `speaker_column` to `none`."
        if self._report.format == "transcript":
            remedy += " If the file is no transcript, set `format=text`."
        is_outnumbered = self._n_unknown_turns >= _UNKNOWN_PER_CUSTOMER * self._n_customer_turns
        if not self._n_customer_turns or (is_outnumbered and not self._customers):
            raise FormatError(f"Cannot tell which speaker is the customer: found {speakers}. {remedy}")
        if not self._customers:
            self._report.note(f"The turns of {speakers} were taken for agents'. {remedy}")


def names_roles(speakers: Sequence[str], column: str) -> bool:
    """One `admin` or `user123` among people's names does not make a column of roles."""
    roles = [role_of(speaker[:200], column[:200]) for speaker in speakers if speaker]
    return 4 * sum(map(bool, roles)) >= len(roles)


def _keys(option: str | None) -> set[str]:
    return {name_key(speaker) for speaker in option.split(",")} if option else set()
