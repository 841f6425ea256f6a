"""How a job's id reaches a Celery worker. A lost message loses nothing: workers republish what is still queued."""

import logging
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from app.errors import InvalidError
from app.settings import Settings

TASK = "intentscope.run_job"
DEFAULT_QUEUE, GPU_QUEUE = "jobs", "gpu"
FINE_TUNING_METHODS = ("cocoid", "cdac_plus")
SCHEMES = ("redis", "rediss", "redis+socket", "amqp", "amqps", "pyamqp")
BAD_URL = (
    "INTENTSCOPE_BROKER_URL is not a URL such as redis://:password@host:6379/0, or the same with rediss, valkey or "
    "valkeys. Sentinel is not supported. Special characters in the password must be percent-encoded."
)

log = logging.getLogger(__name__)


def queue_for(method: str, settings: Settings) -> str:
    return GPU_QUEUE if settings.gpu_queue and method in FINE_TUNING_METHODS else DEFAULT_QUEUE


def _for_celery(url: str) -> str:
    """Valkey speaks Redis's protocol, but Celery does not know its name."""
    scheme, _, rest = url.strip().partition("://")
    scheme = scheme.lower().replace("valkey", "redis")
    if scheme not in SCHEMES:
        raise ValueError(scheme)
    address, _, query = rest.partition("?")
    if scheme in ("redis", "rediss"):
        int(urlsplit(f"//{address}").path.strip("/") or 0)  # Celery would look at the database's number only on use.
    if scheme != "rediss":
        return f"{scheme}://{rest}"
    # Left to itself, Celery takes any certificate. What the URL says still holds.
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | dict(parse_qsl(query))
    return f"rediss://{address}?{urlencode(options)}"


class Broker:
    def __init__(self, url: str) -> None:
        from celery import Celery  # Embedded mode need not pay for this import.

        try:
            urls = [_for_celery(each) for each in url.split(";") if each]
            self.celery: Any = Celery("intentscope", broker=";".join(urls))
            for each in urls:
                self.celery.connection_for_write(each).release()  # Parses the URL, and connects to nothing.
        except (ValueError, TypeError, KeyError):
            raise InvalidError(BAD_URL) from None  # The cause may quote the password.
        self.celery.conf.update(
            task_ignore_result=True,
            task_publish_retry=False,
            # Redis redelivers an unacknowledged message after an hour, so acknowledge early and rely on leases.
            task_acks_late=False,
            worker_cancel_long_running_tasks_on_connection_loss=True,  # Only late-acknowledged ones; avoids a warning.
            worker_prefetch_multiplier=1,
            worker_disable_prefetch=True,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5},
        )

    def publish(self, job_id: str, queue: str) -> bool:
        """Gives whether the broker took the message."""
        from kombu.exceptions import OperationalError

        try:
            with self.celery.connection_for_write(transport_options={"max_retries": 0}) as connection:
                self.celery.send_task(TASK, [job_id], queue=queue, connection=connection)
        except OperationalError as error:
            fault = "has a certificate that is not trusted" if "VERIFY_FAILED" in str(error) else "is unreachable"
            log.warning(f"The broker {fault}; the job stays queued", extra={"job_id": job_id})
            return False
        return True
