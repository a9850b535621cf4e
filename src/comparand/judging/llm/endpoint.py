"""An OpenAI-compatible server: which key it gets, what is sent again, and what stops the analysis."""

import os
import random
import re
import threading
from collections import Counter
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from comparand.errors import ComparandError, InputError

if TYPE_CHECKING:
    import openai

OPENAI_URL = "https://api.openai.com/v1"

_TIMEOUT, _CONNECT_TIMEOUT = 180.0, 10.0
_FIRST_WAIT, _LONGEST_WAIT = 1.0, 60.0
_ATTEMPTS, _ATTEMPTS_IF_LIMITED = 3, 7
# An answer takes about 100. The rest is for models that think first.
_MOST_ANSWER_TOKENS = 4_000
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}
_TOO_LONG = re.compile(r"context.(length|size|window)|too (long|large)", re.IGNORECASE)
_FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt", re.IGNORECASE)


class Unanswered(ComparandError):
    """One request failed in a way that the next may not."""


class Refused(Unanswered):
    """The server does not take this one review, which is too long or is filtered."""


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class Endpoint:
    """A model at an address. Making one checks the arguments and the key, and sends nothing."""

    def __init__(self, model: str, url: str | None = None) -> None:
        if url is None and os.environ.get("OPENAI_BASE_URL", "").rstrip("/") not in ("", OPENAI_URL):
            raise InputError(
                "OPENAI_BASE_URL is set, but comparand does not follow it. Name the address that is to get the "
                f"reviews, which for OpenAI is {OPENAI_URL}.",
                option="llm_url",
            )
        self.model, self.url = model, _base_url(OPENAI_URL if url is None else url)
        self.host = urlsplit(self.url).netloc
        self.is_openai = self.url.startswith(("https://api.openai.com/", "https://api.openai.com:443/"))
        self.key_variable = "OPENAI_API_KEY" if self.is_openai else "COMPARAND_LLM_KEY"
        self.key = os.environ.get(self.key_variable, "").strip()
        if self.is_openai and not self.key:
            raise InputError("OPENAI_API_KEY is not set. Set it, or name another server.", option="llm_url")
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self.key_variable} holds a character that no key has. Set it again.")
        if find_spec("openai") is None:
            raise InputError('A second opinion needs the llm extra. In a clone of comparand, run: pip install ".[llm]"')


class Chat:
    """Requests to an endpoint. Threads may share it."""

    def __init__(self, endpoint: Endpoint) -> None:
        import openai

        self._endpoint = endpoint
        self._unsupported: set[str] = set()
        self.works = False
        """Whether a request has succeeded, which shows that the key, model and address are right."""
        self.stopping = threading.Event()
        loopback = urlsplit(endpoint.url).hostname in ("localhost", "127.0.0.1", "::1")
        try:
            http_client = openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not loopback, event_hooks={"request": [self._set_headers]}
            )
        except (ImportError, ValueError):
            # Their messages may repeat the proxy's password.
            raise InputError(
                "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. Expected an address that starts "
                "with http://, or with socks5:// if the package socksio is installed."
            ) from None
        self.client = openai.OpenAI(
            base_url=endpoint.url,
            # Without one, the SDK would take OPENAI_API_KEY for any host.
            api_key=endpoint.key or "none",
            max_retries=0,
            timeout=openai.Timeout(_TIMEOUT, connect=_CONNECT_TIMEOUT),
            http_client=http_client,
        )

    def reply(self, messages: list[dict[str, str]], schema: dict[str, Any]) -> str:
        """The model's reply, which may be empty.

        Raises `Unanswered` if the next review may fare better, and another `ComparandError` if none can.
        """
        import openai

        host, failures = self._endpoint.host, Counter[bool]()
        while not self.stopping.is_set():
            optional, wait = self._optional_fields(schema), None
            try:
                return self._post({"model": self._endpoint.model, "messages": messages, **optional})
            except openai.APIStatusError as error:
                if error.status_code in (400, 422) and (blamed := self._blamed(optional, error.response.text)):
                    self._unsupported |= blamed
                    continue
                limited = error.status_code == 429 and error.code != "insufficient_quota"
                if not (limited or error.status_code == 408 or error.status_code >= 500):
                    raise self._refusal(error) from None
                cause, wait = f"{host} answers {self._said(error)}", error.response.headers.get("retry-after")
            except openai.APIConnectionError as error:
                if type(error.__cause__).__name__.startswith("Connect") and not self.works:
                    cause = f"Cannot reach {self._endpoint.url} ({error.__cause__})."
                    raise InputError(f"{cause} Check the address, and that the server is running.") from None
                late = isinstance(error, openai.APITimeoutError)
                limited, cause = False, f"{host} {'does not answer in time' if late else 'drops the connection'}."
            failures[limited] += 1
            if failures[limited] == (_ATTEMPTS_IF_LIMITED if limited else _ATTEMPTS):
                raise (ComparandError if limited else Unanswered)(f"{cause} Try again later: the answers are kept.")
            backoff = _FIRST_WAIT * 2 ** (failures[limited] - 1) * random.uniform(1, 1.25)
            self.stopping.wait(min(float(wait) if wait and wait.isdecimal() else backoff, _LONGEST_WAIT))
        raise Unanswered("The analysis was stopped.")

    def _optional_fields(self, schema: dict[str, Any]) -> dict[str, Any]:
        fields = {
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "verdicts", "strict": True, "schema": schema},
            },
            "temperature": 0,
            # OpenAI's reasoning models take only the first name, and Ollama only the second.
            "max_completion_tokens" if self._endpoint.is_openai else "max_tokens": _MOST_ANSWER_TOKENS,
        }
        return {name: value for name, value in fields.items() if name not in self._unsupported}

    def _blamed(self, optional: dict[str, Any], said: str) -> set[str]:
        """The fields to try without after a rejection. One that names none may be about any, until a request works."""
        if _TOO_LONG.search(said):
            # vLLM counts the room kept for the reply against the context.
            return optional.keys() & {"max_tokens"}
        named = {name for name in optional if name in said or (name == "response_format" and "schema" in said)}
        return named if named or self.works or _FILTERED.search(said) else set(optional)

    def _post(self, body: dict[str, Any]) -> str:
        response = self.client.post("/chat/completions", body=body, cast_to=str)
        try:
            completion = _Completion.model_validate_json(response)
        except ValidationError:
            cause = f"{self._endpoint.url} does not answer with a chat completion."
            raise (Unanswered(cause) if self.works else InputError(f"{cause} Check the address.")) from None
        self.works = True
        return completion.choices[0].message.content or ""

    def _set_headers(self, request: Any) -> None:
        """The SDK makes headers of OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like, which are for OpenAI alone."""
        if not self._endpoint.is_openai:
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
        if self._endpoint.key:
            request.headers["authorization"] = f"Bearer {self._endpoint.key}"

    def _refusal(self, error: "openai.APIStatusError") -> ComparandError:
        endpoint, said = self._endpoint, error.response.text
        if error.status_code in (400, 413, 422):
            if error.status_code == 413 or _TOO_LONG.search(said) or _FILTERED.search(said):
                return Refused(f"{endpoint.host} answers {self._said(error)}")
            if self.works:
                return Unanswered(f"{endpoint.host} answers {self._said(error)}")
        if error.status_code == 401:
            # The server's own message may quote a part of the key.
            wanted = "does not accept the key in" if endpoint.key else "needs a key. Set"
            return InputError(f"{endpoint.host} {wanted} {endpoint.key_variable}.")
        if error.status_code < 400:
            return InputError(f"{endpoint.url} redirects, which comparand does not follow. Name the final address.")
        advice = f"Check the model's name, {endpoint.model!r}, and the address, which usually ends in /v1."
        if error.status_code in (402, 403, 429):
            advice = f"Check the key in {endpoint.key_variable}, and its account's credit."
        return InputError(f"{endpoint.url} answers {self._said(error)} {advice}")

    def _said(self, error: "openai.APIStatusError") -> str:
        said = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body or "")
        said = " ".join((said.replace(self._endpoint.key, "…") if self._endpoint.key else said).split())
        return f"{error.status_code}: {said[:300].rstrip('.')}." if said else f"{error.status_code}."


def _base_url(url: str) -> str:
    """`url` as the SDK takes it. An error does not repeat it, as it may hold a password."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.strip().isprintable():
        raise InputError("The LLM's address is no URL. Expected one such as http://localhost:11434/v1.")
    if "@" in parts.netloc or parts.query:
        raise InputError("The LLM's address has a user name or a query. Leave it out, and set COMPARAND_LLM_KEY.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.lower()}{path or '/v1'}"
