"""The topics that a review touches anywhere, for votes on competitors that state no reason."""

from comparand.store.database import create, insert, tuples
from comparand.store.selection import Selection
from comparand.text.redaction import redacted_part
from comparand.topics.matching import without_names

FIELDS = ("title", "text", "pros", "cons")

# A review that touches no topic has one row with none, which marks it as searched.
_COLUMNS = {
    "review": "BIGINT",
    "position": "INTEGER",
    "topic": "VARCHAR",
    "field": "VARCHAR",
    "start": "INTEGER",
    "end": "INTEGER",
    "word": "VARCHAR",
}
_UNSEARCHED = f"""
SELECT review, {", ".join(FIELDS)} FROM stored.reviews WHERE review IN (
    SELECT review FROM verdicts ANTI JOIN verdict_topics USING (vote) ANTI JOIN resolved.context USING (review)
    WHERE competitive
)
"""


def find_context(selection: Selection) -> None:
    """Add the table `context`: the first word on each topic. The view keeps what is found for later filters."""
    view = selection.view

    def found(review: int, *texts: str) -> list[tuple[object, ...]]:
        places: dict[str, tuple[object, ...]] = {}
        for field, text in zip(FIELDS, texts, strict=True):
            for topic, span in view.topics.find(without_names(text, view.edit.names)).items() if text else ():
                places.setdefault(topic, (field, *span, redacted_part(text, *span).lower()))
        rows = [(review, position, topic, *place) for position, (topic, place) in enumerate(places.items())]
        return rows or [(review, *[None] * (len(_COLUMNS) - 1))]

    with view.lock, view.cursor() as writer:
        if not view.cache.get("context"):
            create(writer, "resolved.context", _COLUMNS)
            view.cache["context"] = True
        writer.begin()
        rows = (row for review in tuples(selection.sql, _UNSEARCHED) for row in found(*review))
        insert(writer, "resolved.context", _COLUMNS, rows)
        writer.commit()
    selection.sql.execute(
        "CREATE TEMP TABLE context AS FROM resolved.context SEMI JOIN verdicts USING (review) WHERE topic IS NOT NULL"
    )
