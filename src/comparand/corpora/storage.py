"""Where a corpus's files are: in a folder that the user names, or in the download cache."""

import hashlib
import http.client
import logging
import os
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

from filelock import FileLock

from comparand.corpora.published import Corpus, File
from comparand.errors import ComparandError, InputError
from comparand.files import sha256, write_whole

logger = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30
# Many times the largest corpus file, so that a wrong address cannot fill the memory.
_MOST_BYTES = 64 << 20


def data_folder(data: Path | None) -> Path | None:
    """`data`, else the folder in COMPARAND_DATA, else None: the download cache is to be used."""
    if data is None and os.environ.get("COMPARAND_DATA"):
        return Path(os.environ["COMPARAND_DATA"]).expanduser()
    return data


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "comparand" / "datasets"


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
    """The split's file. A named folder is only read; the cache is filled, and mended, by downloading."""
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
    host = (os.environ.get("COMPARAND_MIRROR") or HOST).rstrip("/")
    url = f"{host}/{corpus.source}/{urllib.parse.quote(file.path)}"
    logger.info("Downloading %s", url)
    way_out = f"Try again, or save the file as DIR/{corpus.folder}/{file.name} and pass --data DIR."
    try:
        content = _get(url)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ComparandError(f"Cannot download {url}: {error}. {way_out}") from error
    if (digest := hashlib.sha256(content).hexdigest()) != file.sha256:
        raise ComparandError(f"{url} has the checksum {digest}; expected {file.sha256}. {way_out}")
    path = cache_folder() / corpus.folder / file.name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(cache_folder() / ".lock"):
            write_whole(path, content)
    except OSError as error:
        raise ComparandError(f"Cannot write {path}: {error.strerror}. Move the cache with XDG_CACHE_HOME.") from error
    return path


def _get(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content: bytes = response.read(_MOST_BYTES)
            promised = int(response.headers.get("Content-Length") or 0)
    except urllib.error.HTTPError as error:
        error.close()
        raise
    if len(content) < promised:
        raise ConnectionError(f"the transfer stopped after {len(content):,} of {promised:,} bytes")
    return content
