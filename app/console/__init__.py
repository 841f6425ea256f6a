"""The web console and the API's docs page: static files that use only the public API."""

import mimetypes
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

STATIC = Path(__file__).parent / "static"
OWN_FILES_ONLY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# The browser then refuses to parse any string as HTML, so users' text cannot become markup even by mistake.
NO_MARKUP = "require-trusted-types-for 'script'; trusted-types 'none'"
DOCS_HEADERS = {
    "Content-Security-Policy": OWN_FILES_ONLY,
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # Or an upgrade could leave a browser with modules of two versions.
}
HEADERS = DOCS_HEADERS | {"Content-Security-Policy": f"{OWN_FILES_ONLY}; {NO_MARKUP}"}


class Files(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(HEADERS)
        return response


def mount(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def console() -> FileResponse:
        return FileResponse(STATIC / "index.html", headers=HEADERS)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(STATIC / "docs.html", headers=DOCS_HEADERS)

    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers refuse for a module.
    app.mount("/static/swagger", Files(packages=[("fastapi_offline", "static")]))
    app.mount("/static", Files(directory=STATIC))
