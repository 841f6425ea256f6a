"""Child processes that cannot outlive their parent, even one that is killed outright."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable

from app.settings import Settings

QUIET_LIBRARIES = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
    "TRANSFORMERS_VERBOSITY": "error",
    "TORCH_LOGS": "-onnx",
    "PYTHONWARNINGS": "ignore",
}


def child_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the working directory, which may have its own app.py or models/, off the import path.
    return [sys.executable, "-P", "-m", module, *arguments]


def child_environment(settings: Settings) -> dict[str, str]:
    # Threads that spin while they wait for one another slow a job many times over once a core is shared.
    return {"OMP_WAIT_POLICY": "PASSIVE"} | QUIET_LIBRARIES | dict(os.environ) | settings.as_environment()


def start_child(settings: Settings, module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Run a module that calls `when_parent_ends`. Closing its standard input counts as that."""
    return subprocess.Popen(
        child_command(module, *arguments),
        env=child_environment(settings),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        process_group=0,  # Ctrl-C reaches the parent alone, which then stops its children in order.
    )


def when_parent_ends(action: Callable[[], object]) -> None:
    def wait() -> None:
        os.read(0, 1)
        action()

    threading.Thread(target=wait, daemon=True).start()
