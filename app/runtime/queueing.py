"""How a job's id reaches a Celery worker. A lost message loses nothing: workers republish what is still queued."""

import logging
from typing import Any
from urllib.parse import parse_qsl, urlencode

from app.settings import Settings

TASK = "intentscope.run_job"
DEFAULT_QUEUE, GPU_QUEUE = "jobs", "gpu"
FINE_TUNING_METHODS = ("cocoid", "cdac_plus")

log = logging.getLogger(__name__)


def queue_for(method: str, settings: Settings) -> str:
    return GPU_QUEUE if settings.gpu_queue and method in FINE_TUNING_METHODS else DEFAULT_QUEUE


def _verifying(url: str) -> str:
    """Left to itself, Celery takes any certificate from a `rediss://` server. What the URL says still holds."""
    if not url.lower().startswith("rediss://"):
        return url
    address, _, query = url.partition("?")
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | dict(parse_qsl(query))
    return f"{address}?{urlencode(options)}"


class Broker:
    def __init__(self, url: str) -> None:
        from celery import Celery  # Embedded mode need not pay for this import.

        self.celery: Any = Celery("intentscope", broker=";".join(map(_verifying, url.split(";"))))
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
