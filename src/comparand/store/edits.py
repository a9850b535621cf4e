"""How the names that a run looked for map to those of an edited catalog."""

from collections import defaultdict
from functools import cached_property
from itertools import permutations

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import name_key
from comparand.catalog.names import NameFinder

_MOST_NAMED = 8


class CatalogEdit:
    """The change from `searched`, with which the verdicts were decided, to `catalog`.

    A mention follows its spelling to whichever product now lists it, and is dropped if none does. A product's own old
    name, and its typos, follow the product to where its other spellings went.
    """

    def __init__(self, searched: Catalog, catalog: Catalog) -> None:
        self.searched, self.catalog = searched, catalog
        self._owners = {name_key(each): name for name, aliases in catalog.products.items() for each in (name, *aliases)}
        self._renamed = {
            name: next((self._owners[key] for key in map(name_key, (name, *aliases)) if key in self._owners), None)
            for name, aliases in searched.products.items()
        }
        self._old_names = {name_key(name): name for name in searched.products}
        aliases = {name_key(each) for aliases in searched.products.values() for each in aliases}
        self._old_aliases = aliases - self._old_names.keys()

    @cached_property
    def names(self) -> NameFinder:
        return NameFinder(self.catalog)

    @cached_property
    def changed(self) -> set[str]:
        """The products, of either catalog, whose spellings or siblings differ."""
        old, new = _entries(self.searched), _entries(self.catalog)
        return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}

    def product(self, product: str | None) -> str | None:
        """The present name of a reviewed product. Taking it off the catalog does not remove its reviews."""
        if product is None or not self.changed:
            return product
        return (self._renamed[product] or product) if product in self._renamed else self.names.canonical(product)

    def rival(self, name: str, spelling: str) -> str | None:
        """The present name of the rival `name` where a review wrote `spelling`; None if it is dropped."""
        key = name_key(spelling)
        if name in self.catalog.products and not self.changed:
            return name
        if key in self._owners:
            return self._owners[key]
        return None if key in self._old_aliases else self._renamed.get(name, self._owners.get(name_key(name)))

    def listed(self, spelling: str) -> str | None:
        """The product that a user means by a present or former name."""
        key = name_key(spelling)
        return self._owners.get(key) or self._renamed.get(self._old_names.get(key, ""))

    def unsought(self) -> list[str]:
        """The spellings that the run never looked for."""
        new = [
            (name, spelling)
            for name, aliases in self.catalog.products.items()
            for spelling in (name, *aliases)
            if name_key(spelling) not in self._old_aliases and name_key(spelling) not in self._old_names
        ]
        earlier = NameFinder(self.searched if new else Catalog())
        return [
            spelling
            for name, spelling in new
            if not any(self._renamed[mention.product] == name for mention in earlier.find(spelling))
        ]

    def notes(self) -> list[str]:
        """What the reader must know about the edits, as sentences."""
        notes = []
        if unsought := self.unsought():
            notes.append(
                f"The run never looked for {quoted(unsought)}. Run `comparand analyze --add` on its folder "
                "to count the reviews that write it so."
            )
        if dropped := [name for name, renamed in self._renamed.items() if renamed is None]:
            notes.append(
                f"Comparisons with {quoted(dropped)} are left out, as the catalog no longer lists them. "
                "To rename a rival, keep its old name as an alias."
            )
        return notes


def sibling_pairs(catalog: Catalog) -> set[tuple[str, str]]:
    return {pair for members in catalog.families.values() for pair in permutations(members, 2)}


def quoted(names: list[str], most: int = _MOST_NAMED) -> str:
    listed = ", ".join(f"“{name}”" for name in names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed


def _entries(catalog: Catalog) -> dict[str, tuple[set[str], set[str]]]:
    siblings: defaultdict[str, set[str]] = defaultdict(set)
    for one, other in sibling_pairs(catalog):
        siblings[one].add(other)
    return {name: (set(aliases), siblings[name]) for name, aliases in catalog.products.items()}
