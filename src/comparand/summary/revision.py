"""Reading a finished run through an edited catalog: renames, merges, drops and families."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import name_key
from comparand.catalog.names import NameFinder
from comparand.judging.results import JudgedReview
from comparand.judging.votes import votes_of
from comparand.records import Against, Comparison

_MOST_NAMED = 8


class Revision:
    """What `catalog` makes of a run that looked for the names in `searched`, a catalog's table of products.

    A mention follows its spelling to whichever product now lists it, and is dropped if none does. A product's own old
    name, and its typos, follow the product to where its other spellings went.
    """

    def __init__(self, searched: Mapping[str, Sequence[str]], catalog: Catalog) -> None:
        self._searched, self._catalog = searched, catalog
        self._owners = {name_key(each): name for name, aliases in catalog.products.items() for each in (name, *aliases)}
        self._heirs = {
            name: next((self._owners[key] for key in map(name_key, (name, *aliases)) if key in self._owners), None)
            for name, aliases in searched.items()
        }
        self._aliases = {name_key(each) for aliases in searched.values() for each in aliases}
        self._aliases -= set(map(name_key, searched))
        self._names = NameFinder(catalog)
        self.product = lru_cache(maxsize=2**16)(self._product)

    def _product(self, product: str | None) -> str | None:
        """The present name of a reviewed product. Taking it off the catalog does not remove its reviews."""
        if product is not None and product in self._heirs:
            return self._heirs[product] or product
        return self._names.canonical(product)

    def apply(self, finding: JudgedReview) -> JudgedReview:
        """The finding under the present names, with only the lines that count, and voted again if they changed."""
        product = self.product(finding.review.product)
        counted = tuple(line for line in finding.comparisons if line.against)
        lines = tuple(revised for line in counted if (revised := self._line(line, product)))
        if lines == counted and product == finding.review.product:
            return JudgedReview(finding.review, lines, finding.verdicts)
        return JudgedReview(replace(finding.review, product=product), lines, tuple(votes_of(lines)))

    def _line(self, line: Comparison, product: str | None) -> Comparison | None:
        if line.product != product:
            line = replace(line, product=product)
        if line.rival is None:
            return line
        rival = self._rival(line.rival, line.mention.text if line.mention else line.rival)
        if rival is None or rival == product:
            return None
        if self._catalog.siblings(product, rival):
            return replace(line, against=Against.EARLIER, rival=None, mention=None)
        return line if rival == line.rival else replace(line, rival=rival)

    def _rival(self, name: str, spelling: str) -> str | None:
        key = name_key(spelling)
        if key in self._owners:
            return self._owners[key]
        return None if key in self._aliases else self._heirs.get(name, self._owners.get(name_key(name)))

    def notes(self) -> list[str]:
        """What the reader must know about the edits, as sentences."""
        earlier = NameFinder(Catalog(self._searched))
        known = self._aliases | set(map(name_key, self._searched))
        unsought = [
            spelling
            for name, aliases in self._catalog.products.items()
            for spelling in (name, *aliases)
            if name_key(spelling) not in known
            and not any(self._heirs[mention.product] == name for mention in earlier.find(spelling))
        ]
        notes = []
        if unsought:
            notes.append(
                f"The run never looked for {_listed(unsought)}. Run `comparand analyze` again with this catalog "
                "to count the reviews that write it so."
            )
        if dropped := [name for name, heir in self._heirs.items() if heir is None]:
            notes.append(
                f"Comparisons with {_listed(dropped)} are left out, as the catalog no longer lists them. "
                "To rename a rival, keep its old name as an alias."
            )
        return notes


def _listed(names: list[str]) -> str:
    listed = ", ".join(f"“{name}”" for name in names[:_MOST_NAMED])
    return f"{listed} and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else listed
