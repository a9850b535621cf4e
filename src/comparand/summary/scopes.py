"""Which sets of reviews get a view of their own: each product, each of its files, and all together."""

from collections import defaultdict
from dataclasses import dataclass, field

from comparand.catalog.catalog import Catalog
from comparand.summary.revision import Revision
from comparand.summary.tally import Tally, Totals

MOST_PRODUCTS = 16
MOST_FILE_VIEWS = 8


@dataclass(slots=True)
class Scope:
    """The reviews of one product, or of all if `pooled`; from one `source`, or from all if that is None."""

    product: str | None = None
    source: str | None = None
    pooled: bool = False
    totals: Totals = field(default_factory=Totals)
    files: dict[str | None, int] = field(default_factory=dict)

    def include(self, source: str | None, totals: Totals) -> None:
        self.totals.merge(totals)
        self.files[source] = self.files.get(source, 0) + totals.reviews


def scopes_of(tally: Tally, revision: Revision, catalog: Catalog) -> tuple[list[Scope], int]:
    """The scopes in the order of the page's picker, and how many products there are in all."""
    groups: defaultdict[str | None, list[tuple[str | None, Totals]]] = defaultdict(list)
    for (product, source), totals in tally.groups.items():
        groups[revision.product(product)].append((source, totals))
    sizes = {product: sum(totals.reviews for _, totals in files) for product, files in groups.items()}
    chosen = sorted(sizes, key=lambda product: (product not in catalog.products, -sizes[product], product or ""))

    scopes, room = [], MOST_FILE_VIEWS
    for product in sorted(chosen[:MOST_PRODUCTS], key=lambda product: -sizes[product]):
        whole, parts = Scope(product), dict[str | None, Scope]()
        for source, totals in groups[product]:
            whole.include(source, totals)
        if len(whole.files) > 1:
            largest = sorted(filter(None, whole.files), key=lambda source: -whole.files[source])[:room]
            parts = {source: Scope(product, source) for source in largest}
            room -= len(parts)
            for source, totals in groups[product]:
                if source in parts:
                    parts[source].include(source, totals)
        scopes += [whole, *parts.values()]

    if len(groups) > 1 or tally.overflow.reviews:
        pooled = Scope(pooled=True)
        for (_, source), totals in tally.groups.items():
            pooled.include(source, totals)
        pooled.totals.merge(tally.overflow)
        # In a shop's export of hundreds of items, no single one is the story.
        scattered = 2 * sum(sizes[product] for product in chosen[:MOST_PRODUCTS]) < pooled.totals.reviews
        scopes.insert(0 if scattered else len(scopes), pooled)
    return scopes or [Scope()], len(groups)
