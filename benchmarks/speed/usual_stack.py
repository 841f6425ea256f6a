"""The peer for serving: FastAPI, sentence-transformers at its defaults, and the nearest of some centroids.

It imports nothing of intentscope's, so that it can run in an environment of its own.
"""

import argparse
from contextlib import nullcontext
from threading import Lock
from typing import Any

import numpy as np
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sentence_transformers import SentenceTransformer


class Request(BaseModel):
    texts: list[str]


def main() -> None:
    options = argparse.ArgumentParser()
    options.add_argument("model")
    options.add_argument("--backend", default="torch")
    options.add_argument("--port", type=int, required=True)
    args = options.parse_args()
    model, app = SentenceTransformer(args.model, backend=args.backend, device="cpu"), FastAPI()
    centroids = np.random.default_rng(0).standard_normal((len(model.encode("probe")), 77), dtype=np.float32)
    turn = Lock() if args.backend == "openvino" else nullcontext()  # That back end fails under concurrent calls.

    @app.post("/classify")
    def classify(request: Request) -> dict[str, Any]:
        with turn:
            similarities = np.asarray(model.encode(request.texts)) @ centroids
        return {"results": [{"intent": int(row.argmax()), "confidence": float(row.max())} for row in similarities]}

    uvicorn.run(app, port=args.port, log_level="error")


if __name__ == "__main__":
    main()
