"""Grouping a run's aspects into topics."""

from collections import Counter
from collections.abc import Iterable

from comparand.catalog.catalog import Catalog
from comparand.comparisons.findings import Finding


def with_topics(catalog: Catalog, findings: Iterable[Finding]) -> Catalog:
    """`catalog` if it has topics, else a copy with topics made from the aspects of `findings`."""
    if catalog.topics:
        return catalog
    lines = (line for finding in findings for line in finding.comparisons if line.against)
    aspects = Counter(line.aspect.text.lower() for line in lines if line.aspect)
    return Catalog(catalog.products, catalog.families, {aspect: [aspect] for aspect, _ in aspects.most_common(12)})
