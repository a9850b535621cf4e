"""Putting the app together, and serving it on the loopback address."""

import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from comparand.errors import InputError
from comparand.web import pages, responses
from comparand.web.api import results, runs, texts
from comparand.web.guard import Guard
from comparand.web.jobs import Jobs
from comparand.web.library import Library

HOST, USUAL_PORT = "127.0.0.1", 8737


def create_app(folder: Path, key: str, jobs: Jobs | None = None) -> FastAPI:
    library = Library(folder, jobs or Jobs())

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        library.jobs.stop_all()

    # FastAPI's own documentation pages load their scripts from another host, so there is only the description.
    app = FastAPI(
        title="comparand",
        version=version("comparand"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        default_response_class=responses.Json,
    )
    app.state.library = library
    # This only describes the key. The guard checks it.
    described = [Depends(HTTPBearer(auto_error=False))]
    for router in (runs.router, results.router, texts.router):
        app.include_router(router, prefix="/api", dependencies=described, responses=responses.DESCRIBED)
    app.include_router(pages.router, include_in_schema=False)
    responses.handle_errors(app)
    app.add_middleware(Guard, key=key)
    return app


class Server:
    """Listens from the moment that it is made, so `address` can be opened at once. `run` answers until interrupted."""

    def __init__(self, folder: Path, port: int | None = None, jobs: Jobs | None = None) -> None:
        key = secrets.token_urlsafe(24)
        # The access log would hold the key.
        config = uvicorn.Config(
            create_app(folder, key, jobs),
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=5,
        )
        self._server, self._socket = uvicorn.Server(config), _listen(port)
        self.address = f"http://{HOST}:{self._socket.getsockname()[1]}/?key={key}"

    def run(self) -> None:
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise InputError(f"Port {port} is taken, or is not yours to use. Choose another.") from error
