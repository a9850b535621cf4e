"""What the app keeps about an analysis that is being set up or is unfinished, beside the files that wait for it."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from comparand.catalog.catalog import Catalog
from comparand.catalog.discovery import NameEvidence
from comparand.catalog.products import Products
from comparand.judging.llm.asking import Estimate
from comparand.reading.options import ReadOptions
from comparand.store.manifest import Record
from comparand.web.responses import Problem

Step = Literal["files", "rivals", "analysis", "opinion"]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Options(BaseModel, frozen=True, extra="forbid"):
    """How to read the waiting files. What is left out is worked out from each file."""

    product: Name | None = None
    reading: ReadOptions = ReadOptions()


class Llm(BaseModel, frozen=True, extra="forbid"):
    """A model at an OpenAI-compatible server. Its key comes from the environment of `comparand serve`."""

    model: Name
    url: str
    limit: int | None = Field(
        default=None, ge=1, description="Ask about this many reviews at most, the least confident first."
    )
    allowed: int = Field(
        default=0, description="If more reviews than this would be sent, none is, and `estimate` is set."
    )


class ReviewedProduct(BaseModel, frozen=True):
    name: str | None
    reviews: int


class Proposal(BaseModel, frozen=True):
    """What discovery found. The rivals' counts are of `sampled` out of `reviews`."""

    products: list[ReviewedProduct]
    notes: list[str]
    rivals: list[NameEvidence]
    rejected: list[NameEvidence]
    reviews: int
    sampled: int


class Plan(Record, frozen=True):
    """`step` is the one that the user has reached, and `problem` why it last failed."""

    step: Step = "files"
    options: Options = Options()
    proposal: Proposal | None = None
    catalog: Catalog | None = None
    products: Products | None = None
    llm: Llm | None = None
    estimate: Estimate | None = None
    problem: Problem | None = None
