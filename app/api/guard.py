"""Refuses what should not get in, before its body is read, unless that is small and holds the key."""

import json
import re
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.errors import problem
from app.formats.text import storable
from app.settings import Settings, is_loopback

PROTECTED = re.compile(r"/(v1|metrics)")
CLASSIFYING = re.compile(r"/v1/models/[^/]+/(classify|model/parse)")
PARSING = re.compile(r"/v1/models/[^/]+/model/parse")
UPLOADING = re.compile(r"/v1/corpora(/[^/]+/(files|imports/[^/]+))?")
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
MAX_TOKEN_BODY = 2**16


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
            if (self.settings.api_keys or self.settings.classify_keys) and PROTECTED.match(scope["path"]):
                key = _key_in(headers)
                if not key and PARSING.fullmatch(scope["path"]):
                    key, receive = await _token_in_body(headers, receive)
                self._check_key(scope, key)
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

    def _check_key(self, scope: Scope, key: str) -> None:
        if _is_among(key, self.settings.api_keys):
            return
        if not _is_among(key, self.settings.classify_keys):
            raise _unauthorised("Send an API key, as `Authorization: Bearer KEY`.")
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


def _key_in(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")


async def _token_in_body(headers: Headers, receive: Receive) -> tuple[str, Receive]:
    """Rasa sends its key as `token` in the JSON. Gives that, and a `receive` that starts again from the body."""
    body, has_more = bytearray(), True
    while max(len(body), int(headers.get("content-length", 0))) <= MAX_TOKEN_BODY and has_more:
        message = await receive()
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
    if has_more or len(body) > MAX_TOKEN_BODY:
        raise _unauthorised(f"Send an API key as a header: `token` is read only in {MAX_TOKEN_BODY:,} bytes or fewer.")
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    try:
        token = json.loads(body)["token"]
    except (ValueError, LookupError, TypeError, RecursionError):
        token = None
    return storable(token) if isinstance(token, str) else "", again


def _unauthorised(detail: str) -> HTTPException:
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _is_among(key: str, keys: list[str]) -> bool:
    return sum(compare_digest(key.encode(), each.encode()) for each in keys) > 0
