"""Labelled examples from a corpus's name or a user's file."""

import re
from pathlib import Path

from comparand.corpora.chekalina import read_chekalina
from comparand.corpora.compsent import read_compsent
from comparand.corpora.coqe import read_coqe
from comparand.corpora.examples import Example
from comparand.corpora.jsonlines import read_json_lines
from comparand.corpora.lines import numbered_lines
from comparand.corpora.pixie import read_pixie
from comparand.corpora.published import CORPORA
from comparand.corpora.storage import data_folder, obtain
from comparand.errors import InputError


def load(name_or_path: str, split: str = "train", data: Path | None = None) -> list[Example]:
    """One split of a published corpus, or all of a labelled file, whose format is detected from its content.

    A corpus is read from `data` (by default COMPARAND_DATA) or, with neither, downloaded once into the cache.
    Raises `InputError` for an unknown name or split, and with the file and line number for a malformed line.
    """
    if corpus := CORPORA.get(name_or_path.lower()):
        return corpus.read(obtain(corpus, split, data), corpus.name)
    path = Path(name_or_path)
    if not path.is_file():
        raise InputError(f"{name_or_path} is neither a file nor one of the corpora: {', '.join(CORPORA)}.")
    if examples := _read(path, data_folder(data)):
        return examples
    raise InputError(f"{path} has no labelled sentences.")


def _read(path: Path, data: Path | None) -> list[Example]:
    number, first = next(((number, line.strip()) for number, line in numbered_lines(path) if line.strip()), (0, ""))
    if not first:
        return []
    if re.search(r"\t-?\d+$", first) or first.startswith("[["):
        return read_coqe(path)
    if re.search(r"\t(O|[BI]-\w+)$", first):
        return read_chekalina(path)
    if first.startswith("{"):
        return read_json_lines(path, data)
    columns = {column.strip('" ') for column in first.split(",")}
    if "most_frequent_label" in columns:
        return read_compsent(path)
    if columns & {"proc_sent", "preferred"}:
        return read_pixie(path)
    raise InputError(
        f"{path}, line {number}: {first[:60]!r} starts no known format. Expected a JSON object, "
        "a COQE sentence (text, a tab, 0 or 1), or a CSV header with proc_sent and preferred."
    )
