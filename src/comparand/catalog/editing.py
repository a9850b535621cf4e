"""The changes that a person makes to a catalog. An old name stays as a spelling, so that stored verdicts follow it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import name_key
from comparand.errors import InputError


def add_product(catalog: Catalog, name: str, aliases: Sequence[str] = ()) -> Catalog:
    """List `name`, unless it is listed already, and give it those of `aliases` that no product has."""
    owner = _owner(catalog, name) or name
    new = [alias for alias in aliases if _owner(catalog, alias) is None]
    return replace(
        catalog, products={**catalog.products, owner: _others(owner, *catalog.products.get(owner, ()), *new)}
    )


def drop_product(catalog: Catalog, name: str) -> Catalog:
    _check_listed(catalog, name)
    products = {each: aliases for each, aliases in catalog.products.items() if each != name}
    return replace(catalog, products=products, families=_families(catalog, name, None))


def rename_product(catalog: Catalog, name: str, to: str) -> Catalog:
    """If `to` is a spelling of another product, the two are merged under that product's name."""
    _check_listed(catalog, name)
    if (owner := _owner(catalog, to)) not in (None, name):
        to = str(owner)
    return replace(catalog, products=_renamed(catalog.products, name, to), families=_families(catalog, name, to))


def rename_topic(catalog: Catalog, name: str, to: str) -> Catalog:
    """If `to` is another topic, the two are merged. `name` may be one of the judge's that the catalog lacks."""
    to = next((each for each in catalog.topics if each != name and each.casefold() == to.casefold()), to)
    topics = _renamed({**catalog.topics, name: catalog.topics.get(name, ())}, name, to)
    # A seed that repeats its topic's name is not redundant: it overrules the judge's topic, and the name does not.
    if to in (*catalog.topics.get(name, ()), *catalog.topics.get(to, ())):
        topics[to] = [to, *topics[to]]
    return replace(catalog, topics=topics)


def _owner(catalog: Catalog, spelling: str) -> str | None:
    key = name_key(spelling)
    return next((name for name, aliases in catalog.products.items() if key in map(name_key, (name, *aliases))), None)


def _check_listed(catalog: Catalog, name: str) -> None:
    if name not in catalog.products:
        raise InputError(f"The catalog does not list “{name}”. It may have been renamed or dropped meanwhile.")


def _others(name: str, *spellings: str) -> list[str]:
    return [each for each in dict.fromkeys(spellings) if each != name]


def _renamed(table: Mapping[str, Sequence[str]], name: str, to: str) -> dict[str, Sequence[str]]:
    merged = _others(to, *table.get(to, ()), name, *table[name])
    return {to if each == name else each: merged if each in (name, to) else table[each] for each in table}


def _families(catalog: Catalog, name: str, to: str | None) -> dict[str, list[str]]:
    def moved(members: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, (to if each == name else each for each in members))))

    return {family: moved(members) for family, members in catalog.families.items() if len(moved(members)) > 1}
