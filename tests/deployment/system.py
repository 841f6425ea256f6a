"""A deployment that tests may damage, and the check that it has recovered."""

import json
from collections import Counter
from functools import cached_property

import psutil
from sqlalchemy import func, select

from app.store import Store, keys
from app.store.tables import ACTIVE, Corpus, Import, Job, Member, Model, State, Status, Utterance
from tests.fixtures.deployments import Deployment
from tests.fixtures.servers import PASSWORD, eventually
from tests.fixtures.topics import rows

API_KEY = "key-of-a-test-deployment"
LEASE_SECONDS = 3


class System(Deployment):
    def __init__(self, folder, variables, **settings):
        defaults = {"api_keys": [API_KEY], "lease_seconds": LEASE_SECONDS, "log_level": "DEBUG"}
        super().__init__(folder, **defaults | settings)
        self.folder, self.variables, self.endings = folder, variables, {}

    def environment(self, **changes):
        return super().environment(**changes) | self.variables

    @cached_property
    def store(self):
        return Store.open(self.settings)

    def query(self, query):
        with self.store.database.reading() as session:
            return session.scalars(query).all()

    def logged(self, event):
        lines = self.log.read_text().split("\n")[:-1]
        return [entry for line in lines if line.startswith("{") and (entry := json.loads(line))["event"] == event]

    def assert_sound(self):
        """Each job has ended once, no process, row or file is left over, and the log gives nothing away."""
        eventually(lambda: not self.leftovers(), seconds=60, explain=self.leftovers)
        models = Counter(self.query(select(Model.job_id)))
        for job in self.query(select(Job)):
            assert models[job.id] == (job.status == Status.SUCCEEDED)
            assert bool(job.error) == (job.status == Status.FAILED)
            ending = (job.status, job.attempt, job.finished_at)
            assert self.endings.setdefault(job.id, ending) == ending
        log = self.log.read_text()
        assert not [secret for secret in (API_KEY, PASSWORD, *(text for text, _ in rows())) if secret in log]

    def leftovers(self):
        jobs, corpora, models = (self.query(select(table)) for table in (Job, Corpus, Model))
        artifacts = self.store.artifacts
        found = [job.id for job in jobs if job.status in ACTIVE]
        found += job_processes(*{entry["job_id"] for entry in self.logged("Job started")})
        found += [row.id for row in (*corpora, *models, *self.query(select(Import))) if row.state != State.PUBLISHED]
        found += self.settings.scratch_dir.iterdir()
        for table, expected in (
            (Utterance, sum(corpus.n_utterances for corpus in corpora)),
            (Member, sum(model.counts.get("n_utterances", 0) for model in models)),
        ):
            if (stored := self.query(select(func.count()).select_from(table))[0]) != expected:
                found.append(f"{stored} {table.__tablename__}, not {expected}")
        for corpus_id in artifacts.children(keys.CORPORA):
            key, live = keys.models(corpus_id), {model.id for model in models}
            unwanted = [f"{key}/{name}" for name in artifacts.children(key) if name not in live]
            unwanted += [keys.checkpoints(corpus_id)]
            unwanted += [keys.corpus(corpus_id)] * all(corpus.id != corpus_id for corpus in corpora)
            found += filter(artifacts.size, unwanted)
        return found


def job_processes(*job_ids):
    return [each for each in psutil.process_iter(["cmdline"]) if set(job_ids) & set(each.info["cmdline"] or ())]


def process_of(job, attempt):
    return eventually(lambda: [each for each in job_processes(job["id"]) if each.info["cmdline"][-1] == str(attempt)])[
        0
    ]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def outcome(api, job):
    """The status and the attempt with which a job ends."""
    job = api.finished(job)
    return job["status"], job["attempt"]


def stored_rows(api, corpus):
    return [(row["text"], row["label"]) for row in api.items(f"/v1/corpora/{corpus['id']}/utterances", limit=10_000)]


def many_rows(count):
    return [(f"please fix my brake number {number}", None) for number in range(count)]
