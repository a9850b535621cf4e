"""Finding a catalog's topics in aspects and in running text."""

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import fold
from comparand.records import Comparison


class TopicFinder:
    def __init__(self, catalog: Catalog) -> None:
        self._topics = {fold(seed): topic for topic, seeds in catalog.topics.items() for seed in (topic, *seeds)}

    def topic_of(self, comparison: Comparison) -> str | None:
        """The topic of a comparison's aspect."""
        return self._topics.get(fold(comparison.aspect.text)) if comparison.aspect else None
