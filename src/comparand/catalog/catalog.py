"""The catalog: which products exist, under what names, and which topics group the aspects."""

import json
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Literal

import tomli_w
from pydantic import BaseModel, StrictStr, ValidationError

from comparand.catalog.folding import name_key
from comparand.errors import InputError
from comparand.files import write_whole

FORMAT_VERSION = 1
_TABLES = ("products", "families", "topics")
_LARGEST_FILE = 16 * 2**20

_Table = dict[StrictStr, tuple[StrictStr, ...]]


class _Content(BaseModel, extra="forbid"):
    format_version: Literal[1] = 1
    products: _Table = {}
    families: _Table = {}
    topics: _Table = {}


@dataclass(frozen=True)
class Catalog:
    """Products with their aliases, families of sibling products, and topics with their seed words.

    A listed product is the rival of every other, except within a family.
    """

    products: Mapping[str, Sequence[str]] = field(default_factory=dict)
    families: Mapping[str, Sequence[str]] = field(default_factory=dict)
    topics: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        tables = _validated({table: getattr(self, table) for table in _TABLES})
        for table in _TABLES:
            object.__setattr__(self, table, getattr(tables, table))
        owners: dict[str, str] = {}
        for name, aliases in self.products.items():
            for spelling in (name, *aliases):
                if not name_key(spelling):
                    raise InputError(f"The name {spelling!r} has no letter or digit to look for.")
                owner = owners.setdefault(name_key(spelling), name)
                if owner != name:
                    raise InputError(f"{spelling!r} names both {owner} and {name}. Keep it under one product.")
        for family, members in self.families.items():
            if unknown := [member for member in members if member not in self.products]:
                raise InputError(f"The family {family} lists {unknown[0]!r}, which is not under [products].")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Catalog":
        """Read a TOML catalog. Raises `InputError` with the cause if it cannot be used."""
        try:
            with Path(path).open("rb") as file:
                content = file.read(_LARGEST_FILE + 1)
            if len(content) > _LARGEST_FILE:
                raise InputError(f"It is larger than {_LARGEST_FILE // 2**20} MB.")
            tables = _validated(tomllib.loads(content.decode(json.detect_encoding(content))))
            return cls(tables.products, tables.families, tables.topics)
        except OSError as error:
            raise InputError(f"Cannot read the catalog {path}: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise InputError(f"The catalog {path} is not UTF-8. Save it as UTF-8.") from error
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            hint = "Put quotes around names with spaces or Chinese characters."
            raise InputError(f"The catalog {path} is not valid TOML: {error}. {hint}") from error
        except InputError as error:
            raise InputError(f"Cannot use the catalog {path}. {error}") from error

    def save(self, path: str | PathLike[str]) -> None:
        """Write the catalog as TOML that `load` reads back."""
        write_whole(Path(path), self.to_toml())

    def to_toml(self) -> str:
        """The text of the file that `save` writes."""
        tables = {table: getattr(self, table) for table in _TABLES}
        header = "# products: canonical name = aliases. families: siblings, not rivals. topics: topic = seed words.\n"
        return header + tomli_w.dumps({"format_version": FORMAT_VERSION, **tables})

    def including(self, names: Iterable[str]) -> "Catalog":
        """This catalog, with each of `names` that it does not know by any spelling added as a product."""
        products = dict(self.products)
        known = {name_key(spelling) for name, aliases in products.items() for spelling in (name, *aliases)}
        for name in map(str.strip, names):
            if name and name_key(name) not in known:
                known.add(name_key(name))
                products[name] = ()
        return Catalog(products, self.families, self.topics)

    def siblings(self, one: str | None, other: str | None) -> bool:
        """Whether two canonical names share a family."""
        return any(one in members and other in members for members in self.families.values())


def _validated(content: Mapping[str, object]) -> _Content:
    try:
        return _Content.model_validate(content)
    except ValidationError as error:
        # The version first: a newer format may differ in anything else.
        fault = min(error.errors(), key=lambda fault: fault["loc"][0] != "format_version")
        key, *within = fault["loc"]
        if key == "format_version":
            message = f"It has format version {fault['input']!r}, not {FORMAT_VERSION}. Upgrade comparand."
        elif key not in _TABLES:
            message = f"It has {key!r} outside the tables [products], [families] and [topics]."
        elif within:
            message = f'{within[0]!r} under [{key}] must be a list of strings, such as [] or ["word"].'
        else:
            message = f'[{key}] must be a table of lines such as Name = ["word"].'
        raise InputError(message) from error
