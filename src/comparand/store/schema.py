"""The stored tables. A change to them needs a new `FORMAT_VERSION` and a migration.

`review` is the key of a record, and sorts in input order. `verdict` numbers the verdicts of one review.
"""

from collections.abc import Mapping

FORMAT_VERSION = 2
LONGEST_LABEL = 80

Columns = Mapping[str, str]

SPANS = ("sentence", "subject", "object", "aspect", "opinion", "mention")
_SPAN = 'STRUCT(text VARCHAR, start INTEGER, "end" INTEGER, parts INTEGER[][])'

TABLES: dict[str, Columns] = {
    # Every record as it was read. `skip_reason` is the reader's.
    "reviews": {
        "review": "BIGINT",
        "source_number": "INTEGER",
        "source": "VARCHAR",
        "row": "BIGINT",
        "review_id": "VARCHAR",
        "product": "VARCHAR",
        "date": "DATE",
        "rating": "DOUBLE",
        "version": "VARCHAR",
        "language": "VARCHAR",
        "categories": "MAP(VARCHAR, VARCHAR)",
        "title": "VARCHAR",
        "text": "VARCHAR",
        "pros": "VARCHAR",
        "cons": "VARCHAR",
        "characters": "INTEGER",
        "digest": "VARCHAR",
        "digest_characters": "INTEGER",
        "sample_key": "UINTEGER",
        "skip_reason": "VARCHAR",
        "skip_detail": "VARCHAR",
    },
    # What became of each record: its canonical product, and the language that it was read in or why it was skipped.
    "outcomes": {
        "review": "BIGINT",
        "product": "VARCHAR",
        "language": "VARCHAR",
        "unlisted": "VARCHAR[]",
        "likelihood": "DOUBLE",
        "skip_reason": "VARCHAR",
        "skip_detail": "VARCHAR",
    },
    # `spellings` are the mentions in its lines, by which a verdict follows catalog edits. `quote` is redacted.
    "verdicts": {
        "review": "BIGINT",
        "verdict": "INTEGER",
        "against": "VARCHAR",
        "rival": "VARCHAR",
        "preferred": "VARCHAR",
        "switch": "VARCHAR",
        "confidence": "DOUBLE",
        "judge": "VARCHAR",
        "spellings": "VARCHAR[]",
        "sentences": "INTEGER",
        "quote": "VARCHAR",
    },
    # `phrase` is `text` redacted and in lower case. An `implied` reason is an opinion with no aspect, and counts only
    # if it has a topic. `preferred` is null unless the winner on this point is not the verdict's.
    "reasons": {
        "review": "BIGINT",
        "verdict": "INTEGER",
        "position": "INTEGER",
        "field": "VARCHAR",
        "text": "VARCHAR",
        "start": "INTEGER",
        "end": "INTEGER",
        "phrase": "VARCHAR",
        "learned": "VARCHAR",
        "implied": "BOOLEAN",
        "preferred": "VARCHAR",
        "spelling": "VARCHAR",
        "vector": "FLOAT[]",
    },
    # `verdict` is null where the product takes no part. `label` is the mention redacted and in lower case.
    # `learned` is the topic of the reason that its aspect or opinion is part of.
    "comparisons": {
        "review": "BIGINT",
        "verdict": "INTEGER",
        "position": "INTEGER",
        "field": "VARCHAR",
        **dict.fromkeys(SPANS, _SPAN),
        "label": "VARCHAR",
        "learned": "VARCHAR",
        "preference": "VARCHAR",
        "against": "VARCHAR",
        "rival": "VARCHAR",
        "preferred": "VARCHAR",
        "explicit": "BOOLEAN",
        "switch": "VARCHAR",
        "confidence": "DOUBLE",
    },
    # The reviews that are worth a second opinion. `status` is `answered`, `unusable` or `unanswered`. Of the `compared`
    # counterparts that either judge has a verdict on, they name the same winner on `agreed`.
    "opinions": {"review": "BIGINT", "status": "VARCHAR", "agreed": "INTEGER", "compared": "INTEGER"},
    # Only a run migrated from format 1 has these two, as it kept no row for a review that compared nothing.
    "totals": {
        "product": "VARCHAR",
        "source_number": "INTEGER",
        "source": "VARCHAR",
        "date": "DATE",
        "monthly": "BOOLEAN",
        "stars": "INTEGER",
        "version": "VARCHAR",
        "skip_reason": "VARCHAR",
        "reviews": "BIGINT",
    },
    "unlisted": {"name": "VARCHAR", "reviews": "BIGINT", "first": "BIGINT"},
}
JUDGED_TABLES = ("outcomes", "verdicts", "reasons", "comparisons")
# For the reviews in `llm_outcomes`, the LLM's rows stand in for the local model's.
TABLES |= {f"llm_{table}": TABLES[table] for table in JUDGED_TABLES}
LLM_TABLES = ("opinions", *(f"llm_{table}" for table in JUDGED_TABLES))
