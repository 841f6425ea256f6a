"""Refuses what should not get in, before any of its body is read."""

import re
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.errors import problem
from app.settings import Settings, is_loopback

PROTECTED = re.compile(r"/(v1|metrics)")
CLASSIFYING = re.compile(r"/v1/models/[^/]+/(classify|model/parse)")
UPLOADING = re.compile(r"/v1/corpora(/[^/]+/(files|imports/[^/]+))?")
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings
        self.allowed_hosts = {host.lower() for host in settings.allowed_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            self._check_host(headers)
            self._check_origin(scope, headers)
            self._check_key(scope, headers)
            if "\x00" in scope["path"] or b"%00" in scope["query_string"]:
                raise HTTPException(422, "The URL holds a NUL character. Remove it.")
            receive = self._limited(scope, headers, receive)
        except HTTPException as refusal:
            return await problem(refusal.status_code, refusal.detail, refusal.headers)(scope, receive, send)
        return await self.app(scope, receive, send)

    def _check_host(self, headers: Headers) -> None:
        """A web page can point a name of its own at 127.0.0.1, but cannot change the Host that is then sent."""
        if not self.allowed_hosts and not self.settings.is_loopback:
            return
        host = re.sub(r":\d*$", "", headers.get("host", "")).strip("[]").lower()
        if not is_loopback(host) and host not in self.allowed_hosts:
            raise HTTPException(400, "This Host is not allowed. Use localhost, or add it to INTENTSCOPE_ALLOWED_HOSTS.")

    def _check_origin(self, scope: Scope, headers: Headers) -> None:
        if scope["method"] in SAFE_METHODS:
            return
        if site := headers.get("sec-fetch-site"):
            foreign = site not in ("same-origin", "none")
        else:
            foreign = "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")
        if foreign:
            raise HTTPException(403, "A page on another site may not write here. Call the API from a server instead.")

    def _check_key(self, scope: Scope, headers: Headers) -> None:
        if not (self.settings.api_keys or self.settings.classify_keys) or not PROTECTED.match(scope["path"]):
            return
        scheme, _, token = headers.get("authorization", "").partition(" ")
        key = token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
        if _is_among(key, self.settings.api_keys):
            return
        if not _is_among(key, self.settings.classify_keys):
            raise HTTPException(401, "Send an API key, as `Authorization: Bearer KEY`.", {"WWW-Authenticate": "Bearer"})
        if not CLASSIFYING.fullmatch(scope["path"]):
            raise HTTPException(403, "This key may only classify. Use a full key.")

    def _limited(self, scope: Scope, headers: Headers, receive: Receive) -> Receive:
        setting = "max_upload_mb" if UPLOADING.fullmatch(scope["path"]) else "max_json_mb"
        megabytes, received = getattr(self.settings, setting), 0

        def check(size: int) -> None:
            if size > megabytes * 2**20:
                raise HTTPException(
                    413, f"The body is over {megabytes} MB. Split it, or raise INTENTSCOPE_{setting.upper()}."
                )

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            check(received := received + len(message.get("body", b"")))
            return message

        check(int(headers.get("content-length", 0)))
        return limited


def _is_among(key: str, keys: list[str]) -> bool:
    return sum(compare_digest(key.encode(), each.encode()) for each in keys) > 0
