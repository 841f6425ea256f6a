"""The operator's language model, behind an OpenAI-compatible endpoint. A job does without it if it fails."""

import hashlib
import json
import logging

import openai

from app.formats.text import storable
from app.settings import Settings
from app.store import replies
from app.store.leases import Lease
from models.describing.rewording import Chat
from models.progress import Progress

MAX_TOKENS = 1000
"""An answer takes about 30, but some models reason first."""
MAX_CHARACTERS = 2000
MAX_FAILURES = 3
"""After this many in a row, a job stops asking, or an endpoint that is down would cost a timeout for every intent."""

log = logging.getLogger(__name__)


class LanguageModel:
    def __init__(self, settings: Settings, lease: Lease, corpus_id: str, progress: Progress) -> None:
        self.name, self.lease, self.corpus_id, self.progress = str(settings.llm_model), lease, corpus_id, progress
        self.counts = {"n_answered": 0, "n_cached": 0, "n_failed": 0}
        self._failures_in_a_row = 0
        # Given no key, the client would send the one in OPENAI_API_KEY, which may be meant for another endpoint.
        self._client = openai.OpenAI(
            base_url=settings.llm_url,
            api_key=settings.llm_api_key or "none",
            timeout=settings.llm_timeout_seconds,
            max_retries=1,
        )

    def ask(self, chat: Chat) -> str:
        self.progress.report("asking the language model", 0)
        digest = hashlib.sha256(json.dumps([str(self._client.base_url), self.name, chat]).encode()).hexdigest()
        if (reply := replies.find(self.lease, self.corpus_id, digest)) is not None:
            self.counts["n_cached"] += 1
        elif self._failures_in_a_row < MAX_FAILURES and (reply := self._request(chat)) is not None:
            replies.keep(self.lease, self.corpus_id, digest, reply)
            self.counts["n_answered"] += 1
        else:
            self.counts["n_failed"] += 1
        return reply or ""

    def _request(self, chat: Chat) -> str | None:
        messages = [{"role": role, "content": content} for role, content in chat]
        try:
            completion = self._client.chat.completions.create(
                model=self.name,
                messages=messages,  # type: ignore[arg-type]
                max_completion_tokens=MAX_TOKENS,
            )
            reply = storable((completion.choices[0].message.content or "")[:MAX_CHARACTERS])
        # The client does not check the shape of what it is sent.
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            self._failures_in_a_row += 1
            cause = {"error": type(error).__name__, "status": getattr(error, "status_code", None)}
            log.warning("The language model gave no answer", extra=cause)  # Its message may quote the prompt.
            return None
        self._failures_in_a_row = 0
        return reply
