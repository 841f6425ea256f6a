"""A job from start to finish: read the snapshot, embed it, build the model and save it."""

import time
from array import array
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from app.queueing import FINE_TUNING_METHODS
from app.settings import AUTO_ENCODER, Settings
from app.store import Store, corpora, keys, models, results
from app.store.database import CHUNK
from app.store.leases import Lease
from app.store.tables import Job, Model
from models.arrays import Ints
from models.encoding.source import EncoderSource
from models.errors import ModelError
from models.inference import persistence
from models.methods import METHODS
from models.methods.interface import Task
from models.pipeline import Built, build
from models.progress import Progress
from models.taxonomy.inheritance import Base
from models.text.corpus import ABSENT, Corpus, positions
from worker.embedding import EmbeddingCache, embed, obtain_encoder
from worker.reporting import Checkpoints, Reporter


def run(lease: Lease, settings: Settings, workspace: Path) -> None:
    started, store, job = time.monotonic(), lease.store, lease.job()
    progress = Progress(Reporter(lease, job, Checkpoints(lease, job, workspace)))
    ids, corpus = _read(store, job, progress.part(0, 0.01))
    base_row = models.get(store, job.base_model_id) if job.base_model_id else None
    base = _base(store, job, base_row, ids, corpus) if base_row else None

    if job.encoder == AUTO_ENCODER:
        job = lease.update(encoder=base_row.summary["encoder"] if base_row else _encoder_for(corpus))
    progress.report("preparing the encoder", 0.01)
    source = _source(job.encoder, settings)
    encoder_key, encoder = obtain_encoder(store, source, fp32=settings.fp32)

    embedded = 0.06 if job.method in FINE_TUNING_METHODS else 0.7
    cache_bytes = settings.embedding_cache_mb * 2**20
    version = f"{source.revision}-{encoder.precision}"
    cache = EmbeddingCache(store.artifacts, keys.embeddings(job.corpus_id), version, cache_bytes)
    embeddings, n_encoded = embed(corpus, encoder, cache, progress.part(0.01, embedded))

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
    built = build(corpus, task, job.method, parameters, base)

    progress.report("saving", 0.97)
    model = results.stage_model(lease)
    model.encoder_key = encoder_key
    if base_row:
        model.edit_ids, model.edited_at = base_row.edit_ids, base_row.edited_at
    _save_files(store, model, built, job.method, source, workspace)
    model.summary = {
        "method": job.method,
        "encoder": job.encoder,
        "encoder_revision": source.revision,
        "precision": built.discovery.encoder.precision,
        "parameters": asdict(parameters),
        "seed": job.seed,
        "device": task.device,
        "threshold": built.model.threshold,
        "n_texts": len(corpus.texts),
        "n_encoded": n_encoded,
        "n_truncated": encoder.tokenizer.count_truncated(corpus.texts),
        "curves": {name: [float(value) for value in curve] for name, curve in built.discovery.curves.items()},
        "base_model_id": job.base_model_id,
        "changes": _changes(base, built) if base else None,
        "seconds": round(time.monotonic() - started, 1),
    }
    results.stage_members(lease, model, _members(ids, corpus, built, progress.part(0.97, 1)))
    entries, first_rows = np.unique(built.row_entries, return_index=True)
    examples = [entry for each in built.profiles.values() if each.description for entry in each.description.examples]
    example_ids = dict(zip(examples, ids[first_rows[np.searchsorted(entries, examples)]].tolist(), strict=True))
    results.publish(lease, model, built.model.taxonomy, built.profiles, example_ids)


def _read(store: Store, job: Job, progress: Progress) -> tuple[Ints, Corpus]:
    ids, expected = array("q"), corpora.get(store, job.corpus_id).n_utterances

    def rows() -> Iterator[tuple[str, str | None]]:
        for row_id, text, label in corpora.rows_at(store, job.corpus_id, job.corpus_revision):
            if len(ids) % CHUNK == 0:
                progress.report("reading", len(ids) / expected)
            ids.append(row_id)
            yield text, label

    corpus = Corpus.of(rows())
    return np.array(ids), corpus


def _base(store: Store, job: Job, row: Model, ids: Ints, corpus: Corpus) -> Base:
    relabeled_at = np.zeros(len(corpus.texts), dtype=np.int64)
    revisions = corpora.relabeled_between(store, job.corpus_id, row.corpus_revision, job.corpus_revision)
    found = positions(ids, np.fromiter(revisions, np.int64))
    known = found != ABSENT
    np.maximum.at(relabeled_at, corpus.row_texts[found[known]], np.fromiter(revisions.values(), np.int64)[known])
    return Base(models.load(store, row), models.load_placements(store, row), relabeled_at)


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


def _changes(base: Base, built: Built) -> dict[str, Any]:
    before, after = base.model.taxonomy, built.model.taxonomy
    return {
        "new": [{"id": each.id, "name": each.name} for each in after.intents if each.id not in before.index],
        "gone": [{"id": each.id, "name": each.name} for each in before.intents if each.id not in after.index],
    }


def _save_files(store: Store, model: Model, built: Built, method: str, source: EncoderSource, workspace: Path) -> None:
    folders = {"serving": workspace / "serving", "placements": workspace / "placements"}
    persistence.save_model(built.model, method, source, folders["serving"])
    persistence.save_placements(built.placements, folders["placements"])
    if built.discovery.tuned_encoder:
        folders["encoder"], model.encoder_key = built.discovery.tuned_encoder, keys.model(model, "encoder")
    for part, folder in folders.items():
        store.artifacts.put(folder, keys.model(model, part))


def _members(ids: Ints, corpus: Corpus, built: Built, progress: Progress) -> Iterator[tuple[Any, ...]]:
    labels = np.array([*corpus.label_names, None], dtype=object)  # UNLABELED is the last.
    for start in range(0, len(ids), CHUNK):
        progress.report("saving", start / len(ids))
        rows = slice(start, start + CHUNK)
        entries = built.row_entries[rows]
        verdicts = results.verdicts(built.model.taxonomy, built.decisions, entries)
        for *row, verdict in zip(
            ids[rows].tolist(), entries.tolist(), labels[corpus.row_labels[rows]], verdicts, strict=True
        ):
            yield *row, *verdict
