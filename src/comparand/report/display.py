"""A summary as the page shows it: file names without their folders, and quotes without entities."""

import copy
import html
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import count
from typing import Any, cast

from comparand.store.corrections import file_name
from comparand.summary.types import Quote, Summary
from comparand.text.redaction import redact_addresses

_ESCAPED = re.compile(r"&(?:amp;)?(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,31});|<br\s?/?>", re.IGNORECASE)
# The bulk of a summary, which holds no names.
_SPANS = frozenset({"passages", "marks", "reasons", "context"})
# A note may name a file that is none of the run's, as one on a correction does.
_FOLDERS = re.compile(r"(?<![^\s“(])(?:[A-Za-z]:)?(?:[^\s/\\“]*[/\\])+(?=[^\s/\\]+\.[a-z]{2,7}\b)")


def for_display(summary: Summary) -> Summary:
    """A copy of `summary`. Two files of one name become "reviews.csv (1)" and "reviews.csv (2)"."""
    names = file_names(_sources(summary))
    longest_first = sorted(names, key=len, reverse=True)

    def without_folders(text: str) -> str:
        for source in longest_first:
            text = text.replace(source, names[source]) if source != file_name(source) else text
        return redact_addresses(_FOLDERS.sub("", text))

    def shown(value: Any, key: str) -> Any:
        if isinstance(value, list):
            return [shown(item, key) for item in value]
        if isinstance(value, dict):
            return {name: item if name in _SPANS else shown(item, name) for name, item in value.items()}
        return texts[key](value) if isinstance(value, str) and key in texts else value

    texts: dict[str, Callable[[str], str]] = {
        **dict.fromkeys(("source", "sources"), lambda source: names.get(source, source)),
        **dict.fromkeys(("product", "rival", "version"), cache(redact_addresses)),
        "notes": without_folders,
    }
    result = cast(Summary, shown(summary, ""))
    result["model"]["name"] = file_name(summary["model"]["name"].rstrip("/\\"))
    if result["llm"]:
        result["llm"]["model"] = file_name(result["llm"]["model"])
    if result["filter"]:
        result["filter"]["text"] = without_folders(result["filter"]["text"])
    result["quotes"] = list(map(without_entities, result["quotes"]))
    return result


def readable(words: str) -> str:
    """A reviewer's phrase with its entities decoded."""
    return _ESCAPED.sub(_decoded, words)


def _sources(summary: Summary) -> Iterator[str | None]:
    yield from (each["source"] for each in summary["sources"])
    yield from summary["added"]["sources"] if summary["added"] else ()
    yield from (row["source"] for view in summary["views"] for row in view["files"]["rows"])
    yield from (quote["source"] for quote in summary["quotes"])


def file_names(sources: Iterable[str | None]) -> dict[str, str]:
    names = {source: redact_addresses(file_name(source)) for source in sources if source}
    repeats = Counter(names.values())
    # The run's own name for a source may already end in a number.
    taken = set(repeats)
    for source, name in names.items():
        if repeats[name] > 1:
            names[source] = next(label for number in count(1) if (label := f"{name} ({number})") not in taken)
            taken.add(names[source])
    return names


def _decoded(match: re.Match[str]) -> str:
    if match[0].startswith("<"):
        return "\n"
    # Exports often escape twice. What is no entity stays as it was written.
    character = html.unescape(html.unescape(match[0]))
    return character if len(character) == 1 else match[0]


def without_entities(quote: Quote) -> Quote:
    """`quote` with its passages decoded, and its marks moved along."""
    if not any(_ESCAPED.search(passage["text"]) for passage in quote["passages"]):
        return quote
    quote = copy.deepcopy(quote)
    spans: list[Any] = [span for vote in quote["votes"] for span in (*vote["marks"], *vote.get("reasons", ()))]
    spans += filter(None, quote["context"].values())
    for place, passage in enumerate(quote["passages"]):
        ends, lost = [], [0]
        for match in _ESCAPED.finditer(passage["text"]):
            ends.append(match.end())
            lost.append(lost[-1] + len(match[0]) - len(_decoded(match)))
        if lost[-1]:
            passage["text"] = readable(passage["text"])
            for span in spans:
                if span[0] == place:
                    span[1:3] = (offset - lost[bisect_right(ends, offset)] for offset in span[1:3])
    return quote
