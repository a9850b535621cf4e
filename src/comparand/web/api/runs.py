"""Making a run: its files, their columns, the rivals, and the analysis."""

import shutil
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from comparand.catalog import editing
from comparand.catalog.catalog import Catalog
from comparand.errors import InputError
from comparand.files import sha256
from comparand.reading.reader import preview
from comparand.store.edits import CatalogEdit
from comparand.web.api.parameters import TheLibrary, TheRun
from comparand.web.library import Status
from comparand.web.plan import Llm, Name, Options, Proposal
from comparand.web.responses import Problem

router = APIRouter(prefix="/runs")

# A wheel has the example in the package. A clone has it among its examples.
_EXAMPLES = (Path(__file__).parents[1] / "example.csv", Path(__file__).parents[4] / "examples" / "reviews.csv")
_LONGEST_CELL = 400


class NewRun(BaseModel, extra="forbid"):
    name: Name = "reviews"
    example: bool = Field(default=False, description="Start with the invented example as its file.")


class FilePreview(BaseModel):
    """How a waiting file would be read. `mapping` has the column chosen for each role."""

    name: str
    size: int
    format: str | None = None
    columns: list[str] = []
    rows: list[list[str]] = []
    mapping: dict[str, str] = {}
    categories: list[str] = []
    notes: list[str] = []
    problem: Problem | None = None


class CatalogState(BaseModel):
    """`unsought` lists the spellings that no analysis has looked for yet."""

    catalog: Catalog
    unsought: list[str]


class AddProduct(BaseModel, extra="forbid"):
    action: Literal["add"]
    name: Name
    aliases: list[Name] = []


class DropProduct(BaseModel, extra="forbid"):
    action: Literal["drop"]
    name: str


class Rename(BaseModel, extra="forbid"):
    """Renaming to a name that is listed merges the two."""

    action: Literal["rename", "rename_topic"]
    name: str
    to: Name


class Replacement(BaseModel, extra="forbid"):
    catalog: Catalog
    expected: Catalog | None = Field(default=None, description="Refuse if the catalog is no longer this one.")


@router.get("")
def list_runs(library: TheLibrary) -> list[Status]:
    """Every run in the folder, the latest first, also those made on the command line."""
    return sorted((entry.status() for entry in library.entries().values()), key=lambda each: each.modified)[::-1]


@router.post("", status_code=201)
def create_run(library: TheLibrary, new: NewRun) -> Status:
    """Start a run. Use the name in the answer, which may differ from the one asked for."""
    entry = library.create(new.name)
    if new.example:
        shutil.copyfile(next(filter(Path.exists, _EXAMPLES)), entry.uploads.folder / "reviews.csv")
    return entry.status()


@router.get("/{run}")
def get_status(entry: TheRun) -> Status:
    """Where the run stands. `progress` is null unless it is being worked on."""
    return entry.status()


@router.delete("/{run}", status_code=204)
def delete_run(entry: TheRun) -> None:
    """Delete the run. Its corrections.csv, and files that comparand did not write, stay."""
    entry.delete()


@router.put(
    "/{run}/files/{file}",
    openapi_extra={"requestBody": {"required": True, "content": {"application/octet-stream": {}}}},
)
async def upload_file(entry: TheRun, file: str, request: Request) -> Status:
    """Upload a file of up to 4 GB as the request's body. It waits for the next analysis."""

    def keep(received: Path) -> Status:
        with entry.changing_input():
            entry.uploads.keep(file, received)
        return entry.status()

    async with entry.uploads.receiving(file, request) as received:
        return await run_in_threadpool(keep, received)


@router.get("/{run}/files/{file}")
def preview_file(entry: TheRun, file: str, rows: Annotated[int, Query(ge=0, le=50)] = 5) -> FilePreview:
    """How a waiting file would be read, with its first rows, or why it cannot be."""
    path = entry.uploads.path(file)
    try:
        found = preview(path, entry.reading, source=file, rows=rows)
    except InputError as error:
        return FilePreview(name=file, size=path.stat().st_size, problem=Problem.of(error))
    notes, manifest = list(found.notes), entry.manifest
    if manifest and sha256(path) in {source.digest for source in manifest.sources}:
        notes = ["The run already has this file, so it adds nothing."]
    elif product := entry.plan.options.product or (manifest and manifest.settings.product):
        notes.append(f"Every review is taken to be of {product}. To name another, see the product option.")
    return FilePreview(
        name=file,
        size=path.stat().st_size,
        format=found.format,
        columns=found.columns,
        rows=[[cell[:_LONGEST_CELL] for cell in row] for row in found.rows],
        mapping=found.mapping,
        categories=found.categories,
        notes=notes,
        problem=Problem.of(found.error) if found.error else None,
    )


@router.delete("/{run}/files/{file}")
def remove_file(entry: TheRun, file: str) -> Status:
    """Remove a waiting file."""
    with entry.changing_input():
        entry.uploads.path(file).unlink()
    return entry.status()


@router.delete("/{run}/files", status_code=204)
def discard_files(entry: TheRun) -> None:
    """Give up the waiting files and their analysis. A finished run stays as it is, and an unfinished one goes."""
    entry.discard_plan()


@router.put("/{run}/options")
def set_options(entry: TheRun, options: Options) -> Status:
    """Say how the waiting files are to be read."""
    with entry.changing_input(options):
        pass
    return entry.status()


@router.post("/{run}/discovery", status_code=202)
def start_discovery(entry: TheRun) -> Status:
    """Start looking for the product and its rivals. What is found becomes the catalog."""
    entry.start("rivals")
    return entry.status()


@router.get("/{run}/discovery")
def get_proposal(entry: TheRun) -> Proposal | None:
    """The products and rivals that were found, with counts and quotes. Null until discovery has ended."""
    return entry.plan.proposal


@router.post("/{run}/analysis", status_code=202)
def start_analysis(entry: TheRun) -> Status:
    """Start or resume the analysis. A finished run gains the waiting files, and is searched for new names."""
    entry.start("analysis")
    return entry.status()


@router.post("/{run}/second-opinion", status_code=202)
def ask_llm(entry: TheRun, llm: Llm) -> Status:
    """Ask an LLM about a finished run. Call it without `allowed` first, and the status gets an `estimate`."""
    entry.ask_llm(llm)
    return entry.status()


@router.post("/{run}/cancel")
def cancel(entry: TheRun) -> Status:
    """Stop the work. Verdicts and an LLM's answers so far are kept."""
    entry.cancel()
    return entry.status()


@router.get("/{run}/catalog")
def get_catalog(entry: TheRun) -> CatalogState:
    """The products with their spellings, the families and the topics: catalog.toml, once the run is finished."""
    catalog, manifest = entry.catalog, entry.manifest
    return CatalogState(catalog=catalog, unsought=CatalogEdit(manifest.catalog, catalog).unsought() if manifest else [])


@router.patch("/{run}/catalog")
def change_catalog(
    entry: TheRun, change: Annotated[AddProduct | DropProduct | Rename, Field(discriminator="action")]
) -> CatalogState:
    """Add, drop, rename or merge a rival, or rename or merge a topic. Others' changes are kept."""

    def changed(catalog: Catalog) -> Catalog:
        if isinstance(change, AddProduct):
            return editing.add_product(catalog, change.name, change.aliases)
        if isinstance(change, DropProduct):
            return editing.drop_product(catalog, change.name)
        rename = editing.rename_product if change.action == "rename" else editing.rename_topic
        return rename(catalog, change.name, change.to)

    entry.edit_catalog(changed)
    return get_catalog(entry)


@router.put("/{run}/catalog")
def replace_catalog(entry: TheRun, replacement: Replacement) -> CatalogState:
    """Replace the whole catalog."""

    def replaced(catalog: Catalog) -> Catalog:
        if replacement.expected and replacement.expected != catalog:
            raise HTTPException(409, "The rivals or topics have been changed elsewhere meanwhile.")
        return replacement.catalog

    entry.edit_catalog(replaced)
    return get_catalog(entry)
