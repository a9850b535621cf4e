"""Asking a few questions at a time, and keeping each answer as it arrives."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, ValidationError

from comparand.judging.llm.endpoint import Chat, Endpoint, Refused, Unanswered
from comparand.judging.llm.questions import Answer, Question

log = logging.getLogger(__name__)

_AT_ONCE = 4
_MOST_FAILURES_IN_A_ROW = 3
_BYTES_PER_TOKEN = 4


@dataclass(frozen=True, slots=True)
class Estimate:
    """What is about to be sent. `tokens` is a rough count of the prompts, without the replies."""

    model: str
    host: str
    reviews: int
    tokens: int

    def __str__(self) -> str:
        reviews = f"{self.reviews:,} review{'' if self.reviews == 1 else 's'}"
        return f"{reviews} (about {self.tokens:,} tokens) to {self.model} at {self.host}"


Confirm = Callable[[Estimate], bool]


class _Line(BaseModel):
    model: str
    url: str
    question: str
    answer: Answer


class Answers:
    """One model's answers by their question's digest. With a `path`, they are read from and appended to that file."""

    def __init__(self, model: str, url: str, path: Path | None = None) -> None:
        self.known: dict[str, Answer] = {}
        self._model, self._url, self._path, self._lock = model, url, path, threading.Lock()
        for text in path.read_bytes().splitlines() if path and path.exists() else ():
            # A kill may have cut a line short.
            with suppress(ValidationError):
                line = _Line.model_validate_json(text)
                if (line.model, line.url) == (model, url):
                    self.known[line.question] = line.answer

    def add(self, question: Question, answer: Answer) -> None:
        line = _Line(model=self._model, url=self._url, question=question.digest, answer=answer)
        with self._lock:
            self.known[line.question] = answer
            if self._path:
                with self._path.open("ab") as file:
                    file.write(b"\n" + line.model_dump_json().encode())
                    file.flush()
                    os.fsync(file.fileno())


def ask(
    endpoint: Endpoint,
    answers: Answers,
    questions: Iterable[tuple[float, Question]],
    topics: Sequence[str],
    *,
    limit: int | None = None,
    confirm: Confirm | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Fill in the `answers` to `questions`, each given with the local model's confidence, the least confident first.

    `limit` counts the questions that are answered already, so that the same call asks nothing more.
    """
    chosen = (question for _, question in sorted(questions, key=lambda pair: pair[0])[:limit])
    new = [question for digest, question in {q.digest: q for q in chosen}.items() if digest not in answers.known]
    if not new:
        return
    size = sum(len(message["content"].encode()) for question in new for message in question.messages(topics))
    estimate = Estimate(endpoint.model, endpoint.host, len(new), round(size // _BYTES_PER_TOKEN, -2))
    if confirm and not confirm(estimate):
        return
    log.warning("Sending %s.", estimate)
    chat = Chat(endpoint)

    def ask_one(question: Question) -> None:
        answers.add(question, question.answer(chat.reply(question.messages(topics), question.schema(topics)), topics))

    waiting, running, done, failures = iter(new), set[Future[None]](), 0, 0
    with chat.client, ThreadPoolExecutor(_AT_ONCE) as pool:
        try:
            while done < len(new):
                progress(done, len(new))
                # One at a time until a request works, so that a wrong key or model costs one request.
                free = (_AT_ONCE if chat.works else 1) - len(running)
                running |= {pool.submit(ask_one, question) for question in islice(waiting, free)}
                finished, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
                for future in finished:
                    done += 1
                    try:
                        future.result()
                        failures = 0
                    except Unanswered as error:
                        # Refused reviews come up again on every call, and must not stop a run that has answers.
                        if not (isinstance(error, Refused) and answers.known):
                            failures += 1
                        if failures == _MOST_FAILURES_IN_A_ROW or (done == len(new) and not answers.known):
                            raise
        finally:
            # Requests under way are paid for, so the pool waits for their answers. None is sent again.
            chat.stopping.set()
