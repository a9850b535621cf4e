from dataclasses import replace

import pytest

from comparand import Against, Comparison, Preference, Preferred, Quintuple, Span, Switch
from comparand.judging.joining import Counterpart, join, winner
from comparand.judging.votes import votes_of
from comparand.model.outputs import Decision

CURRENT, OTHER, NONE = Preferred
BETTER, WORSE, EQUAL, _ = Preference
IT, BOPBOX, WAVO, MONO = Span("it", 0, 2), Span("Bopbox", 10, 16), Span("Wavo", 20, 24), Span("mono", 30, 34)


def quintuple(subject, object_, preference):
    return Quintuple(subject, object_, None, None, preference, 0.5)


def rival(mention, preferred):
    return Counterpart(Against.RIVAL, preferred and Decision(preferred, None, True, 0.8), mention.text, (mention,))


def joined(counterparts, quintuples):
    return [(each.counterpart and each.counterpart.rival, each.preferred) for each in join(counterparts, quintuples)]


@pytest.mark.parametrize(
    ("subject", "object_", "preference", "expected"),
    [
        (BOPBOX, None, BETTER, OTHER),
        (BOPBOX, IT, WORSE, CURRENT),
        (IT, BOPBOX, BETTER, CURRENT),
        (None, BOPBOX, WORSE, OTHER),
        (IT, BOPBOX, EQUAL, NONE),
        (IT, WAVO, BETTER, None),
    ],
)
def test_a_preference_is_the_subjects(subject, object_, preference, expected):
    assert winner(quintuple(subject, object_, preference), [BOPBOX]) is expected


def test_each_rival_gets_its_own_quintuples_and_one_without_any_still_gets_a_line():
    about_wavo = quintuple(IT, WAVO, WORSE)
    lines = list(join([rival(BOPBOX, CURRENT), rival(WAVO, OTHER)], [about_wavo]))
    assert [(line.quintuple, line.preferred) for line in lines] == [(None, CURRENT), (about_wavo, OTHER)]


def test_a_verdict_with_no_stated_aspect_gets_a_line_for_each_tagged_one():
    ads, radio = Span("ads", 40, 43), Span("radio", 50, 55)

    def aspects(quintuples, tagged):
        return [
            (bool(each.quintuple), each.aspect)
            for each in join([replace(rival(BOPBOX, OTHER), aspects=tagged)], quintuples)
        ]

    assert aspects([], [ads, radio]) == [(False, ads), (False, radio)]
    assert aspects([], [BOPBOX]) == [(False, None)]
    assert aspects([quintuple(BOPBOX, IT, BETTER)], [IT, ads]) == [(True, None), (False, ads)]
    assert aspects([Quintuple(BOPBOX, IT, radio, None, BETTER)], [ads]) == [(True, None)]
    assert list(join([replace(rival(BOPBOX, None), aspects=[ads])], [])) == []


def test_a_mixed_sentence_keeps_both_directions():
    quintuples = [quintuple(IT, BOPBOX, BETTER), quintuple(IT, BOPBOX, WORSE)]
    assert joined([rival(BOPBOX, NONE)], quintuples) == [("Bopbox", CURRENT), ("Bopbox", OTHER)]


def test_a_comparison_of_other_things_has_no_counterpart_and_bare_praise_no_line():
    assert joined([rival(BOPBOX, None)], [quintuple(BOPBOX, MONO, BETTER), quintuple(IT, None, BETTER)]) == [
        (None, None)
    ]


def line(start, preferred, confidence, switch=None):
    blank = dict.fromkeys(Comparison.__slots__)
    known = {"field": "text", "sentence": Span("", start, start), "against": Against.RIVAL, "rival": "Bopbox"}
    return Comparison(**blank | known | {"preferred": preferred, "confidence": confidence, "switch": switch})


@pytest.mark.parametrize(
    ("lines", "preferred", "switch"),
    [
        ([line(0, NONE, 0.9, Switch.TO), line(9, CURRENT, 0.7)], CURRENT, Switch.TO),
        ([line(0, CURRENT, 0.6, Switch.TO), line(9, OTHER, 0.9, Switch.FROM)], OTHER, Switch.FROM),
        ([line(0, CURRENT, 0.9), line(9, OTHER, 0.88)], NONE, None),
        ([line(0, CURRENT, 0.7), line(0, OTHER, 0.7)], NONE, None),
        ([line(0, CURRENT, 0.4), line(0, CURRENT, 0.4), line(0, OTHER, 0.8)], OTHER, None),
    ],
)
def test_a_review_votes_once_on_a_rival(lines, preferred, switch):
    assert [(vote.preferred, vote.switch) for vote in votes_of(lines)] == [(preferred, switch)]


def test_a_superlatives_class_is_no_second_side():
    assert joined([], [Quintuple(IT, Span("app", 15, 18), None, Span("best", 10, 14), BETTER)]) == []


def test_an_opinion_given_to_two_rivals_stays_with_the_one_whose_verdict_it_bears_out():
    rivals = [rival(BOPBOX, CURRENT), rival(WAVO, OTHER)]
    slower = [replace(quintuple(IT, each, WORSE), opinion=MONO) for each in (BOPBOX, WAVO)]
    assert joined(rivals, [quintuple(IT, BOPBOX, BETTER), *slower]) == [("Bopbox", CURRENT), ("Wavo", OTHER)]
