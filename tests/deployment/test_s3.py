"""Artifacts on a real S3 server, with no disk that two processes share."""

import json
import os
from dataclasses import replace
from secrets import token_hex

import pytest
import s3fs
from sqlalchemy import select

from app.errors import DamagedError, UnavailableError
from app.store import keys
from app.store.artifacts import Artifacts
from app.store.tables import Job
from tests.deployment.system import has_ended, outcome, process_of
from tests.fixtures.client import ok
from tests.fixtures.servers import S3, eventually
from tests.fixtures.topics import rows, sentences


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    with S3(tmp_path_factory.mktemp("s3")) as server, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in server.variables.items():
            patch.setenv(name, value)
        s3fs.S3FileSystem().mkdir("artifacts")
        yield "s3://artifacts"


def mark_checkpoint(system, loss):
    """Give the stored checkpoint a first loss that no training would."""
    from models.methods.finetuning import checkpoints

    (job,) = system.query(select(Job))
    key = f"{keys.checkpoints(job.corpus_id, job.id)}/{job.checkpoints[0]['id']}"
    with system.store.artifacts.opened(key) as folder:
        saved = checkpoints.latest(folder)
    curves = saved.curves | {"clustering_loss": [loss, *saved.curves["clustering_loss"][1:]]}
    checkpoints.save(replace(saved, curves=curves), system.folder / "marked")
    system.store.artifacts.put(system.folder / "marked", key)


def test_a_killed_cocoid_job_resumes_on_another_machine_and_a_third_serves_it(make_system, bucket, own_postgres, redis):
    services = {"database_url": own_postgres.new_database(), "broker_url": redis.url(database=1)}
    params = {"pretraining_epochs": 0, "epochs": 10, "batch_size": 8}
    with make_system(**services, artifacts_url=f"{bucket}/cluster") as system:
        lost = system.start("worker", data_dir=system.folder / "lost")
        api = system.serve(data_dir=system.folder / "api")
        corpus = api.upload(rows())
        job = api.start_job(corpus, method="cocoid", n_intents=4, params=params)
        training = process_of(job, attempt=1)
        api.job_when(job, lambda now: now["checkpoints"] or now["error"])
        lost.kill()
        eventually(lambda: has_ended(training))
        mark_checkpoint(system, loss=1234)
        system.start("worker")

        assert outcome(api, job) == ("succeeded", 2)
        model = api.finished(job)["model_id"]
        losses = ok(api.get(f"/v1/models/{model}"))["curves"]["clustering_loss"]
        assert (losses[0], len(losses)) == (1234, 10)
        assert api.classify(model, sentences("refund", 1, seed=1))[0]["ranking"][0]["name"] == "refund"
        assert system.store.artifacts.size(keys.CORPORA) > 0
        system.assert_sound()

        ok(api.delete(f"/v1/corpora/{corpus['id']}", params={"cascade": True}), 204)
        assert system.store.artifacts.size(keys.CORPORA) == 0


def test_a_wrong_secret_is_reported_at_the_start_and_not_shown(make_system, bucket):
    system = make_system(exported=False, artifacts_url=f"{bucket}/unused")
    system.variables["AWS_SECRET_ACCESS_KEY"] = "not-the-secret"
    result = system.run("migrate")

    assert (result.returncode, result.stderr) == (
        1,
        "Error: The artifact storage is not available (PermissionError).\n",
    )


@pytest.fixture(params=["disk", "s3"])
def storage(request, tmp_path):
    """Artifacts with a folder at `a/whole`."""
    url = f"{request.getfixturevalue('bucket')}/{token_hex(4)}" if request.param == "s3" else str(tmp_path / "stored")
    (folder := tmp_path / "folder").mkdir()
    (folder / "weights").write_bytes(b"12345")
    (artifacts := Artifacts(url)).put(folder, "a/whole")
    return artifacts


@pytest.mark.parametrize("emptied", ["weights", "checksums.json"])
def test_a_folder_with_a_changed_file_is_refused(storage, emptied):
    with storage.opened("a/whole") as folder:
        assert (folder / "weights").read_bytes() == b"12345"
    storage.mark(f"a/whole/{emptied}")

    with pytest.raises(DamagedError), storage.opened("a/whole"):
        pass


def test_an_unfinished_folder_is_removed_once_nobody_writes_to_it(storage):
    storage.mark("a/unfinished/weights")
    storage.mark("a/whole/left_by_a_kill.partial")
    storage.remove_unfinished("a", idle_seconds=3600)
    assert storage.children("a/unfinished") == ["weights"]

    storage.remove_unfinished("a", idle_seconds=0)
    storage.remove_unfinished("a/unfinished", idle_seconds=0)  # Now a folder with no files.
    assert storage.children("a/unfinished") == []
    assert storage.children("a/whole") == ["checksums.json", "weights"]


@pytest.mark.parametrize("removal", [("remove", "a"), ("remove_unfinished", "a", 0)], ids=lambda removal: removal[0])
def test_a_refused_deletion_is_not_counted_as_done(bucket, removal):
    name = f"kept-{token_hex(4)}"
    (files := s3fs.S3FileSystem()).mkdir(name)
    (artifacts := Artifacts(f"s3://{name}/prefix")).mark("a/unfinished/weights")
    denial = {"Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": f"arn:aws:s3:::{name}/*/a/*"}
    files.call_s3("put_bucket_policy", Bucket=name, Policy=json.dumps({"Version": "2012-10-17", "Statement": [denial]}))
    method, *arguments = removal

    with pytest.raises(UnavailableError, match="PermissionError"):
        getattr(artifacts, method)(*arguments)
    assert artifacts.children("a/unfinished") == ["weights"]


def test_a_removal_takes_its_folder_and_no_other(storage):
    storage.mark("a/whole/deeper/weights")
    storage.mark("a/wholesome/weights")
    for _ in range(2):
        storage.remove("a/whole")

    assert storage.size("a/whole") == 0
    assert storage.children("a/whole/deeper") == []
    assert storage.children("a/wholesome") == ["weights"]
