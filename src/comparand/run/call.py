"""A call: everything that the data files of a run depend on."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.reading.options import ReadOptions
from comparand.run.analysis import Analysis
from comparand.run.inputs import Input

Call = dict[str, Any]
"""Plain values by the name of their flag, as `run.json` holds them."""

_WORDS = {
    "files": "the list of files",
    "contents": "the content of the input",
    "version": "the version of comparand",
    "model": "the model",
    "catalog": "the catalog",
    "gate": "--no-gate",
}


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a user asks `analyze` for. With neither `rivals` nor `catalog`, the rivals are discovered."""

    files: Sequence[str]
    rivals: Sequence[str] = ()
    catalog: Path | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    analysis: Analysis = field(default_factory=Analysis)


def call_of(request: Request, inputs: Sequence[Input], catalog: Catalog | None, fingerprint: str) -> Call:
    """Files, catalog and model count by their content. Workers and engine do not count."""
    return {
        "files": digest([each.source for each in inputs]),
        "contents": digest([each.digest for each in inputs]),
        "rivals": list(request.rivals),
        "catalog": None if catalog is None else digest(asdict(catalog)),
        **asdict(request.options),
        **asdict(request.analysis),
        "model": fingerprint,
        "version": version("comparand"),
    }


def differences(one: Call, other: Call) -> list[str]:
    """What two calls differ in, in a user's words."""
    keys = [key for key in {**one, **other} if one.get(key) != other.get(key)]
    if "files" in keys and "contents" in keys:
        keys.remove("contents")
    return [_WORDS.get(key, f"--{key.replace('_', '-')}") for key in keys]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
