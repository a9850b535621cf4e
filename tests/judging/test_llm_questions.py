import json

import pytest
from run.llm_server import verdict

from comparand import Catalog, Review
from comparand.catalog.names import NameFinder
from comparand.judging.llm.opinions import LONGEST_REVIEW, Candidate
from comparand.judging.results import JudgedReview

FINDER = NameFinder(Catalog({"Tunely": [], "Lumo Music": ["lumo"], "Brill": []}))


def candidate(text, likelihood=0.0, **fields):
    local = JudgedReview(Review(text=text, product="Tunely", **fields), likelihood=likelihood)
    return Candidate.of(local, FINDER, taught=True)


def answer(text, *verdicts, **fields):
    return candidate(text, **fields).question.answer(json.dumps({"verdicts": verdicts}), ["ads"])


def test_a_review_with_no_verdict_is_asked_about_if_it_names_a_rival_or_nearly_compares():
    assert candidate("Paid with Brill.").confidence == 1
    assert candidate("It was different once.", 0.75).confidence == 0.25
    assert candidate("Tunely is fine.", 0.4) is None
    assert candidate("Write to ann@brill.com today.") is None
    assert candidate("Brill. " + "a" * LONGEST_REVIEW) is None


def test_names_are_sent_as_the_review_writes_them():
    asked = json.loads(candidate("TUNELY beats lumo.").question.messages([])[-1]["content"])
    assert asked == {"product": "TUNELY", "rivals": ["lumo"], "review": {"text": "TUNELY beats lumo."}}


@pytest.mark.parametrize(
    ("text", "reason", "found"),
    [
        ("Downloads fail, 😡 Ads too. Brill wins.", "ads", ("text", 18, 21)),
        ("It crashes. Brill wins.", "crash", ("text", 3, 10)),
        ("I can’t\n skip. Brill wins.", "can't skip", ("text", 2, 13)),
        ("Brill的信号更好", "信号", ("text", 6, 8)),
        ("Mail ann@example.com (ads). Brill wins.", "(ads)", ("text", 21, 26)),
        ("Brill wins.", "Pricey", ("title", 0, 6)),
    ],
)
def test_a_reason_is_found_at_its_offsets_in_the_original(text, reason, found):
    (answered,) = answer(text, verdict("Brill", reasons=[(reason, "Ads")]), title="Pricey")
    assert answered.reasons == [(*found, "ads")]


def test_a_whole_sentence_is_no_reason_but_leaves_the_verdict_usable():
    text = "The sound is far better than on Brill."
    (answered,) = answer(text, verdict("Brill", reasons=[(text, None)]))
    assert answered.reasons == []


@pytest.mark.parametrize(
    "verdicts",
    [
        [verdict("Lumo Music")],
        [verdict("Tunely")],
        [verdict("Brill", "BETTER")],
        [verdict("Brill"), verdict("brill", "CURRENT")],
        [verdict("Brill", reasons=[("ads", None)])],
        [verdict("Brill", reasons=[("••••", None), ("", None), ("example", None)])],
        ["Brill"],
    ],
)
def test_an_answer_that_fails_a_check_is_unusable(verdicts):
    assert answer("Tunely downloads less than Brill, says ann@example.com", *verdicts) is None


@pytest.mark.parametrize("wrapping", ["```json\n%s\n```", "<think>Is {it}?</think>\n%s", "Here it is: %s Enjoy!"])
def test_json_is_found_in_a_reply_that_ignores_the_schema(wrapping):
    reply = wrapping % '{"verdicts": [{"counterpart": "Lumo Music", "preferred": "OTHER", "switch": null}]}'
    (answered,) = candidate("Use lumo.").question.answer(reply, [])
    assert (answered.counterpart, answered.preferred, answered.switch) == ("lumo", "OTHER", None)
