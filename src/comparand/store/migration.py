"""Opening a run folder of format 1, which kept its comparing reviews as gzip lines and only counted the rest.

The folder itself is never changed: its tables are rebuilt in a temporary one.
"""

import datetime
import gzip
import hashlib
import json
import shutil
import tempfile
import weakref
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, repeat, zip_longest
from pathlib import Path
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.errors import DamagedError
from comparand.files import json_line, sha256
from comparand.judging.results import JudgedReview
from comparand.judging.votes import reasons_of, votes_of
from comparand.records import Against, Comparison, Preference, Preferred, Review, Span, Switch, Verdict
from comparand.store.database import Row, scratch
from comparand.store.manifest import Manifest, Settings, Shard, Source
from comparand.store.rows import JudgedRows, lines_of, review_row
from comparand.store.schema import SPANS
from comparand.store.store import Store, write_parts
from comparand.topics.matching import TopicFinder

RESULTS = "results"
_SHARD_RECORDS = 2_000
# Format 1 stored each record as the list of these values.
_REVIEW = ("text", "title", "pros", "cons", "source", "row", "review_id", "product", "date", "rating", "version")
_COMPARISON = (
    *("source", "row", "review_id", "product", "date", "rating", "field"),
    *("sentence", "subject", "object", "aspect", "opinion", "preference", "against", "rival", "mention"),
    *("preferred", "explicit", "topic", "switch", "confidence"),
)
_VERDICT = ("source", "row", "product", "date", "rating", "against", "rival", "preferred", "switch", "confidence")
_RESTORE: dict[str, Any] = {
    "date": datetime.date.fromisoformat,
    "preference": Preference,
    "against": Against,
    "preferred": Preferred,
    "switch": Switch,
    **dict.fromkeys(SPANS, lambda span: Span(span[0], span[1], span[2], tuple(map(tuple, span[3])))),
}
_NOT_READING = {*Settings.model_fields, "device", "version"}


def settings_of(call: dict[str, Any], model: str | None = None) -> Settings:
    """The settings in a format 1 `run.json`, which names its model by fingerprint only."""
    reading = {key: value for key, value in call.items() if key not in _NOT_READING and value is not None}
    return Settings.model_validate({**call, "model": model, "reading": reading})


def migrate(state: Path, call: dict[str, Any]) -> Store:
    """The store of the finished format 1 run in `state`. Its files go when it is garbage-collected."""
    folder = Path(tempfile.mkdtemp(prefix="comparand-"))
    try:
        store = _migrated(state / RESULTS, call, folder)
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, ValueError | LookupError | TypeError):
            raise DamagedError(f"{state / RESULTS} is damaged.") from error
        raise
    weakref.finalize(store, shutil.rmtree, folder, ignore_errors=True)
    return store


def _migrated(results: Path, call: dict[str, Any], folder: Path) -> Store:
    tally, facts = _lines(results / "totals.jsonl.gz")
    catalog = Catalog.load(results / "catalog.toml")
    if list(catalog.products) != list(facts["searched"]):
        raise DamagedError(f"{results / 'catalog.toml'} is damaged.")
    sources = [Source(**each, given=each["source"], digest="") for each in facts["sources"]]
    numbers = {source.source: number for number, source in reversed(list(enumerate(sources)))}
    topics, verdicts_file, shards, key = TopicFinder(catalog), hashlib.sha256(), list[Shard](), 0
    with scratch() as connection:
        for findings in _shards(results, facts["reviews"]):
            reviews, judged, first = [], JudgedRows(), key
            for review, lines, verdicts, _ in findings:
                for verdict in verdicts:
                    verdicts_file.update(json_line(dict(zip(_VERDICT, verdict, strict=True))))
                finding = _finding(review, lines, verdicts)
                reviews.append(review_row(key, numbers.get(finding.review.source or "", 0), finding.review))
                _add(judged, key, finding, topics)
                key += 1
            parts = write_parts(connection, folder, folder / str(first), {"reviews": reviews, **judged.tables})
            shards.append(Shard(first=first, records=key - first, parts=parts))
        totals = [
            {"product": product, "source": source, "source_number": numbers.get(source or ""), **row}
            for product, source, counts in (*tally["groups"], (None, None, tally["overflow"]))
            for row in _totals(counts)
        ]
        totals += ({"skip_reason": reason, "reviews": count} for reason, count in facts["reviews"]["skipped"].items())
        unlisted = [{"name": name, "reviews": count, "first": n} for n, (name, count) in enumerate(tally["unlisted"])]
        counts = write_parts(connection, folder, folder / "all", {"totals": totals, "unlisted": unlisted})
    manifest = Manifest(
        settings=settings_of(call, facts["model"]["name"]),
        model=facts["model"],
        version=call["version"],
        catalog=catalog,
        sources=sources,
        shards=shards,
        counts=counts,
    )
    exported = {"verdicts.jsonl": verdicts_file.hexdigest(), "catalog.toml": sha256(results / "catalog.toml")}
    return Store(folder, manifest, exported)


def _lines(path: Path) -> Iterator[Any]:
    try:
        with gzip.open(path) as file:
            for line in file:
                yield json.loads(line.decode(errors="surrogatepass"))
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
        raise DamagedError(f"{path} is missing or damaged.") from error


def _shards(results: Path, reviews: dict[str, Any]) -> Iterator[list[Any]]:
    """The findings, some thousands at a time. A file cut between two lines is noticed by its twin's length."""
    findings, skipped = results / "findings.jsonl.gz", results / "skipped.jsonl.gz"
    gathered: list[Any] = []
    shards = skips = 0
    for found, left_out in zip_longest(_lines(findings), _lines(skipped)):
        if found is None or left_out is None:
            raise DamagedError(f"{findings if found is None else skipped} is missing or damaged.")
        shards, skips = shards + 1, skips + len(left_out)
        gathered += found
        if len(gathered) >= _SHARD_RECORDS:
            yield gathered
            gathered = []
    if shards * _SHARD_RECORDS < reviews["read"] or skips != reviews["read"] - reviews["analyzed"]:
        raise DamagedError(f"{findings} is missing or damaged.")
    if gathered:
        yield gathered


def _fields(names: Iterable[str], values: Iterable[Any]) -> dict[str, Any]:
    pairs = zip(names, values, strict=True)
    return {name: _RESTORE[name](value) if value is not None and name in _RESTORE else value for name, value in pairs}


def _finding(review: list[Any], lines: list[Any], verdicts: list[Any]) -> JudgedReview:
    finding = JudgedReview(
        Review(**_fields(_REVIEW, review)), tuple(Comparison(**_fields(_COMPARISON, line)) for line in lines)
    )
    decided = (Verdict(**_fields(_VERDICT, verdict)) for verdict in verdicts)
    return replace(finding, verdicts=tuple(replace(v, reasons=reasons_of(lines_of(finding, v))) for v in decided))


def _add(judged: JudgedRows, key: int, finding: JudgedReview, topics: TopicFinder) -> None:
    """Format 1 decided each topic's winner by a vote among the lines that state it. Its reasons keep that winner."""
    before = len(judged.tables["reasons"])
    judged.add(key, finding)
    judged.tables["outcomes"][-1]["language"] = None
    winners: dict[tuple[int, str, int], Preferred] = {}
    for number, verdict in enumerate(finding.verdicts):
        by_topic: defaultdict[str | None, list[Comparison]] = defaultdict(list)
        for line in lines_of(finding, verdict):
            if (topic := topics.topic_of_comparison(line)) or line.aspect:
                by_topic[topic].append(line)
        for stating in by_topic.values():
            winner = votes_of(stating)[0].preferred
            spans = ((line.field, line.aspect or line.opinion) for line in stating)
            winners |= {(number, field, span.start): winner for field, span in spans if span}
    for row in judged.tables["reasons"][before:]:
        if winner_of_topic := winners.get((row["verdict"], row["field"], row["start"])):
            row["preferred"] = (
                None if winner_of_topic == finding.verdicts[row["verdict"]].preferred else winner_of_topic
            )


def _totals(counts: dict[str, Any]) -> Iterator[Row]:
    """Rows whose sums by date, by stars and by version are the stored ones. How those combine was never stored."""
    first, last = counts["span"] or ("", "")
    dates = ((max(date, first), reviews) for date, reviews in counts["dates"].items())
    columns = {"date": dates, "stars": counts["stars"], "version": counts["versions"]}
    runs = {name: chain(pairs, repeat((None, counts["reviews"]))) for name, pairs in columns.items()}
    current = {name: next(run) for name, run in runs.items()}
    left = counts["reviews"]
    while left:
        size = min(left, *(reviews for _, reviews in current.values()))
        yield {name: value for name, (value, _) in current.items()} | {"monthly": counts["monthly"], "reviews": size}
        left -= size
        for name, (value, reviews) in current.items():
            current[name] = (value, reviews - size) if reviews > size else next(runs[name])
    if last:
        yield {"date": last, "monthly": counts["monthly"], "reviews": 0}
