"""Comparative opinion mining: who a product is compared with, who wins, on what, and in whose words.

The names below are the public interface. Everything in a submodule may change between releases.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from comparand.errors import ComparandError, InputError
from comparand.records import (
    Against,
    Comparison,
    Judgement,
    Preference,
    Preferred,
    Quintuple,
    Reason,
    Review,
    Span,
    Switch,
    Verdict,
)

if TYPE_CHECKING:
    from comparand.analyzer import Analyzer
    from comparand.catalog.catalog import Catalog
    from comparand.reading.reader import read_reviews
    from comparand.run.run import Run, summarize

__all__ = [
    "Against",
    "Analyzer",
    "Catalog",
    "ComparandError",
    "Comparison",
    "InputError",
    "Judgement",
    "Preference",
    "Preferred",
    "Quintuple",
    "Reason",
    "Review",
    "Run",
    "Span",
    "Switch",
    "Verdict",
    "read_reviews",
    "summarize",
]

# Recent ONNX Runtime builds report to their maker from the moment they are imported, unless this is set first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that `comparand --help` does not wait for ONNX Runtime.
_LAZY = {
    "Analyzer": "analyzer",
    "Catalog": "catalog.catalog",
    "Run": "run.run",
    "read_reviews": "reading.reader",
    "summarize": "run.run",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'comparand' has no attribute {name!r}")
    return getattr(import_module(f"comparand.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
