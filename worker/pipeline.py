"""A job's dealings with the store: read its corpus and history, hand them to `models.pipeline`, and save the result."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import cast

from app.runtime.queueing import FINE_TUNING_METHODS
from app.settings import AUTO_ENCODER, Settings
from app.store import Store, conversations, corpora, decisions, keys, models
from app.store.database import CHUNK
from app.store.leases import Lease
from app.store.tables import Job
from models.encoding.source import EncoderSource
from models.errors import ModelError
from models.inference.reasons import Unit
from models.inference.screening import unit_for
from models.methods import METHODS
from models.methods.interface import Task
from models.pipeline import base_of, train
from models.progress import Progress
from models.taxonomy.declared import Declared
from models.taxonomy.history import History
from models.text.conversations import Conversations
from models.text.corpus import Corpus
from worker.embedding import EmbeddingCache, embed, obtain_encoder, version_of
from worker.publishing import publish
from worker.reporting import Checkpoints, Reporter


def run(lease: Lease, settings: Settings, workspace: Path) -> None:
    started, store, job = time.monotonic(), lease.store, lease.job()
    progress = Progress(Reporter(lease, job, Checkpoints(lease, job, workspace)))
    history = decisions.history(store, job.corpus_id, job.afresh_at, job.corpus_revision)
    corpus = Corpus.of(_rows(store, job, history, progress.part(0, 0.01)))
    talks = Conversations.of(conversations.turns_at(store, job.corpus_id, job.corpus_revision))
    base, base_encoder = None, None
    if job.base_model_id:
        row = models.get(store, job.base_model_id)
        base = base_of(corpus, models.load(store, row), models.load_entries(store, row), row.decisions)
        base_encoder = row.summary["encoder"]

    if job.encoder == AUTO_ENCODER:
        job = lease.update(encoder=base_encoder or _encoder_for(corpus))
    progress.report("preparing the encoder", 0.01)
    source = _source(job.encoder, settings)
    encoder_key, encoder = obtain_encoder(store, source, fp32=settings.fp32)

    embedded = 0.06 if job.method in FINE_TUNING_METHODS else 0.7
    cache_bytes = settings.embedding_cache_mb * 2**20
    cache = EmbeddingCache(store.artifacts, keys.embeddings(job.corpus_id), version_of(source, encoder), cache_bytes)
    embeddings, n_encoded = embed(corpus, encoder, cache, progress.part(0.01, embedded))
    if job.unit == "auto":
        job = lease.update(unit=unit_for(corpus, talks, encoder, embeddings))

    parameters = METHODS[job.method](**job.params)
    task = Task(
        texts=corpus.texts,
        embeddings=embeddings,
        labels=corpus.text_labels(),
        label_names=corpus.label_names,
        encoder=encoder,
        source=source,
        workspace=workspace,
        n_intents=job.n_intents,
        granularity=job.granularity,  # type: ignore[arg-type]
        seed=job.seed,
        device=_device(settings.device),
        progress=progress.part(embedded, 0.97),
    )
    declared = [Declared(**each) for each in job.intents]
    trained = train(corpus, talks, cast(Unit, job.unit), task, job.method, parameters, history, base, declared)
    summary = {
        "method": job.method,
        "encoder": job.encoder,
        "unit": job.unit,
        "encoder_revision": source.revision,
        "precision": trained.discovery.encoder.precision,
        "parameters": asdict(parameters),
        "seed": job.seed,
        "device": task.device,
        "threshold": trained.model.threshold,
        "n_texts": len(corpus.texts),
        "n_encoded": n_encoded,
        "n_truncated": encoder.tokenizer.count_truncated(corpus.texts),
        "curves": {name: [float(value) for value in curve] for name, curve in trained.discovery.curves.items()},
        "base_model_id": job.base_model_id,
    }
    publish(lease, settings, trained, base, encoder_key, summary, started, progress.part(0.97, 1))


def _rows(store: Store, job: Job, history: History, progress: Progress) -> Iterator[tuple[int, str, str | None]]:
    expected = corpora.get(store, job.corpus_id).n_utterances
    for number, row in enumerate(corpora.rows_at(store, job.corpus_id, job.corpus_revision, history.labelings)):
        if number % CHUNK == 0:
            progress.report("reading", number / expected)
        yield row


def _encoder_for(corpus: Corpus) -> str:
    from models.text.language import needs_multilingual

    return "multilingual" if needs_multilingual(corpus.texts) else "accurate"


def _source(name: str, settings: Settings) -> EncoderSource:
    if source := settings.encoder_table().get(name):
        return source.pinned()
    raise ModelError(f"The worker has no encoder {name!r}. Give it the same INTENTSCOPE_ENCODERS as the API.")


def _device(setting: str) -> str:
    import torch

    if setting == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if setting != "cpu" and (torch.device(setting).index or 0) >= torch.cuda.device_count():
        raise ModelError(f"The worker is set to train on {setting}, but has no such GPU. Set INTENTSCOPE_DEVICE=auto.")
    return setting
