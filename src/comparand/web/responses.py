"""JSON responses, and errors as JSON or as a page."""

from collections.abc import Mapping
from typing import Any, Self

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from comparand.errors import ComparandError, InputError
from comparand.files import json_line
from comparand.web.rendering import render


class Json(JSONResponse):
    """Also encodes the lone surrogates that a user's file may hold."""

    def render(self, content: Any) -> bytes:
        return json_line(content)


class Problem(BaseModel):
    """A sentence for the user, and the option that would help, if there is one."""

    error: str
    option: str | None = None

    @classmethod
    def of(cls, error: ComparandError | OSError) -> Self:
        if isinstance(error, OSError):
            return cls(error=f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.")
        return cls(error=str(error), option=error.option if isinstance(error, InputError) else None)


DESCRIBED: dict[int | str, dict[str, Any]] = {"default": {"model": Problem, "description": "Why it was refused."}}


def refusal(
    request: Request, status: int, error: str, option: str | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    is_page = not request.scope["path"].startswith("/api/") and "text/html" in request.headers.get("accept", "")
    response: Response = Json({"error": error, "option": option})
    if is_page:
        response = render("error.html", status=status, message=error, filtered=bool(request.scope["query_string"]))
    response.status_code = status
    response.headers.update(headers or {})
    return response


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(OSError)
    @app.exception_handler(ComparandError)
    def _failed(request: Request, error: ComparandError | OSError) -> Response:
        problem = Problem.of(error)
        return refusal(request, 400 if isinstance(error, InputError) else 409, problem.error, problem.option)

    @app.exception_handler(HTTPException)
    def _refused(request: Request, error: HTTPException) -> Response:
        return refusal(request, error.status_code, error.detail, headers=error.headers)

    @app.exception_handler(RequestValidationError)
    def _invalid(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return refusal(request, 422, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.")
