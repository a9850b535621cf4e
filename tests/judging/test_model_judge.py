"""The way from a judge's decisions to verdicts and lines, with a scripted model."""

import pytest

from comparand import Against, Catalog, Preferred, Review, Span
from comparand.judging.pipeline import Pipeline
from comparand.judging.windows import WINDOW
from comparand.model.outputs import Decision, FoundReason, NameUse, Reading
from comparand.text.masking import Entity

CURRENT, OTHER, NONE = Preferred
CATALOG = Catalog({"Tunely": [], "Bopbox": [], "Wavo": [], "Zip": []}, {"Tunely": ["Tunely", "Zip"]})
FILLER = "The weather was fine on that day and we walked home. "


class Scripted:
    """The asked rival wins unless the text says "lost". "ads" is a reason, and "used to" compares with before."""

    languages, words = ("en", "es", "zh"), frozenset()

    def __init__(self):
        self.questions, self.judges = [], []

    def judges_reviews(self, language):
        return True

    def worth_reading(self, sentences, language):
        return ["weather" not in sentence for sentence in sentences]

    def read(self, sentences, language):
        return [(Reading(counterpart=0.9 * ("used to" in each)), [], "used to" in each) for each in sentences]

    def decide_reviews(self, questions):
        self.questions += [question for _, question in questions]
        self.judges += [language for language, _ in questions]
        return [self._decide(question) for _, question in questions]

    def _decide(self, question):
        text, at = question.text, question.text.find("ads")
        reasons = (FoundReason(Span.of(text, at, at + 3), "ads", (1.0,)),) if at >= 0 else ()
        decided = {Against.EARLIER: Decision(OTHER, None, False, 0.7)} if "used to" in text else {}
        if question.asks_about_rival:
            decided[Against.RIVAL] = Decision(CURRENT if "lost" in text else OTHER, None, False, 0.9, reasons)
        return decided


def judged(**fields):
    models = Scripted()
    [result] = Pipeline(models, CATALOG, product="Tunely").run([Review(**fields)])
    return result, models.questions


def test_the_judge_reads_every_field_and_a_reason_points_into_its_own():
    result, [question] = judged(title="Going to Bopbox 👋", pros="The radio is good", cons="Slow. Too many ads!")
    assert question.text == "Going to Bopbox 👋\nPros: The radio is good\nCons: Slow. Too many ads!"
    [verdict] = result.verdicts
    assert [(each.field, each.text, each.start, each.end, each.topic) for each in verdict.reasons] == [
        ("cons", "ads", 15, 18, "ads")
    ]
    assert [(line.field, line.mention.text, line.aspect) for line in result.comparisons] == [("title", "Bopbox", None)]
    assert result.vectors == {"ads": (1.0,)}


def test_each_rival_is_asked_about_with_the_others_masked():
    _, questions = judged(text="Tunely is slower than Bopbox. And than Wavo.")
    assert [[entity for _, _, entity in question.masks] for question in questions] == [
        [Entity.CURRENT, Entity.ASKED, Entity.THIRD],
        [Entity.CURRENT, Entity.THIRD, Entity.ASKED],
    ]


def test_a_review_with_no_name_and_no_likely_comparison_is_not_judged():
    assert judged(text="It plays my music. There are ads.")[1] == []


def test_an_unnamed_verdict_has_its_sentence_as_evidence():
    result, _ = judged(text="I open it daily. It used to be quick. Bopbox has fewer ads.")
    assert [(line.against, line.sentence.text, line.topic) for line in result.comparisons] == [
        (Against.EARLIER, "It used to be quick.", None),
        (Against.RIVAL, "Bopbox has fewer ads.", "ads"),
    ]


def test_a_sibling_and_an_earlier_version_make_one_verdict():
    result, _ = judged(text="It used to be quick. My Zip is better.")
    assert [(verdict.against, verdict.rival) for verdict in result.verdicts] == [(Against.EARLIER, None)]


def test_a_long_review_is_read_around_its_comparisons_with_its_title_and_end():
    text = FILLER * 100 + "Too many ads. I use Bopbox now. " + FILLER * 100 + "That is all."
    result, [question] = judged(title="My story", text=text)
    assert len(question.text) <= WINDOW
    assert question.text.startswith("My story\n") and question.text.endswith("That is all.")
    [[reason]] = [verdict.reasons for verdict in result.verdicts]
    assert text[reason.start : reason.end] == "ads"


def test_of_several_windows_the_later_verdict_stands():
    text = f"I like how Bopbox plays each song that I have asked it for. {FILLER}" * 40 + "Then Bopbox lost my lists. "
    result, questions = judged(text=text + FILLER * 40)
    assert len(questions) > 1 and "lost" not in questions[0].text
    assert [verdict.preferred for verdict in result.verdicts] == [CURRENT]


def test_a_review_in_two_scripts_is_judged_whole_by_the_model_that_reads_both():
    texts = [
        "广告太多了，真的受不了。Going back to Bopbox.",
        "I have used this app every day for about two years now. 还是Bopbox好用。",
        "I have used this app every day for about two years now. 谢谢。Going back to Bopbox.",
        "Me quedo con Bopbox. Es mucho mejor.",
    ]
    models = Scripted()
    results = Pipeline(models, CATALOG, product="Tunely").run([Review(text=text) for text in texts])
    assert [each.language for each in results] == ["zh", "en", "en", "es"]
    assert models.judges == ["zh", "zh", "en", "es"]
    assert [question.text for question in models.questions] == texts


def tagging(uses):
    """A model that tags these names, in sentences that it finds comparative."""

    class Tagging(Scripted):
        def read(self, sentences, language):
            return [(Reading(counterpart=0.9, names=tuple(self._names(each))), [], False) for each in sentences]

        def _names(self, text):
            places = ((text.find(name), name) for name in uses if name in text)
            return ((Span.of(text, at, at + len(name)), uses[name]) for at, name in places)

    return Tagging()


@pytest.mark.parametrize(
    ("name", "use", "against"),
    [("Zip", NameUse.OWN, []), ("Zip", NameUse.COMPARED, [Against.EARLIER]), ("Wavo", NameUse.OWN, [Against.RIVAL])],
)
def test_a_siblings_name_that_means_the_reviewed_product_gets_no_vote(name, use, against):
    [result] = Pipeline(tagging({name: use}), CATALOG, product="Tunely").run(
        [Review(text=f"Fine. I love this {name}.")]
    )
    assert [verdict.against for verdict in result.verdicts] == against


def test_a_function_word_or_a_lone_character_is_not_suggested_as_a_rival():
    models = tagging(dict.fromkeys(["Nada", "Zenta", "米"], NameUse.COMPARED))
    review = Review(text="Nada es mejor que Zenta, y tampoco lo es el teléfono 米 de mi hermana.", language="es")
    [result] = Pipeline(models, CATALOG, product="Tunely").run([review])
    assert result.unlisted == ("Zenta",)


@pytest.mark.parametrize(
    ("words", "topic", "kept"),
    [("not too", None, []), ("too slow and a", None, ["too slow"]), ("not too", "x", ["not too"])],
)
def test_a_reason_has_no_loose_end_and_is_more_than_function_words_unless_it_has_a_topic(words, topic, kept):
    class Vague(Scripted):
        def _decide(self, question):
            at = question.text.find(words)
            reason = FoundReason(Span.of(question.text, at, at + len(words)), topic, (1.0,))
            return {Against.RIVAL: Decision(OTHER, None, False, 0.9, (reason,))}

    [result] = Pipeline(Vague(), CATALOG, product="Tunely").run([Review(text="Bopbox is not too slow and a joy.")])
    assert [reason.text for reason in result.verdicts[0].reasons] == kept
