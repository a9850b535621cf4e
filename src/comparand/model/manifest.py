"""The manifest of a model folder: what it is, how it was made, and the hashes of its files."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StrictInt, model_validator

from comparand.errors import InputError
from comparand.files import sha256, write_whole
from comparand.validation import validated

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
OWN_SYSTEM = "comparand"
PAPER_SYSTEMS = (
    *("unicoqe", "vanilla", "csr-crf", "joint-crf", "multistage-lstm", "multistage-bert"),
    *("adaboost", "random-forest", "svm", "bert", "albert", "deberta", "xlnet", "ed-gat"),
)
"""The other systems that a folder may hold: the papers' extractors, then their preference classifiers."""
_LARGEST = 16 * 2**20


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format_version: StrictInt = FORMAT_VERSION
    system: str
    languages: Annotated[list[str], Field(min_length=1)]
    """The ISO 639 codes of the languages that it was taught."""
    tasks: list[str]
    """What it was trained for: `extract`, `prefer`, and `analyze` if it needs no other model beside it."""
    topics: list[str | None] = field(default_factory=list)
    """The classes of the topic head; None for one too rare to be predicted."""
    files: dict[str, str] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)
    language_thresholds: dict[str, dict[str, float]] = field(default_factory=dict)
    """For a model of several languages, the thresholds of verdicts on reviews that one language has of its own."""
    recipe: dict[str, Any] = field(default_factory=dict)
    data: list[dict[str, Any]] = field(default_factory=list)
    training: dict[str, Any] = field(default_factory=dict)
    figures: list[dict[str, Any]] = field(default_factory=list)
    """Measured accuracy for the report: `name`, `value` in percent, what it was measured `on` and, unless that
    was all of the model's languages together, in which `languages`."""

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, content: Any) -> Any:
        """Format 1 has one `language` in place of `languages`."""
        if isinstance(content, dict) and "language" in content:
            return {"languages": [content["language"]], **content, "format_version": FORMAT_VERSION}
        return content

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        try:
            with path.open("rb") as file:
                content = json.loads(file.read(_LARGEST))
        except OSError as error:
            hint = "The model must be `default`, `large`, or a folder that `comparand train` finished."
            raise InputError(f"{folder} is not a model folder ({MANIFEST}: {error.strerror}). {hint}") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is damaged: it is not valid JSON ({error}).") from error
        version = content.get("format_version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"The model {folder} has format version {version}, and this comparand reads up to {FORMAT_VERSION}. "
                "Upgrade comparand."
            )
        try:
            manifest = validated(cls, content)
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}") from error
        if not manifest.files:
            raise InputError(f"The model {folder} is damaged: {MANIFEST} does not list its files.")
        if manifest.system not in (OWN_SYSTEM, *PAPER_SYSTEMS):
            raise InputError(f"The model {folder} is a {manifest.system!r} system, which this comparand cannot run.")
        return manifest

    def verify(self, folder: Path) -> None:
        """Raise unless every listed file is there, unchanged."""
        for name, expected in self.files.items():
            path = folder / name
            if Path(name).is_absolute() or ".." in Path(name).parts or not path.is_file():
                raise InputError(f"The model {folder} is damaged: {name} is missing.")
            if sha256(path) != expected:
                raise InputError(f"The model {folder} is damaged: {name} does not match its hash. Copy it again.")

    def with_files(self, folder: Path, names: Iterable[str]) -> "Manifest":
        return replace(self, files={name: sha256(folder / name) for name in sorted(names)})

    def write(self, folder: Path) -> None:
        write_whole(folder / MANIFEST, json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n")

    @property
    def fingerprint(self) -> str:
        """Changes with anything that changes a prediction."""
        decisive = [self.files, self.thresholds, *self.language_thresholds.items()]
        return hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()
