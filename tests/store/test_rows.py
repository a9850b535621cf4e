import pytest

from comparand import Against, Preferred, Review, Span, Verdict
from comparand.judging.results import JudgedReview
from comparand.records import Comparison, Reason
from comparand.store.rows import JudgedRows


def quote(text, reason):
    """That of a verdict whose line is the last sentence, and whose reason is in the text."""
    shared = {"source": None, "row": 1, "product": None, "date": None, "rating": None, "switch": None}
    shared |= {"against": Against.RIVAL, "rival": "Bopbox", "preferred": Preferred.OTHER, "confidence": 0.9}
    absent = dict.fromkeys(["review_id", "subject", "object", "aspect", "opinion", "preference", "mention", "topic"])
    line = Comparison(
        **absent, explicit=False, field="text", sentence=Span.of(text, text.index("Going"), len(text)), **shared
    )
    at = text.index(reason)
    verdict = Verdict(reasons=(Reason("text", reason, at, at + len(reason), None),), **shared)
    rows = JudgedRows()
    rows.add(1, JudgedReview(Review(text=text), (line,), (verdict,)))
    return rows.tables["verdicts"][0]["quote"]


@pytest.mark.parametrize(
    ("reason", "wanted"),
    [
        ("ads", "Too many ads. … Going to Bopbox."),
        ("crashes", "It crashes daily. Going to Bopbox."),
        ("Bopbox", "Going to Bopbox."),
    ],
)
def test_a_votes_quote_has_the_sentence_of_its_reason(reason, wanted):
    assert quote("Hello all. Too many ads. It crashes daily. Going to Bopbox.", reason) == wanted
