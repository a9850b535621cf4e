"""A folder's run as its user has edited it: with catalog.toml and corrections.csv."""

from comparand.catalog.catalog import Catalog
from comparand.errors import InputError
from comparand.run.corrections import CorrectionsFile
from comparand.run.folder import CATALOG, RunFolder
from comparand.store.store import Store
from comparand.store.view import View


def finished_store(folder: RunFolder) -> Store:
    if store := folder.store():
        return store
    if folder.unfinished():
        raise InputError(f"The run in {folder.path} is not finished. The same analysis resumes it.")
    raise InputError(f"{folder.path} holds no run. Name a folder that an analysis wrote, with its .comparand.")


def current_catalog(folder: RunFolder, store: Store) -> Catalog:
    """The folder's catalog.toml, unless that is missing or is still an earlier run's."""
    path = folder.path / CATALOG
    return Catalog.load(path) if path.exists() and folder.outputs_are_current else store.manifest.catalog


def view_of(folder: RunFolder, store: Store, catalog: Catalog | None = None) -> View:
    return View(store, catalog or current_catalog(folder, store), CorrectionsFile.read(folder).corrections())
