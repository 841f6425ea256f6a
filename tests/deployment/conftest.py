from contextlib import ExitStack

import pytest

from app.store import encoders
from tests.deployment.hub import MODEL, Hub
from tests.deployment.system import System, stored_rows
from tests.fixtures.client import ok
from tests.fixtures.deployments import stop
from tests.fixtures.servers import PostgreSQL, Redis
from tests.fixtures.topics import rows


@pytest.fixture(scope="package")
def hub(tiny_source):
    with Hub(tiny_source) as hub:
        yield hub
        hub.shutdown()


@pytest.fixture(scope="package")
def make_system(tmp_path_factory, hub, tiny_source, tiny_folder):
    """Its encoders `tiny` and `held` are one model, exported already. The hub does not have `absent`."""
    table = {"tiny": tiny_source.location, "held": MODEL, "absent": "example/absent"}

    def make(*, exported=True, **settings):
        folder = tmp_path_factory.mktemp("system")
        variables = {"HF_ENDPOINT": hub.url, "HF_HOME": str(folder / "hub"), "HF_HUB_ETAG_TIMEOUT": "600"}
        system = System(folder, variables | {"OMP_NUM_THREADS": "1"}, **{"encoders": table} | settings)
        if exported:
            encoders.save(system.store, tiny_source.revision, tiny_folder)
        return system

    return make


@pytest.fixture(scope="package")
def own_postgres():
    """Not the one that other tests share, since these stop it."""
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="package")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="package")
def shared_cluster(make_system, own_postgres, redis):
    with make_system(database_url=own_postgres.new_database(), broker_url=redis.url(), gpu_queue=True) as system:
        system.api = system.serve()
        system.corpus = system.api.upload(rows())
        worker = system.start("worker")
        system.model = system.api.discover(system.corpus, n_intents=4)
        stop(worker)
        yield system


@pytest.fixture
def cluster(shared_cluster):
    """An API on PostgreSQL and Redis, with a `corpus` and its `model`, and no worker until a test starts one."""
    yield shared_cluster
    for job in shared_cluster.api.items("/v1/jobs"):
        ok(shared_cluster.api.post(f"/v1/jobs/{job['id']}/cancel"))
    assert stored_rows(shared_cluster.api, shared_cluster.corpus) == rows()


@pytest.fixture
def start_worker(cluster):
    with ExitStack() as stack:

        def start(*arguments, **settings):
            worker = cluster.start("worker", *arguments, **settings)
            stack.callback(stop, worker)
            return worker

        yield start
