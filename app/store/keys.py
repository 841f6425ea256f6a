"""Where each artifact lives. All that derives from a corpus is under its key, so that it can go with it."""

from app.store.tables import Model

CORPORA, ENCODERS = "corpora", "encoders"
EXAMPLES = "examples"
"""The vectors of the built-in example sentences."""


def encoder(revision: str) -> str:
    return f"{ENCODERS}/{revision}"


def corpus(corpus_id: str) -> str:
    return f"{CORPORA}/{corpus_id}"


def embeddings(corpus_id: str) -> str:
    return f"{corpus(corpus_id)}/embeddings"


def checkpoints(corpus_id: str, job_id: str = "") -> str:
    return f"{corpus(corpus_id)}/checkpoints/{job_id}".rstrip("/")


def models(corpus_id: str) -> str:
    return f"{corpus(corpus_id)}/models"


def model(row: Model, part: str = "") -> str:
    """The parts are its `serving_folder`, `placements` and, if it was fine-tuned, `encoder`."""
    return f"{models(row.corpus_id)}/{row.id}/{part}".rstrip("/")
