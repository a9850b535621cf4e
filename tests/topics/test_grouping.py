from comparand.catalog.catalog import Catalog
from comparand.topics.grouping import group_topics
from comparand.topics.matching import TopicFinder
from comparand.topics.terms import Phrase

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
