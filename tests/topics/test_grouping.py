import pytest

from comparand.catalog.catalog import Catalog
from comparand.topics.grouping import Phrase, group_topics
from comparand.topics.matching import TopicFinder

MONEY, LEGS, FOOD = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
PHRASES = [
    Phrase("delivery fee", 9, "price", MONEY),
    Phrase("late", 6, "delivery", FOOD),
    Phrase("legroom", 4, None, LEGS),
    Phrase("knee space", 1, None, (0.1, 0.9, 0.0)),
    Phrase("no legroom at all", 1, None, LEGS),
    Phrase("napkins", 1, None, FOOD),
]


def topics_of(phrases, topics):
    finder = TopicFinder(Catalog(topics=topics))
    return [finder.topic_of(phrase.text, phrase.learned) for phrase in phrases]


def test_learned_topics_stand_and_recurring_other_reasons_get_their_commonest_name():
    topics = group_topics(PHRASES, Catalog())
    assert list(topics) == ["price", "delivery", "legroom"]
    assert topics_of(PHRASES, topics) == ["price", "delivery", "legroom", "legroom", "legroom", None]


def test_names_stay_when_reasons_are_added():
    topics = group_topics(PHRASES, Catalog())
    more = [Phrase("knee space", 50, None, LEGS), Phrase("adverts", 3, "ads", FOOD)]
    assert topics_of(more, group_topics(more + PHRASES, Catalog(topics=topics))) == ["legroom", "ads"]


def test_a_stray_reason_does_not_take_a_learned_topics_words():
    phrases = [Phrase("waiting time", 20, "speed", MONEY), Phrase("waiting", 3, None, LEGS)]
    assert topics_of(phrases, group_topics(phrases, Catalog()))[0] == "speed"


def test_a_catalog_overrules_and_renames_learned_topics():
    assert topics_of(PHRASES[:2], {"fees": ["fee"], "price": []}) == ["fees", "delivery"]
    assert topics_of(PHRASES[:2], {"money": ["price"], "couriers": ["delivery"]})[1] == "couriers"
    assert topics_of(PHRASES[:1], {"money": ["price"]}) == ["money"]


@pytest.mark.parametrize(
    ("language", "reasons", "name"),
    [
        ("es", ["falta de cajeros", "los cajeros de la calle", "cajeros de pena", "de lo peor"], "cajeros"),
        ("es", ["el plazo de carencia", "plazo de carencia", "mucho plazo de carencia"], "plazo de carencia"),
        ("pt", ["não tem cupom", "cupom de frete não vale", "sem cupom", "não dá"], "cupom"),
        ("fr", ["l'écran", "pas d’écran", "qualité de l'écran", "trop de problèmes"], "écran"),
        ("fr", ["le son", "son mauvais", "pas de son"], "son"),
        ("de", ["der abschlag", "der abschlag ist zu hoch", "höhe der abschläge", "der neue abschlag"], "abschlag"),
        ("zh", ["抽卡概率太低", "抽卡太坑了", "抽卡的保底", "太低了"], "抽卡"),
        ("it", ["il parcheggio", "costo del parcheggio", "del parcheggio", "del tutto", "del giorno"], "parcheggio"),
        ("en", ["sign up", "sign up", "can't sign in"], "sign up"),
        ("en", ["no car", "the car", "car"], "car"),
    ],
)
def test_a_topic_of_the_products_own_is_named_by_a_telling_word_of_its_language(language, reasons, name):
    assert list(group_topics([Phrase(text, 1, None, LEGS, language=language) for text in reasons], Catalog())) == [name]


def test_a_learned_topic_needs_no_vector_and_a_stray_reason_beside_it_makes_none():
    phrases = [Phrase("prezzo", 2, "price"), Phrase("tovaglioli", 1), Phrase("parcheggio", 3)]
    assert list(group_topics(phrases, Catalog())) == ["price", "parcheggio"]
