"""The arguments of an analysis, checked."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypedDict

from pydantic import BaseModel, Field, InstanceOf, StringConstraints, ValidationError

from comparand.catalog.catalog import Catalog
from comparand.catalog.products import Products
from comparand.errors import InputError
from comparand.judging.llm.asking import Confirm
from comparand.judging.llm.endpoint import Endpoint
from comparand.reading.options import ReadOptions
from comparand.run.job import Progress
from comparand.run.local import LocalEngine
from comparand.run.second_opinion import SecondOpinion
from comparand.run.worker import Engine
from comparand.store.manifest import Llm

StrPath = str | PathLike[str]

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_EXPECTED = {
    "product": "a name",
    "rivals": "a list of names",
    "catalog": "a Catalog or the path of one",
    "products": "what a discovery found",
    "model": "a model's name or folder",
    "min_confidence": "a number from 0 to 1",
    "gate": "True or False",
    "device": "auto, cpu or cuda",
    "workers": "a positive number",
    "engine": "local or ray",
    "ray_address": "auto, or the head node's HOST:PORT",
    "llm": "the name of a model at the LLM's server",
    "llm_url": "a URL",
    "llm_limit": "a positive number",
    "llm_confirm": "a function of the estimate",
    "progress": "a function of step, done and total",
}


class AnalysisOptions(TypedDict, total=False):
    """The keywords of `Run.create` and `Run.add`. None is the same as leaving one out.

    Attributes:
        product: The reviewed product of every row. Default: the product column.
        rivals: Names that are added to the catalog. With neither these nor a catalog, the rivals are discovered.
        catalog: A `Catalog`, or the path of one.
        products: For a new run with a catalog, the files' products as an earlier discovery inferred them.
        model: A model's name, or a folder that `comparand train` wrote.
        min_confidence: Verdicts below this are left out. Default: 0.
        gate: False gives every sentence to the model.
        device: `auto`, `cpu` or `cuda`.
        workers: How many processes share the cores. They are spawned, so a script needs a `__main__` guard.
        engine: `local` or `ray`.
        ray_address: A running Ray cluster. Default: a private one on this machine.
        llm: A model at an OpenAI-compatible server, to ask for a second opinion. A call without it sends nothing.
        llm_url: That server's address. Default: OpenAI's.
        llm_limit: How many reviews it is asked about at most, the least confident first.
        llm_confirm: Called before the first request with an estimate, which has `model`, `host`, `reviews` and
            `tokens`. Unless it returns True, nothing is sent and the analysis ends with the verdicts that it has.
        progress: Called with `(step, done, total)`, where `total` is None if it is not known. An exception that it
            raises stops the analysis, and the same call resumes it.
        encoding, delimiter, header, sheet, day_first, and the columns: As for `read_reviews`.
    """

    product: str | None
    rivals: Iterable[str] | None
    catalog: Catalog | StrPath | None
    products: Products | None
    model: StrPath | None
    min_confidence: float | None
    gate: bool | None
    device: str | None
    workers: int | None
    engine: str | None
    ray_address: str | None
    llm: str | None
    llm_url: str | None
    llm_limit: int | None
    llm_confirm: Confirm | None
    progress: Progress | None
    encoding: str | None
    delimiter: str | None
    header: bool | None
    sheet: str | None
    day_first: bool | None
    text_column: str | None
    title_column: str | None
    pros_column: str | None
    cons_column: str | None
    product_column: str | None
    date_column: str | None
    rating_column: str | None
    id_column: str | None
    version_column: str | None


class Request(BaseModel, frozen=True, extra="forbid"):
    """`AnalysisOptions`, with None for what a run's own settings may supply."""

    product: _Name | None = None
    rivals: list[_Name] = []
    catalog: InstanceOf[Catalog] | Path | None = None
    products: Products = Products()
    model: _Name | Path | None = None
    min_confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    gate: bool | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    workers: Annotated[int, Field(ge=1)] | None = None
    engine: Literal["local", "ray"] = "local"
    ray_address: str | None = None
    llm: _Name | None = None
    llm_url: str | None = None
    llm_limit: Annotated[int, Field(ge=1)] | None = None
    llm_confirm: Confirm | None = None
    progress: Progress = lambda step, done, total: None
    reading: dict[str, Any] = {}

    @classmethod
    def of(cls, options: Mapping[str, object]) -> Self:
        given = {name: value for name, value in options.items() if value is not None}
        reading = {each.name: given.pop(each.name) for each in fields(ReadOptions) if each.name in given}
        for name, value in reading.items():
            if not isinstance(value, str | int):
                raise InputError(f"{name} is {value!r:.60}. Expected a string, a number, True or False.")
        try:
            request = cls.model_validate({"reading": reading, **given})
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            if name not in _EXPECTED:
                raise InputError(f"{name} is no option of an analysis.") from None
            raise InputError(f"{name} is {given[name]!r:.60}. Expected {_EXPECTED[name]}.") from None
        if request.ray_address is not None and request.engine != "ray":
            raise InputError("A Ray address needs the engine ray.", option="engine")
        if request.llm is None and (request.llm_url, request.llm_limit) != (None, None):
            raise InputError("An LLM's address or limit needs the name of its model.", option="llm")
        # A missing key or a malformed address should stop the call now, not after the local analysis.
        request.second_opinion(None)
        return request

    def second_opinion(self, stored: Llm | None) -> SecondOpinion | None:
        """From the LLM that this call names, else from the answers that the run has of `stored`."""
        if self.llm is None:
            return SecondOpinion(stored) if stored else None
        endpoint = Endpoint(self.llm, self.llm_url)
        return SecondOpinion(Llm(model=endpoint.model, url=endpoint.url), endpoint, self.llm_limit, self.llm_confirm)

    @contextmanager
    def running(self) -> Iterator[Engine]:
        if self.engine == "ray":
            from comparand.run.cluster import RayEngine

            with RayEngine(self.workers, self.ray_address) as engine:
                yield engine
        else:
            yield LocalEngine(self.workers)


def path_of(path: object, what: str) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(f"{what} must be a path, not {type(path).__name__}.")
    return Path(path)


def paths_of(files: object) -> list[str]:
    """A path or several, as they were written."""
    is_frame = hasattr(files, "columns")
    given: list[Any] = (
        list(files) if isinstance(files, Iterable) and not isinstance(files, str) and not is_frame else [files]
    )
    if wrong := [each for each in given if not isinstance(each, str | PathLike)]:
        raise InputError(f"The files must be a path or a list of paths, not {type(wrong[0]).__name__}.")
    return [fspath(each) for each in given]


def catalog_of(catalog: object) -> Catalog:
    if isinstance(catalog, Catalog):
        return catalog
    if not isinstance(catalog, str | PathLike):
        raise InputError(f"catalog is {catalog!r:.60}. Expected {_EXPECTED['catalog']}.")
    return Catalog.load(catalog)
