"""What the shipped English judge must get right on whole reviews, all invented."""

import pytest

from comparand import Review

RIVALS = ["Bopbox", "Wavo"]
KNOWN_WRONG = pytest.mark.xfail(reason="a failure that the model card lists", strict=True)


def verdicts(analyzer, review, rivals=RIVALS):
    return {each.rival or each.against: each for each in analyzer.verdicts([review], product="Tunely", rivals=rivals)}


def winners(analyzer, review, rivals=RIVALS):
    return {name: verdict.preferred for name, verdict in verdicts(analyzer, review, rivals).items()}


def topics(verdict):
    return {reason.topic for reason in verdict.reasons}


@pytest.mark.parametrize(
    "text",
    [
        "Flew from Bopbox to Wavo on Tuesday. The crew were rude and the seats were filthy.",
        "Bought two tubs at Bopbox on my way home. Far too sweet for me.",
        "I listen to Bopbox every morning on this app and never miss an episode.",
        pytest.param("I listen to the Bopbox podcast every morning and it never skips. Great app.", marks=KNOWN_WRONG),
        "Crashes all the time on my Bopbox tablet. Please fix it.",
        "The parcel was handed to Bopbox for delivery and came two weeks late.",
        "We have flown with both Bopbox and Wavo over the years. This trip was to see family.",
    ],
)
def test_a_name_is_not_a_comparison(analyzer, text):
    assert winners(analyzer, text) == {}


@pytest.mark.parametrize(
    ("text", "winner", "topic"),
    [
        (
            "I had Bopbox for six years. This is so much better. The recommendations are spot on.",
            "CURRENT",
            "recommendations",
        ),
        ("Too many ads. I tried Bopbox last week. I am not coming back here.", "OTHER", "ads"),
        (
            "My sister showed me Bopbox. I should have switched to it years ago. Your prices are absurd.",
            "OTHER",
            "price",
        ),
    ],
)
def test_the_name_the_verdict_and_the_reason_may_stand_apart(analyzer, text, winner, topic):
    verdict = verdicts(analyzer, text)["Bopbox"]
    assert verdict.preferred == winner
    assert topic in topics(verdict)


@pytest.mark.parametrize(
    ("text", "winner"),
    [
        ("Much better than Bopbox, love it. UPDATE: it lost all my playlists. Back to Bopbox.", "OTHER"),
        ("Bopbox is better, this keeps freezing.\n\nEDIT: the fix worked, and now I prefer it to Bopbox.", "CURRENT"),
    ],
)
def test_an_update_withdraws_the_earlier_verdict(analyzer, text, winner):
    assert winners(analyzer, text)["Bopbox"] == winner


@pytest.mark.parametrize(
    "template",
    [
        "{b} 👎 {a} 👍",
        "{a} 👍🏽 {b} 👎🏽",
        "{a} ✅ {b} ❌",
        "{b} < {a}",
        "{a} >>> {b}",
    ],
)
def test_emoji_and_signs_carry_a_verdict(analyzer, template):
    assert winners(analyzer, template.format(a="Tunely", b="Bopbox")) == {"Bopbox": "CURRENT"}
    assert winners(analyzer, template.format(a="Bopbox", b="Tunely")) == {"Bopbox": "OTHER"}


def test_two_rivals_each_get_their_own_result_and_reasons(analyzer):
    found = verdicts(analyzer, "The sound is far richer than on Bopbox. But Wavo has much better customer service.")
    assert {name: (verdict.preferred, topics(verdict)) for name, verdict in found.items()} == {
        "Bopbox": ("CURRENT", {"sound"}),
        "Wavo": ("OTHER", {"support"}),
    }


def test_reasons_are_exact_spans_of_their_field(analyzer):
    review = Review(title="Going to Bopbox", text="😡😡 Too many ads &amp; it crashes daily.")
    verdict = verdicts(analyzer, review)["Bopbox"]
    assert topics(verdict) == {"ads", "reliability"}
    assert all(getattr(review, each.field)[each.start : each.end] == each.text for each in verdict.reasons)
