"""A run's second opinion: asking the LLM, and writing its verdicts as parts beside each shard's own."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace

from comparand.catalog.names import NameFinder
from comparand.judging.llm.asking import Answers, Confirm, ask
from comparand.judging.llm.endpoint import Endpoint
from comparand.judging.llm.opinions import Candidate
from comparand.judging.results import JudgedReview
from comparand.records import Against, Comparison, Preference, Preferred, Review, SkipReason, Span, Switch, Verdict
from comparand.run.folder import ANSWERS
from comparand.run.workspace import Workspace
from comparand.store.database import Connection, Row, rows, scan, scratch
from comparand.store.manifest import Llm, Manifest, Shard
from comparand.store.rows import JudgedRows, read_records
from comparand.store.schema import LLM_TABLES, SPANS, TABLES
from comparand.store.store import write_parts

log = logging.getLogger(__name__)

_ENUMS = {"against": Against, "preference": Preference, "preferred": Preferred, "switch": Switch}


@dataclass(frozen=True)
class SecondOpinion:
    """With no `endpoint` nothing is sent, and only the stored answers of `llm` are laid over the run."""

    llm: Llm
    endpoint: Endpoint | None = None
    limit: int | None = None
    confirm: Confirm | None = None

    def added_to(
        self,
        manifest: Manifest,
        workspace: Workspace,
        finder: NameFinder,
        topics: list[str],
        progress: Callable[[str, int, int | None], None],
    ) -> Manifest:
        """`manifest`, whose shards are all judged, with the LLM's parts made afresh. The LLM is offered `topics`."""
        answers = Answers(self.llm.model, self.llm.url, workspace.state / ANSWERS)

        # The shards are read once for the questions and again for the answers, so that only questions stay in memory.
        def candidates(step: str) -> Iterator[tuple[Shard, dict[int, Candidate]]]:
            for done, shard in enumerate(manifest.shards):
                progress(step, done, len(manifest.shards))
                local = _local_results(connection, workspace, shard)
                found = {key: Candidate.of(judged, finder, taught=taught) for key, judged, taught in local}
                yield shard, {key: candidate for key, candidate in found.items() if candidate}

        with scratch() as connection:
            if self.endpoint:
                chosen = (each for _, some in candidates("Choosing reviews for the LLM") for each in some.values())
                ask(
                    self.endpoint,
                    answers,
                    ((each.confidence, each.question) for each in chosen),
                    topics,
                    limit=self.limit,
                    confirm=self.confirm,
                    progress=lambda done, total: progress("Asking the LLM", done, total),
                )
            shards, statuses = [], Counter[str]()
            for shard, some in candidates("Applying the LLM's answers"):
                tables = _tables(some, answers, manifest)
                statuses.update(row["status"] for row in tables["opinions"])
                parts = {table: part for table, part in shard.parts.items() if table not in LLM_TABLES}
                parts |= write_parts(connection, workspace.state, workspace.path / str(shard.first), tables)
                shards.append(shard.model_copy(update={"parts": parts}))
        if self.endpoint is None and statuses["unanswered"]:
            log.warning(
                "This run has a second opinion from %s, but a call sends nothing unless it names an LLM. "
                "Reviews that it has not seen: %s.",
                self.llm.model,
                f"{statuses['unanswered']:,}",
            )
        return manifest.model_copy(update={"shards": shards, "llm": self.llm})


def _tables(candidates: dict[int, Candidate], answers: Answers, manifest: Manifest) -> dict[str, list[Row]]:
    judged, opinions = JudgedRows(), []
    for key, candidate in candidates.items():
        digest = candidate.question.digest
        if (answer := answers.known.get(digest)) is None:
            opinions.append({"review": key, "status": "unusable" if digest in answers.known else "unanswered"})
            continue
        result = candidate.judged(answer, manifest.catalog)
        judged.add(key, result)
        agreed, compared = candidate.agreement(result)
        opinions.append({"review": key, "status": "answered", "agreed": agreed, "compared": compared})
    return {f"llm_{table}": content for table, content in judged.tables.items() if content} | {"opinions": opinions}


def _local_results(
    connection: Connection, workspace: Workspace, shard: Shard
) -> Iterator[tuple[int, JudgedReview, bool]]:
    """Each review's key, what the local model stored for it but the reasons, and whether its language is taught."""

    def table(name: str) -> str:
        return scan([workspace.state / shard.parts[name].path], TABLES[name])

    def by_review(name: str) -> dict[int, list[Row]]:
        found = defaultdict(list)
        for row in rows(connection, f"FROM {table(name)}"):
            found[row["review"]].append(row)
        return found

    outcomes, verdicts, lines = by_review("outcomes"), by_review("verdicts"), by_review("comparisons")
    for key, record in read_records(connection, table("reviews")):
        (outcome,) = outcomes[key]
        if isinstance(record, Review) and outcome["skip_reason"] in (None, SkipReason.UNSUPPORTED_LANGUAGE):
            review = replace(record, product=outcome["product"])
            judged = JudgedReview(
                review,
                tuple(Comparison(**_arguments(Comparison, row, review), topic=None) for row in lines[key]),
                tuple(Verdict(**_arguments(Verdict, row, review)) for row in verdicts[key]),
                unlisted=tuple(outcome["unlisted"] or ()),
                language=outcome["language"] or outcome["skip_detail"],
                likelihood=outcome["likelihood"] or 0.0,
            )
            yield key, judged, outcome["skip_reason"] is None


def _arguments(record: type[Comparison] | type[Verdict], row: Row, review: Review) -> Row:
    """The fields of `record` that a stored row or its review has."""
    values = {name: getattr(review, name) for name in ("source", "row", "review_id", "product", "date", "rating")} | row
    values |= {name: kind(row[name]) for name, kind in _ENUMS.items() if row.get(name)}
    values |= {name: _span(**row[name]) for name in SPANS if row.get(name)}
    return {field.name: values[field.name] for field in fields(record) if field.name in values}


def _span(text: str, start: int, end: int, parts: Sequence[Sequence[int]] | None) -> Span:
    return Span(text, start, end, tuple((first, last) for first, last in parts or ()))
