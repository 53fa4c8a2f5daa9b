"""The checks that every request and socket passes before it reaches the page.

The token is the first part of every path. A cookie would not do: browsers send it to every port of a host.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wekalike.explorer.state.files import MAX_UPLOAD_BYTES, TOO_LARGE

_FORM_BYTES = 10_000  # what an upload adds to its file


class Gate:
    """Lets through to ``app`` only what has the ``token``, names ``host``, and comes from no other site."""

    def __init__(self, app: ASGIApp, host: str, token: str):
        self._app, self._host, self._token = app, host, token
        self._answer_headers = {
            # The widgets need inline scripts and eval. The policy is here so that no other host is asked.
            "Content-Security-Policy": (
                f"default-src 'self' data: 'unsafe-inline' 'unsafe-eval'; connect-src 'self' ws://{host}; "
                "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
            ),
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse a request or socket, or pass it on."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._answer_headers)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        if refusal is None:
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(scope, receive, send)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers, own_origin = Headers(scope=scope), [f"http://{self._host}"]
        # A browser leaves the origin out when it follows a link, but never when it opens a socket.
        origins = [own_origin] if scope["type"] == "websocket" else [own_origin, []]
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not (
            secrets.compare_digest(given.encode(errors="replace"), self._token.encode())
            and headers.getlist("host") == [self._host]
            and headers.getlist("origin") in origins
        ):
            return PlainTextResponse('Open the whole link that "wekalike explore" printed.', 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("An upload must state its length.", 411)
        if int(headers.get("content-length", 0)) > MAX_UPLOAD_BYTES + _FORM_BYTES:
            return PlainTextResponse(TOO_LARGE, 413)
        return None
