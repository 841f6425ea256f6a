"""Discover the intents in conversation logs, and classify live utterances into them.

result = intentscope.discover("log.csv")
result.intents
result.classify(["where is my parcel?"])
"""

from intentscope.client import Client, discover
from intentscope.corpus import NONE_OF_THESE, Corpus
from intentscope.errors import (
    AccessError,
    ConflictError,
    IntentscopeError,
    InvalidError,
    JobError,
    NotFoundError,
    StaleError,
    UnavailableError,
)
from intentscope.job import Job
from intentscope.model import Model

__all__ = [
    "NONE_OF_THESE",
    "AccessError",
    "Client",
    "ConflictError",
    "Corpus",
    "IntentscopeError",
    "InvalidError",
    "Job",
    "JobError",
    "Model",
    "NotFoundError",
    "StaleError",
    "UnavailableError",
    "discover",
]
