import numpy as np
import pytest

from comparand.evaluation.bootstrap import Bootstrap
from comparand.evaluation.preference import confusion, preference_statistics, weighted_f1
from comparand.evaluation.quintuples import MATCHES, exact_f1, quintuple_statistics
from comparand.records import Preference, Preferred, Quintuple, Span

TEXT = "the new Z9 has much better battery life than the Z9 mini"
C, N, OTHER = Preferred.CURRENT, Preferred.NONE, Preferred.OTHER


def quintuple(*elements: str | Span | None, preference=Preference.BETTER, text=TEXT) -> Quintuple:
    spans = [
        Span(each, text.index(each), text.index(each) + len(each)) if isinstance(each, str) else each
        for each in elements
    ]
    return Quintuple(*spans, preference)


def f1s(gold: list[Quintuple], predicted: list[Quintuple], text: str = TEXT) -> list[float]:
    """Exact, proportional, binary, exact by string, and proportional of the gold length."""
    scores = quintuple_statistics([text], [gold], [predicted]).scores()
    assert scores["exact_f1"] == pytest.approx(exact_f1([gold], [predicted]))
    return [round(scores[f"{match}_f1"], 1) for match in MATCHES]


GOLD = quintuple("Z9", None, "battery life", "better")


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        (GOLD, [100] * 5),
        # 3 words are shared, of 5 predicted and 4 gold.
        (quintuple("new Z9", None, "battery", "much better"), [0, 60, 100, 0, 75]),
        (quintuple(Span("Z9", 49, 51), None, "battery life", "better"), [0, 0, 0, 100, 0]),
        (quintuple("Z9", None, "battery life", "better", preference=Preference.WORSE), [0] * 5),
        (quintuple("Z9", None, None, "better"), [0] * 5),
        (quintuple("Z9", "mini", "battery life", "better"), [0] * 5),
        (quintuple("Z9", None, "battery life", "much"), [0] * 5),
    ],
)
def test_each_matching_rule(predicted, expected):
    assert f1s([GOLD], [predicted]) == expected


def test_chinese_counts_characters_and_a_gap_is_its_stretch():
    text = "星河X5不比它差"
    gold = quintuple("星河X5", None, None, Span("不比它差", 4, 8, ((4, 6), (7, 8))), text=text)
    assert f1s([gold], [quintuple("星河X5", None, None, "不比它差", text=text)], text) == [100] * 5
    assert f1s([gold], [quintuple("X5", None, None, "不比它差", text=text)], text) == [0, 100, 100, 0, 75]


def test_text_that_is_not_in_the_sentence_is_wrong_and_still_counted():
    invented = quintuple(Span("Z9", -1, 10), None, "battery life", "better")
    assert f1s([GOLD], [invented]) == [0] * 5
    assert f1s([GOLD], [invented, GOLD]) == [66.7] * 5


def test_a_gold_tuple_is_matched_once():
    assert f1s([GOLD], [GOLD, GOLD]) == [66.7] * 5


def test_pairing_is_optimal_where_greedy_would_lose():
    gold = [quintuple(None, None, aspect, "better") for aspect in ("battery", "life")]
    predicted = [quintuple(None, None, aspect, "better") for aspect in ("battery life", "battery")]
    assert f1s(gold, predicted) == f1s(gold, predicted[::-1]) == [50, 83.3, 100, 50, 100]


def test_counts_are_summed_over_sentences_and_empty_ones_earn_nothing():
    scores = quintuple_statistics([TEXT] * 5, [[GOLD], [GOLD], [], [], []], [[GOLD], [], [], [GOLD], [GOLD]]).scores()
    wanted = ("exact_precision", "exact_recall", "exact_f1", "sentence_accuracy")
    assert [scores[name] for name in wanted] == pytest.approx([100 / 3, 50, 40, 40])
    assert f1s([], []) == [0] * 5
    assert quintuple_statistics([TEXT], [[]], [[]], comparative=[True]).scores()["sentence_accuracy"] == 0


def test_preference_by_class_and_weighted():
    gold, predicted = [C, C, C, OTHER, OTHER, N], [C, C, OTHER, OTHER, C, C]
    statistics = preference_statistics(gold, predicted)
    scores = statistics.scores()
    assert [scores[f"current_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(
        [50, 200 / 3, 400 / 7]
    )
    assert (scores["none_f1"], scores["other_f1"], scores["accuracy"]) == (0, 50, 50)
    assert scores["weighted_precision"] == pytest.approx(250 / 6)
    assert weighted_f1(gold, predicted) == pytest.approx((3 * 400 / 7 + 2 * 50) / 6)
    assert confusion(statistics)["NONE"] == {"CURRENT": 1, "NONE": 0, "OTHER": 0}
    assert weighted_f1([], []) == exact_f1([], []) == 0


def test_unequal_lengths_are_refused():
    with pytest.raises(ValueError, match="shorter"):
        weighted_f1([C, C], [C])
    with pytest.raises(ValueError, match="shorter"):
        exact_f1([[], []], [[]])


def test_the_interval_is_seeded_and_agrees_with_the_binomial():
    statistics = preference_statistics([C] * 2500, [C] * 2000 + [N] * 500)
    accuracy = Bootstrap().estimate(statistics)["accuracy"]
    margin = 196 * np.sqrt(0.8 * 0.2 / 2500)
    assert (accuracy.low, accuracy.value, accuracy.high) == pytest.approx((80 - margin, 80, 80 + margin), abs=0.2)
    assert (
        Bootstrap(50).estimate(statistics)
        == Bootstrap(50).estimate(statistics)
        != Bootstrap(50, seed=1).estimate(statistics)
    )


def test_verdicts_of_one_sentence_are_resampled_together():
    statistics = preference_statistics([C] * 20, [C, N] * 10, sentences=[index // 2 for index in range(20)])
    accuracy = Bootstrap().estimate(statistics)["accuracy"]
    assert (len(statistics), accuracy.low, accuracy.high) == (10, 50, 50)


def test_pairing_finds_a_gain_that_separate_intervals_hide():
    better, worse = (preference_statistics([C] * 200, [C] * right + [N] * (200 - right)) for right in (110, 100))
    bootstrap = Bootstrap()
    assert bootstrap.estimate(better)["accuracy"].low < bootstrap.estimate(worse)["accuracy"].high
    gain = bootstrap.compare(better, worse)["accuracy"]
    assert (gain.value, gain.low > 0, gain.p < 0.01) == (5, True, True)
    same = bootstrap.compare(better, better)["accuracy"]
    assert (same.value, same.low, same.high, same.p) == (0, 0, 0, 1)
    with pytest.raises(ValueError, match="same sentences"):
        bootstrap.compare(better, preference_statistics([C], [C]))
