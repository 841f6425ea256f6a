"""How many intents a corpus holds, for methods that must be told."""

from dataclasses import replace

from models import methods
from models.methods.interface import Task
from models.progress import SILENT


def estimate_n_intents(task: Task) -> int:
    """As many as the default method finds: never under the number of labels, nor over the number of texts."""
    method = methods.DEFAULT_METHOD
    learned = methods.fit(method, replace(task, n_intents=None, progress=SILENT), methods.METHODS[method]())
    return int(learned.clusters.max()) + 1
