"""Where a corpus's files are: in a folder that the user names, or in the download cache."""

import logging
import os
import urllib.parse
from pathlib import Path

from comparand.corpora.published import Corpus, File
from comparand.errors import ComparandError, InputError
from comparand.files import sha256, user_cache

logger = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30


def data_folder(data: Path | None) -> Path | None:
    """`data`, else the folder in COMPARAND_DATA, else None: the download cache is to be used."""
    if data is None and os.environ.get("COMPARAND_DATA"):
        return Path(os.environ["COMPARAND_DATA"]).expanduser()
    return data


def cache_folder() -> Path:
    return user_cache() / "datasets"


def find(corpus: Corpus, split: str, data: Path | None = None) -> Path | None:
    """The split's file, if it is already on this machine."""
    file, data = corpus.file(split), data_folder(data)
    roots = [cache_folder()] if data is None else [data, data / "datasets"]
    for root in roots:
        for folder in (corpus.folder, corpus.name):
            if (root / folder / file.name).is_file():
                return root / folder / file.name
    # The three COQE corpora name their files alike, so a bare train.txt must prove which one it belongs to.
    own = data / file.name if data else None
    if own and own.is_file() and (own.parent.resolve().name.lower() == corpus.name or is_intact(own, file)):
        return own
    return None


def is_intact(path: Path, file: File) -> bool:
    return sha256(path) == file.sha256


def obtain(corpus: Corpus, split: str, data: Path | None = None) -> Path:
    """The split's file. A named folder is only read; the cache is filled and repaired by downloading."""
    file, data = corpus.file(split), data_folder(data)
    path = find(corpus, split, data)
    if data is None:
        return path if path and is_intact(path, file) else _download(corpus, file)
    if path is None:
        raise InputError(
            f"{data} has no {corpus.folder}/{file.name}. "
            "Name the folder that holds it with --data, or give neither --data nor COMPARAND_DATA to download it."
        )
    return path


def _download(corpus: Corpus, file: File) -> Path:
    import pooch  # slow to import

    host = (os.environ.get("COMPARAND_MIRROR") or HOST).rstrip("/")
    url = f"{host}/{corpus.source}/{urllib.parse.quote(file.path)}"
    logger.info("Downloading %s", url)
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    try:
        return Path(pooch.retrieve(url, file.sha256, file.name, cache_folder() / corpus.folder, downloader=downloader))
    except (OSError, ValueError) as error:
        raise ComparandError(
            f"Cannot download {url} into {cache_folder()}: {str(error).rstrip('.')}. "
            f"Try again, or save the file as DIR/{corpus.folder}/{file.name} and pass --data DIR."
        ) from error
