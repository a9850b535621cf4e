import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comparand.text.language import language_of
from comparand.text.markup import plain
from comparand.text.sentences import LONGEST, split_sentences

PIECES = [
    "Good",
    "than X",
    ". ",
    "!",
    "\r\n",
    "\n",
    " ",
    "👨‍👩‍👧",
    "比它好",
    "。",
    "，",
    "İß",
    "e\u0301",
    "\ud83d",
    '"',
    "&amp;",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4).filter(lambda t: "<" not in t), max_size=150).map(
    "".join
)


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good app. Mr. Reed paid 3.5 dollars.", ["Good app.", "Mr. Reed paid 3.5 dollars."]),
        ("It drains fast.Returned it", ["It drains fast.", "Returned it"]),
        ("too slow. going back", ["too slow.", "going back"]),
        ("one<br />two\r\nthree", ["one", "two", "three"]),
        ("很好用。比旧的快！推荐", ["很好用。", "比旧的快！", "推荐"]),
        ("¿Mejor? ¡No! Cuesta aprox. 5 euros.¿Y qué?", ["¿Mejor?", "¡No!", "Cuesta aprox. 5 euros.", "¿Y qué?"]),
        ("A Sra. Lima saiu.É ruim. ótimo, não", ["A Sra. Lima saiu.", "É ruim.", "ótimo, não"]),
        ("Nul ! Env. 5 €, p. ex. ici. Raté.C'est tout", ["Nul !", "Env. 5 €, p. ex. ici.", "Raté.", "C'est tout"]),
        ("Seit 1. Mai inkl. der App bzw. Karte. Übel.", ["Seit 1. Mai inkl. der App bzw. Karte.", "Übel."]),
        ("I am 12. It is my first.", ["I am 12.", "It is my first."]),
        (" 👍 ... ", []),
    ],
)
def test_splits_as_reviewers_write(text, expected):
    assert sentences(text) == expected


def test_a_run_on_is_cut_at_commas_and_loses_nothing():
    text = "it plays all day and all night, " * 100 + "the end"
    pieces = sentences(text)
    assert " ".join(pieces) == text
    assert all(len(piece) <= LONGEST["en"] and piece.endswith((",", "end")) for piece in pieces)


@settings(derandomize=True, deadline=None)
@given(texts)
def test_sentences_are_ordered_short_and_hold_every_letter(text):
    spans = split_sentences(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(0 < end - start <= LONGEST["en"] for start, end in spans)
    assert [c for start, end in spans for c in text[start:end] if c.isalnum()] == [c for c in text if c.isalnum()]


def test_plain_text_points_back_into_its_source():
    source = "isn&#39;t <b>as</b> good &amp; 3 < 4"
    view = plain(source)
    assert view.text == "isn't  as  good & 3 < 4"
    assert source[view.origin(0) : view.origin(5)] == "isn&#39;t"
    assert source[view.origin(11) : view.origin(15)] == "good"


@pytest.mark.parametrize(
    ("sentence", "language"),
    [("Better than X", "en"), ("Nova 15 Pro Max更好用", "zh"), ("Much better than my old 星河 phone was", "en")],
)
def test_language_of(sentence, language):
    assert language_of(sentence) == language
