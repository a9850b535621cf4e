from collections import Counter
from dataclasses import replace

import pytest

from comparand.catalog.catalog import Catalog
from comparand.records import Span
from comparand.topics.grouping import Phrase, group_topics
from comparand.topics.matching import TopicFinder

PRODUCTS = Catalog({"Tunely": [], "Bopbox": []})


def on(aspect):
    return Phrase(aspect.lower(), 1)


def implying(opinion):
    return Phrase(opinion, 1, implied=True)


def topic(catalog, phrase):
    return TopicFinder(catalog).topic_of(phrase.text, implied=phrase.implied)


def with_topics(catalog, phrases):
    counted = [replace(phrase, reviews=count) for phrase, count in Counter(phrases).items()]
    return replace(catalog, topics=group_topics(counted, catalog))


def test_aspects_with_no_vector_group_under_their_commonest_word():
    groups = {
        "battery": ["battery", "battery life", "the batteries", "Battery"],
        "sound": ["sound quality", "sound"],
        "电池": ["电池", "电池容量", "手机的电池"],
    }
    catalog = with_topics(PRODUCTS, [on(aspect) for group in groups.values() for aspect in group])
    assert list(catalog.topics) == list(groups)
    assert all(topic(catalog, on(aspect)) == name for name, group in groups.items() for aspect in group)


def test_there_are_at_most_twelve_topics_whatever_the_order(tmp_path):
    aspects = "ads battery price camera delivery fit sound login refund colour warranty smell lyrics maps seats signal"
    phrases = [on(aspect) for place, aspect in enumerate(aspects.split()) for _ in range(20 - place)]
    catalog = with_topics(PRODUCTS, phrases)
    assert len(catalog.topics) == 12
    assert {"ads", "battery", "price", "camera"} <= set(catalog.topics)
    assert with_topics(PRODUCTS, reversed(phrases)) == catalog
    catalog.save(tmp_path / "catalog.toml")
    assert Catalog.load(tmp_path / "catalog.toml") == catalog


def test_a_catalogs_own_topics_stand_and_no_aspects_give_no_topics():
    own = Catalog(topics={"money": ["price"]})
    assert with_topics(own, [on("ads")]) == own
    assert with_topics(PRODUCTS, []) == PRODUCTS
    assert with_topics(PRODUCTS, [on("it"), on("Bopbox"), on("works"), on("🎧"), implying("better")]) == PRODUCTS


OWN = Catalog(
    topics={
        "ads": [],
        "build": ["quality", "heavy", "better"],
        "sound": ["noise cancelling", "play"],
        "price": ["cheap", "delivery fee", "贵"],
        "delivery": [],
        "battery": ["电池"],
        "looks": ["美"],
    }
)


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        (on("Ad"), "ads"),
        (on("downloads"), None),
        (on("Batteries"), "battery"),
        (on("sound quality"), "sound"),
        (on("quality"), "build"),
        (on("noise-cancelling"), "sound"),
        (on("delivery fees"), "price"),
        (on("player"), None),
        (on("手机电池容量"), "battery"),
        (implying("cheaper"), "price"),
        (implying("heaviest"), "build"),
        (implying("贵多了"), "price"),
        (implying("better"), None),
        (implying("相媲美"), None),
        (on("cheaper"), None),
    ],
)
def test_seeds_are_found_as_whole_words_in_their_usual_forms(phrase, expected):
    assert topic(OWN, phrase) == expected


def test_the_gap_of_an_opinion_is_not_read():
    text = "没有美星好用"
    assert TopicFinder(OWN).topic_of(Span.of(text, 0, 6, ((0, 2), (4, 6))).words, implied=True) is None


def test_a_seed_overrides_the_learned_topic():
    assert [TopicFinder(OWN).topic_of(text, "cost") for text in ("delivery fees", "the bill")] == ["price", "cost"]


def test_running_text_needs_a_telling_seed():
    assert TopicFinder(OWN).find("😀 Quality? 很贵. Delivery fees, ads, more ads") == {
        "price": (15, 28),
        "ads": (30, 33),
    }
