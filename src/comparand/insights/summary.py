"""A run's findings to `summary.json`."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.comparisons.findings import Finding
from comparand.insights.tally import Tally
from comparand.records import Preferred

FORMAT_VERSION = 1


def summarize(
    findings: Callable[[], Iterable[Finding]], tally: Tally, catalog: Catalog, facts: dict[str, Any]
) -> dict[str, Any]:
    votes = Counter((v.product, v.rival, v.preferred) for finding in findings() for v in finding.votes if v.rival)
    pairs = dict.fromkeys((product, rival) for (product, rival, _), _ in votes.most_common(100))
    return {
        "format_version": FORMAT_VERSION,
        "reviews": facts["reviews"],
        "notes": [],
        "standings": [[*pair, *(votes[*pair, preferred] for preferred in Preferred)] for pair in pairs],
        "suggestions": [[name, count] for name, count in tally.unlisted.most_common(10) if count > 1],
    }


def standings(summary: dict[str, Any]) -> list[tuple[str | None, str, int, int, int]]:
    """(product, rival, wins, losses, neither), the most compared first."""
    return [tuple(row) for row in summary["standings"]]


def suggestions(summary: dict[str, Any]) -> list[tuple[str, int]]:
    """(name, reviews) for the frequent rivals that the catalog lacks."""
    return [(name, count) for name, count in summary["suggestions"]]
