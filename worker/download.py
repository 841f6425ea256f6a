"""Puts the named encoders into artifact storage, and their weights into the hub's cache on this machine."""

import sys

from app.settings import Settings
from app.store import Store
from models.errors import ModelError
from worker.embedding import obtain_encoder


def main() -> None:
    settings = Settings()
    store, table = Store.open(settings), settings.encoder_table()
    if unknown := [name for name in sys.argv[1:] if name not in table]:
        sys.exit(f"Error: There is no encoder {unknown[0]!r}. Choose from {', '.join(table)}.")
    from models.encoding.network import Network

    try:
        for name in sys.argv[1:]:
            source = table[name].pinned()
            key, _ = obtain_encoder(store, source, fp32=settings.fp32)
            Network(source)  # Fine-tuning needs the weights, even where another machine has stored the export.
            print(f"{name} is stored at {key}", flush=True)
    except (ModelError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
