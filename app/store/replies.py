"""The language model's answers, kept with the corpus so that an erasure reaches them."""

from app.store import lookup
from app.store.leases import Lease
from app.store.tables import Reply


def find(lease: Lease, corpus_id: str, digest: str) -> str | None:
    with lease.store.database.reading() as session:
        reply = session.get(Reply, (corpus_id, digest))
    return reply.text if reply else None


def keep(lease: Lease, corpus_id: str, digest: str, text: str) -> None:
    """Not if a text has been taken away since the job read its corpus: the answer may rest on it."""
    with lease.store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        if corpus.forgotten_at <= lease.lock(session).corpus_revision:
            session.merge(Reply(corpus_id=corpus_id, digest=digest, text=text))
