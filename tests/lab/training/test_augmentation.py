from random import Random

from comparand import Against, Preference, Preferred, Quintuple, Span, Switch
from comparand.corpora.examples import Example, Rival, VerdictLabel
from comparand.lab.training.augmentation import Augmenter, rewritten
from comparand.lab.training.derivation import from_quintuples, joined
from comparand.text.masking import Entity, Question

TEXT = "Its zoom is n't as good as Wavo ."
QUINTUPLE = Quintuple(None, Span.of(TEXT, 27, 31), Span.of(TEXT, 4, 8), Span.of(TEXT, 12, 23), Preference.WORSE)
EXAMPLE = Example(TEXT, (0, len(TEXT)), (QUINTUPLE,), True, rivals=(Rival(((27, 31),), VerdictLabel(Preferred.OTHER)),))


def test_labels_move_with_the_text():
    changed = rewritten(EXAMPLE, {(4, 8): "battery life", (11, 12): "", (27, 31): "Z4", (31, 32): ""})
    [quintuple] = changed.quintuples
    assert changed.sentence_text == changed.text == "Its battery life isn't as good as Z4."
    assert (quintuple.aspect.text, quintuple.opinion.text, quintuple.object.text) == (
        "battery life",
        "n't as good",
        "Z4",
    )
    assert changed.text[slice(*changed.rivals[0].mentions[0])] == "Z4"


def test_an_edit_across_a_labels_edge_is_left_out():
    assert rewritten(EXAMPLE, {(0, 6): "X"}) == EXAMPLE


def test_swapping_the_sides_flips_winner_and_switch():
    question = Question.from_tags("Left <current_entity> for <other_entity>")
    verdicts = {Against.RIVAL: VerdictLabel(Preferred.OTHER, Switch.FROM, True)}
    mirrored, flipped = Augmenter([], strength=2).reframed(question, verdicts, Random(0))
    assert mirrored.tagged() == "Left <other_entity> for <current_entity>"
    assert flipped == {Against.RIVAL: VerdictLabel(Preferred.CURRENT, Switch.TO, True)}


def test_a_quintuple_gives_a_verdict_each_way_round():
    text = "Z4 is worse than Z3"
    quintuple = Quintuple(Span.of(text, 0, 2), Span.of(text, 17, 19), None, Span.of(text, 6, 11), Preference.WORSE)
    asked = from_quintuples(Example(text, (0, len(text)), (quintuple,)), Random(0))
    assert [(question.tagged(), verdicts[Against.RIVAL].preferred) for question, verdicts in asked] == [
        ("<current_entity> is worse than <other_entity>", Preferred.OTHER),
        ("<other_entity> is worse than <current_entity>", Preferred.CURRENT),
    ]


def test_joined_clauses_are_asked_about_one_rival_at_a_time():
    pool = [
        (Question("beats Wavo!", (0, 11), ((6, 10, Entity.ASKED),)), {Against.RIVAL: VerdictLabel(Preferred.CURRENT)}),
        (Question("Zip wins.", (0, 9), ((0, 3, Entity.ASKED),)), {Against.RIVAL: VerdictLabel(Preferred.OTHER)}),
    ]
    found = {each[Against.RIVAL].preferred: question.tagged() for question, each in joined(pool, "en", Random(1))}
    assert "beats <other_entity>" in found[Preferred.CURRENT] and "Zip wins" in found[Preferred.CURRENT]
    assert "beats Wavo" in found[Preferred.OTHER] and "<other_entity> wins" in found[Preferred.OTHER]
