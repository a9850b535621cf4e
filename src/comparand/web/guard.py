"""What every request must pass: our own Host and Origin, and the key."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from comparand.web.rendering import POLICY
from comparand.web.responses import refusal

_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_NEEDS_KEY = (
    "This needs the key of the comparand that is running now. "
    "Open the address that it printed when it started: the key is new each time."
)


class Guard:
    """The key comes as a bearer token or a cookie. Given in the start page's address, it sets that cookie."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request, port = Request(scope), scope["server"][1]
        # A browser shares cookies between ports, so two servers would overwrite a cookie of one name.
        cookie = f"comparand-{port}"
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        bearer = token.strip() if scheme.lower() == "bearer" else None
        answer, signs_in = self._app, False
        if not _is_local(request, port):
            answer = refusal(request, 403, "Only pages of this app, on this machine, may use it.")
        elif scope["path"] == "/" and self._is_key(request.query_params.get("key")):
            signs_in = True
        elif not (self._is_key(bearer) or self._is_key(request.cookies.get(cookie))):
            answer = refusal(request, 401, _NEEDS_KEY, headers={"WWW-Authenticate": "Bearer"})

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if signs_in:
                    headers.append("Set-Cookie", f"{cookie}={self._key}; HttpOnly; Path=/; SameSite=Lax")
            await send(message)

        await answer(scope, receive, send_guarded)

    def _is_key(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._key.encode())


def _is_local(request: Request, port: int) -> bool:
    """A foreign Host is a name that was pointed at this machine. A foreign Origin is another site, or another port."""
    host = request.headers.get("host", "").lower()
    ours = [name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")]
    return host in ours and request.headers.get("origin") in (None, f"http://{host}")
