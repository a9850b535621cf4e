from dataclasses import replace

from summary.invented import CATALOG, THEM, said, summary_of

from comparand.catalog.catalog import Catalog
from comparand.records import Reason
from comparand.store.corrections import Correction

TEXT = "It crashes daily. " + "Some words. " * 100 + "Endless commercials. The icon is odd. Going to Bopbox."


def with_reasons(**topics):
    finding = said(TEXT, "Bopbox", THEM, sentence="Going to Bopbox.")
    reasons = [Reason("text", word, at := TEXT.index(word), at + len(word), topic) for word, topic in topics.items()]
    verdict = replace(finding.verdicts[0], reasons=tuple(reasons))
    return replace(finding, verdicts=(verdict,), vectors=dict.fromkeys(topics, (0.6, 0.8)))


FINDING = with_reasons(crashes="reliability", commercials="marketing", icon=None)


def losses(summary):
    return {row["topic"]: row["losses"] for row in summary["views"][0]["topics"]}


def test_reasons_anywhere_in_the_review_are_counted_and_marked():
    summary = summary_of([FINDING])
    assert losses(summary) == {"ads": 1, "reliability": 1, "other aspects": 1}
    (quote,) = summary["quotes"]
    reasons = quote["votes"][0]["reasons"]
    assert [(quote["passages"][at]["text"][start:end], topic) for at, start, end, topic in reasons][:2] == [
        ("crashes", "reliability"),
        ("commercials", "ads"),
    ]
    assert [quote["passages"][at]["text"][start:end] for at, start, end, _ in reasons[2:]] == ["icon"]


def test_a_catalog_without_topics_takes_the_learned_ones():
    assert losses(summary_of([FINDING], Catalog(CATALOG.products))) == {
        "reliability": 1,
        "marketing": 1,
        "other aspects": 1,
    }


def test_a_corrected_votes_reasons_go_to_the_new_winner():
    summary = summary_of([FINDING], corrections=[Correction("reviews.csv", "1", "Bop", "CURRENT")])
    assert [(row["wins"], row["losses"]) for row in summary["views"][0]["topics"]] == [(1, 0)] * 3
