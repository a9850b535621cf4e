import dataclasses

from summary.invented import THEM, US, because, plain, said, summary_of


def vote(counterpart, winner, **reasons):
    return because(said(f"{counterpart}: {', '.join(reasons.values())}", counterpart, winner), **reasons)


def test_topics_are_ranked_by_their_losses_to_every_kind_of_counterpart():
    findings = [
        *[vote("Bopbox", THEM, ads="too many ads")] * 3,
        *[vote("Hummr", THEM, ads="ads")] * 2,
        *[vote("others", THEM, ads="Constant ads")] * 2,
        vote("earlier", THEM, ads="ads at jo@example.org"),
        vote("earlier", THEM, ads="ads at li@example.org"),
        *[vote("Bopbox", THEM, price="costs more")] * 8,
        *[vote("Bopbox", US, price="cheap", sound="deep bass")] * 6,
        *[vote("Hummr", THEM, sound="no bass")] * 2,
    ]
    priorities = summary_of(findings)["views"][0]["priorities"]
    assert [row["topic"] for row in priorities["fix"]] == ["ads", "price"]
    assert priorities["fix"][0] == {
        **{"topic": "ads", "wins": 0, "losses": 9, "neither": 0},
        "against": {"rival": 5, "others": 2, "earlier": 2},
        "rivals": [{"rival": "Bopbox", "votes": 3}, {"rival": "Hummr", "votes": 2}],
        "phrases": [{"text": "too many ads", "reviews": 3}, {"text": "constant ads", "reviews": 2}],
    }
    # Price wins as many votes as sound, but loses more than it wins.
    assert [(row["topic"], row["wins"], row["phrases"][0]["text"]) for row in priorities["protect"]] == [
        ("sound", 6, "deep bass")
    ]


def test_each_view_has_its_own_most_compared_unlisted_name():
    def naming(name, count, product):
        return [dataclasses.replace(each, unlisted=(name,)) for each in plain(count, product=product)]

    summary = summary_of(naming("Loopa", 5, "Tunely") + naming("Sonari", 2, "Tunely") + naming("Sonari", 4, "Bopbox"))
    assert [tuple(view["unlisted"].values()) for view in summary["views"]] == [
        ("Loopa", 5),
        ("Sonari", 4),
        ("Sonari", 6),
    ]


def test_a_handful_of_votes_beside_many_is_no_priority_and_a_plural_counts_with_its_singular():
    findings = [
        *[vote("Bopbox", US, sound="clear tone")] * 30,
        *[vote("Bopbox", US, sound="clear tones")] * 10,
        *[vote("Bopbox", US, price="cheap")] * 4,
        *[vote("Bopbox", US, ads="no ads")] * 3,
    ]
    protect = summary_of(findings)["views"][0]["priorities"]["protect"]
    assert [row["topic"] for row in protect] == ["sound", "price"]
    assert protect[0]["phrases"] == [{"text": "clear tone", "reviews": 40}]


def test_a_name_that_is_mostly_just_mentioned_is_not_suggested():
    def naming(name, compared, mentioned):
        findings = plain(compared + mentioned, text=f"We went by {name}, twice.")
        return [dataclasses.replace(each, unlisted=(name,)) for each in findings[:compared]] + findings[compared:]

    findings = naming("Zurbach Field", 9, 90) + naming("Zur", 5, 10) + naming("星河", 6, 60)
    assert summary_of(findings)["suggestions"] == [{"name": "Zur", "reviews": 5}]
