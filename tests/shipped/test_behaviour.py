"""What the shipped models must get right, on invented sentences."""

from pathlib import Path

import pytest

from comparand import Against, Catalog, Review, read_reviews
from comparand.model.models import Models

EXAMPLE = Path(__file__).parents[2] / "examples" / "reviews.csv"
BOTH_NAMED = [
    "{a} is much better than {b}.",
    "{b} is worse than {a} in every way.",
    "{a} has fewer ads than {b}.",
    "{b} is not as reliable as {a}.",
    "I prefer {a} to {b}.",
    "Bye {b}, hello {a}!",
    "{b}的续航没有{a}好。",
]


def verdicts(analyzer, text, product="Tunely", rivals=("Bopbox", "Wavo")):
    lines = analyzer.analyze([text], product=product, rivals=rivals)
    return {line.rival or line.against: line.preferred for line in lines if line.against}


@pytest.mark.parametrize("template", BOTH_NAMED)
def test_swapping_the_names_flips_the_winner(analyzer, template):
    assert verdicts(analyzer, template.format(a="Tunely", b="Bopbox")) == {"Bopbox": "CURRENT"}
    assert verdicts(analyzer, template.format(a="Bopbox", b="Tunely")) == {"Bopbox": "OTHER"}


@pytest.mark.parametrize(
    ("text", "aspects"),
    [
        ("Too many ads, going back to Bopbox.", ["ads"]),
        ("Bye Tunely, hello Bopbox!", [None]),
    ],
)
def test_an_indirect_comparison_says_what_it_rests_on(analyzer, text, aspects):
    lines = analyzer.analyze([text], product="Tunely", rivals=["Bopbox"])
    assert [(line.aspect and line.aspect.text, line.opinion) for line in lines] == [(each, None) for each in aspects]


def test_the_number_of_threads_changes_nothing():
    sentences = [review.text for review in read_reviews(EXAMPLE)][:80]
    assert Models(threads=1).read(sentences) == Models(threads=3).read(sentences)


@pytest.mark.parametrize("template", BOTH_NAMED[:6])
def test_renaming_the_products_changes_nothing(analyzer, template):
    def decision(a, b):
        line = next(analyzer.analyze([template.format(a=a, b=b)], product=a, rivals=[b]))
        return line.preferred, line.switch, line.explicit, line.confidence

    assert decision("Tunely", "Bopbox") == decision("Awful Mess", "Perfect 10")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bopbox better", {"Bopbox": "OTHER"}),
        ("better than bopbox", {"Bopbox": "CURRENT"}),
        ("Not as good as Bopbox.", {"Bopbox": "OTHER"}),
        ("Bopbox is not as good.", {"Bopbox": "CURRENT"}),
        ("About the same as Bopbox.", {"Bopbox": "NONE"}),
        ("way beter then bopbx love it", {"Bopbox": "CURRENT"}),
        ("keeps crashing no support at all just use wavo instead", {"Wavo": "OTHER"}),
        ("It sounds better than Bopbox but is slower than Wavo.", {"Bopbox": "CURRENT", "Wavo": "OTHER"}),
        ("Worse than Bopbox, though better than Wavo.", {"Bopbox": "OTHER", "Wavo": "CURRENT"}),
        ("It pairs with my Wavo phone in seconds.", {}),
        ("Best app ever!", {}),
        ("The old version was much better.", {"earlier": "OTHER"}),
        ("Far better than any other music app I have tried.", {"others": "CURRENT"}),
        ("比Bopbox流畅，但是没有Wavo省电。", {"Bopbox": "CURRENT", "Wavo": "OTHER"}),
        ("性价比很高，物流也比较快。", {}),
    ],
)
def test_verdicts(analyzer, text, expected):
    assert verdicts(analyzer, text) == expected


def test_switches_and_explicitness(analyzer):
    reviews = ["I switched from Bopbox to this app and love it.", "Switching to Bopbox."]
    lines = {line.row: line for line in analyzer.analyze(reviews, product="Tunely", rivals=["Bopbox"])}
    assert [(line.switch, line.explicit) for line in lines.values()] == [("to", True), ("from", False)]


def test_a_sibling_is_no_rival_and_a_title_names_its_brand(analyzer):
    catalog = Catalog({"Zenta": [], "Zip": [], "Wavo": []}, {"Zenta": ["Zenta", "Zip"]})
    review = Review(title="Much better than my Zip", text="Wavo is cheaper. 比Wavo贵。", product="Zenta Z4 64 GB")
    lines = list(analyzer.analyze([review], catalog=catalog))
    assert {line.product for line in lines} == {"Zenta"}
    assert {(line.field, line.against, line.rival, line.preferred) for line in lines} == {
        ("title", Against.EARLIER, None, "CURRENT"),
        ("text", Against.RIVAL, "Wavo", "OTHER"),
    }


def test_min_confidence_only_drops_and_the_gate_loses_little(analyzer):
    reviews = list(read_reviews(EXAMPLE))[:120]

    def votes(**options):
        lines = analyzer.analyze(reviews, rivals=["Notewell", "Jotterly", "Papyra", "Inkdeck"], **options)
        return {(line.row, line.against, line.rival) for line in lines if line.against}

    everything, gated = votes(gate=False), votes()
    assert set() < votes(min_confidence=0.9) < gated <= everything
    assert len(gated) >= 0.95 * len(everything)


def test_discovery_finds_the_invented_rivals_and_nothing_else(analyzer):
    assert set(analyzer.discover(read_reviews(EXAMPLE)).products) == {"Notewell", "Jotterly", "Papyra", "Inkdeck"}


def test_discovery_merges_no_ordinary_word_into_a_name(analyzer):
    reviews = ["Much better than my EarPods."] * 30 + ["These earbuds fit well, better than other earbuds."] * 30
    reviews += ["Louder than Earbuds."]
    assert analyzer.discover(reviews, product="Zenta").products == {"EarPods": (), "Zenta": ()}
