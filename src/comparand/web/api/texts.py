"""Texts that are sent directly, with no run."""

import threading
from functools import cache
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from comparand.analyzer import Analyzer
from comparand.records import Quintuple, Verdict
from comparand.web.plan import Name

router = APIRouter()

Texts = Annotated[list[Annotated[str, StringConstraints(max_length=20_000)]], Field(max_length=1_000)]

# One at a time, as the model uses every core.
_turn = threading.Lock()


class Sentences(BaseModel, extra="forbid"):
    sentences: Texts


class Extracted(BaseModel):
    sentence: str
    quintuples: list[Quintuple]


class Reviews(BaseModel, extra="forbid"):
    reviews: Texts
    product: Name | None = None
    rivals: list[Name] = []


@cache
def _analyzer() -> Analyzer:
    return Analyzer()


@router.post("/extract")
def extract(given: Sentences) -> list[Extracted]:
    """The quintuples of each sentence. Spans count code points."""
    with _turn:
        found = _analyzer().extract(given.sentences)
    return [Extracted(sentence=text, quintuples=each) for text, each in zip(given.sentences, found, strict=True)]


@router.post("/verdicts")
def judge(given: Reviews) -> list[Verdict]:
    """The verdicts of the reviews. `row` is a review's place in the list, from 1."""
    with _turn:
        return list(_analyzer().verdicts(given.reviews, given.product, given.rivals))
