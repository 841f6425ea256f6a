"""The web console: static pages that use only the public API."""

from fastapi import FastAPI


def mount(app: FastAPI) -> None:
    pass
