"""A request id, a log line and metrics for each request."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from secrets import token_hex

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars

from app.errors import UnavailableError
from app.store import Store, jobs
from app.store.tables import Status

BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE"}

log = logging.getLogger(__name__)


class Metrics(Collector):
    def __init__(self, store: Store) -> None:
        self._store, self.registry = store, CollectorRegistry()
        self.latency = Histogram(
            "intentscope_request_seconds",
            "Time to answer.",
            ["method", "route", "status"],
            registry=self.registry,
            buckets=BUCKETS,
        )
        texts = Counter("intentscope_classified_texts", "Live texts, by outcome.", ["outcome"], registry=self.registry)
        self.matched, self.unmatched = texts.labels("intent"), texts.labels("none_of_these")
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        """Read from the jobs table, so every API process reports the same."""
        with suppress(UnavailableError):
            counts, waited = jobs.census(self._store)
            family = GaugeMetricFamily(
                "intentscope_jobs", "Jobs by status; `queued` is the queue's depth.", labels=["status"]
            )
            for status in Status:
                family.add_metric([status], counts.get(status, 0))
            yield family
            yield GaugeMetricFamily("intentscope_queue_age_seconds", "The age of the oldest queued job.", waited)


class Observer:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        request_id, status, started = given if REQUEST_ID.fullmatch(given) else token_hex(8), 500, time.perf_counter()
        bind_contextvars(request_id=request_id)

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message.get("headers", []), *added]
            await send(message)

        try:
            return await self.app(scope, receive, send_with_id)
        finally:
            # The route's name, since a URL can hold a user's search.
            route, seconds = getattr(scope.get("route"), "name", "other"), time.perf_counter() - started
            method = scope["method"] if scope["method"] in METHODS else "other"
            self.metrics.latency.labels(method, route, status).observe(seconds)
            routine = status < 400 and (method == "GET" or route in ("classify", "parse"))
            facts = {"method": method, "route": route, "status": status, "ms": round(1000 * seconds, 1)}
            log.log(logging.DEBUG if routine else logging.INFO, "Request", extra=facts)
