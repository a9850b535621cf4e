"""Writing a run's outputs: all of them aside first, so that a failure leaves the earlier ones as they were."""

import logging
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path

from comparand.catalog.catalog import Catalog
from comparand.errors import InputError
from comparand.files import json_line, sha256, write_whole
from comparand.report.page import render
from comparand.run import exports
from comparand.run.folder import (
    CATALOG,
    CORRECTIONS,
    DATA_FILES,
    OUTPUTS,
    REPORT,
    SUMMARY,
    VERDICTS,
    VERDICTS_TABLE,
    RunFolder,
)
from comparand.store.selection import Selection
from comparand.summary.summary import summarize
from comparand.summary.types import Summary
from comparand.text.markup import without_surrogates

log = logging.getLogger(__name__)

_COMMENT = re.compile(rb'(?m)^(?:[^"#\n]|"[^"\n]*")*(#[^\r\n]*)')
_WHERE_CORRECTIONS_GO = (
    "Edits there change no figure. Put corrections in {path}, with the columns source, row, counterpart and preferred."
)


def publish(folder: RunFolder, selection: Selection, names: Collection[str]) -> Summary:
    """Write the outputs in `names`, in a folder that the caller holds, and return the summary."""
    store, staged = selection.view.store, folder.scratch / "outputs"
    staged.mkdir(parents=True, exist_ok=True)
    summary = summarize(selection)
    if selection.filter and not summary["reviews"]["analyzed"]:
        raise InputError(f"No review passes the filter ({selection.filter}), so the report is left as it was.")
    if CATALOG in names:
        store.manifest.catalog.save(staged / CATALOG)
    if any(name in names for name in DATA_FILES):
        exports.write_data_files(staged, store)
    if VERDICTS_TABLE in names:
        exports.write_verdicts_table(staged / VERDICTS_TABLE, selection)
    write_whole(staged / REPORT, page(summary))
    # One key a line can be read by eye. Indenting every number of every quote would double the size.
    members = (json_line({key: value})[1:-2] for key, value in summary.items())
    write_whole(staged / SUMMARY, b"{\n" + b",\n".join(members) + b"\n}\n")

    ours = {**store.exported, **folder.written().files}
    digests = {name: sha256(staged / name) for name in OUTPUTS if name in names}
    if CATALOG in names and _says_the_same(folder.path / CATALOG, store.manifest.catalog):
        (staged / CATALOG).unlink()
    else:
        _keep_edits(folder, CATALOG, ours, digests)
    for name in (VERDICTS, VERDICTS_TABLE):
        _keep_edits(folder, name, ours, digests)
    # The summary marks a finished set of outputs, so it goes first and comes last.
    if SUMMARY in names:
        (folder.path / SUMMARY).unlink(missing_ok=True)
    for name in digests:
        if (staged / name).exists():
            (staged / name).replace(folder.path / name)
    folder.record_written(ours | digests)
    return summary


def save_catalog(folder: RunFolder, catalog: Catalog) -> None:
    """Write `catalog.toml`. A file that has comments of the user's is first copied, as they would be lost."""
    path, text = folder.path / CATALOG, catalog.to_toml()
    if path.is_file() and set(_COMMENT.findall(path.read_bytes())) - set(_COMMENT.findall(text.encode())):
        log.warning("Your catalog, with its comments, is kept as %s.", _copy(path))
    write_whole(path, text)


def page(summary: Summary) -> str:
    return without_surrogates(render(summary))


def _says_the_same(path: Path, catalog: Catalog) -> bool:
    """Whether the user's file, with its comments and layout, can stay."""
    with suppress(InputError):
        return Catalog.load(path).to_toml() == catalog.to_toml()
    return False


def _keep_edits(folder: RunFolder, name: str, ours: dict[str, str], new: dict[str, str]) -> None:
    """Copy an edited output that is about to be replaced, and say where edits to the verdicts belong."""
    path = folder.path / name
    unknown = name == VERDICTS and name not in ours
    if not path.is_file() or unknown or sha256(path) in (ours.get(name), new.get(name)):
        return
    advice = _WHERE_CORRECTIONS_GO.format(path=folder.path / CORRECTIONS)
    if name == CATALOG:
        if name in new:
            log.warning("Your catalog is kept as %s. %s is now the one that this run used.", _copy(path), name)
    elif name in new:
        log.warning("%s was edited, and is kept as %s. %s", path, _copy(path).name, advice)
    else:
        log.warning("%s was edited. %s", path, advice)


def _copy(path: Path) -> Path:
    """Copy a file to a name that comparand never overwrites or deletes."""
    content = path.read_bytes()
    copies = (path.with_stem(f"{path.stem}.edited{f'-{number}' if number > 1 else ''}") for number in count(1))
    copy = next(each for each in copies if not each.exists() or (each.is_file() and each.read_bytes() == content))
    write_whole(copy, content)
    return copy
