import gzip
import hashlib
import json
import re
from pathlib import Path

import pytest

from comparand.corpora.examples import Example, ReasonLabel, Rival, VerdictLabel
from comparand.corpora.loading import load
from comparand.errors import InputError
from comparand.records import Preference, Preferred, Quintuple, Span, Switch


def read(folder: Path, *records: object, data: Path | None = None) -> list[Example]:
    lines = [each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in records]
    (folder / "labels.jsonl").write_text("\n".join(lines), encoding="utf-8")
    return load(str(folder / "labels.jsonl"), data=data)


def test_offsets_index_the_passage(tmp_path):
    text = "🎧 Bop died. It beats Bop and Zed.\u2028"
    record = {
        "text": text,
        "sentence": [12, 33],
        "quintuples": [{"subject": [12, 14], "object": [21, 24], "opinion": [15, 20], "preference": "BETTER"}],
        "current": [[12, 14]],
        "rivals": [
            {"mentions": [[2, 5], [21, 24]], "preferred": "CURRENT", "switch": "to", "explicit": True},
            {"mentions": [[15, 20]], "name": False},
            {"mentions": [[29, 32]], "preferred": None},
        ],
        "others": {"preferred": "NONE"},
    }
    (example,) = read(tmp_path, record)
    beats = Quintuple(Span("It", 12, 14), Span("Bop", 21, 24), None, Span("beats", 15, 20), Preference.BETTER)
    assert example == Example(
        text,
        (12, 33),
        quintuples=(beats,),
        comparative=True,
        current=((12, 14),),
        rivals=(
            Rival(((2, 5), (21, 24)), VerdictLabel(Preferred.CURRENT, Switch.TO, True)),
            Rival(((15, 20),), VerdictLabel(None), name=False),
            Rival(((29, 32),), VerdictLabel(None)),
        ),
        others=VerdictLabel(Preferred.NONE),
        complete=True,
    )
    assert example.masked_for(example.rivals[0]) == "<current_entity> beats <other_entity> and Zed."


def test_strings_stand_for_their_first_whole_word_in_the_sentence(tmp_path):
    (example,) = read(
        tmp_path,
        {
            "text": "Zed? Bop? With café, it beats Bop caf",
            "sentence": "With café, it beats Bop caf",
            "quintuples": [{"subject": "it", "aspect": "caf", "preference": "BETTER"}],
            "rivals": [{"mentions": ["Bop", "Zed"], "preferred": "CURRENT"}],
        },
    )
    assert (example.quintuples[0].subject, example.quintuples[0].aspect) == (Span("it", 21, 23), Span("caf", 34, 37))
    assert example.rivals[0].mentions == ((0, 3), (30, 33))


@pytest.mark.parametrize("opinion", [[[3, 5], [7, 8]], ["没有", "好"]])
def test_an_element_with_a_gap(tmp_path, opinion):
    quintuple = {"object": "X5", "opinion": opinion, "preference": "WORSE"}
    (example,) = read(tmp_path, {"text": "好像还没有X5好", "quintuples": [quintuple]})
    assert example.quintuples[0].opinion == Span("没有X5好", 3, 8, ((3, 5), (7, 8)))
    assert example.quintuples[0].object == Span("X5", 5, 7)
    assert (example.sentence, example.rivals, example.complete) == ((0, 8), None, False)


def test_a_task_without_its_key_is_unlabelled(tmp_path):
    (example,) = read(tmp_path, {"text": "Fine.", "rivals": []})
    assert (example.quintuples, example.comparative, example.rivals, example.complete) == (None, None, (), True)


def test_null_stands_for_a_missing_key_and_other_keys_of_a_line_are_ignored(tmp_path):
    rival = {"mentions": ["Bop"], "name": None, "preferred": None, "switch": None, "explicit": None}
    record = {"text": "Bop \ud83d", "rivals": [rival], "row": "A7", "note": 1}
    (example,) = read(tmp_path, json.dumps(record | dict.fromkeys(["sentence", "current", "domain", "others"])))
    assert example == Example("Bop \ud83d", (0, 5), rivals=(Rival(((0, 3),), VerdictLabel(None)),), complete=True)


def test_a_whole_review_has_reasons_anywhere_in_its_text(tmp_path):
    reasons = [{"place": "Too many ads", "topic": "ads"}, {"place": [14, 27]}]
    record = {
        "text": "Too many ads.\nCrashes daily. Going to Bop.",
        "whole": True,
        "rivals": [{"mentions": ["Bop"], "preferred": "OTHER", "reasons": reasons}],
        "earlier": {"preferred": "OTHER", "reasons": []},
        "others": {"preferred": "NONE"},
    }
    (example,) = read(tmp_path, record)
    assert example.whole
    assert example.rivals[0].verdict.reasons == (ReasonLabel((0, 12), "ads"), ReasonLabel((14, 27)))
    assert (example.earlier.reasons, example.others.reasons) == ((), None)


def with_reason(**keys: object) -> dict[str, object]:
    return {"text": "Slow now", "rivals": [], "earlier": {"preferred": "OTHER", "reasons": [keys]}}


def with_quintuple(**fields: object) -> dict[str, object]:
    return {"text": "It is better", "quintuples": [{"preference": "BETTER", **fields}]}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('{"text": "a",', "not JSON"),
        ("[1]", "expected one JSON object a line"),
        ({"quintuples": []}, '"text" is missing'),
        ({"text": 3, "quintuples": []}, '"text" is 3; expected a valid string'),
        ({"text": "a"}, 'the line has neither "quintuples" nor "rivals"'),
        ({"text": "a", "quintuples": ["a"]}, '"quintuples[0]" is "a"; expected an object'),
        (with_quintuple(opinion="bet"), '"bet" does not occur, as whole words, in "It is better"'),
        (with_quintuple(opinion=[6, 13]), "[6, 13] is not within [0, 12]"),
        (with_quintuple(opinion=[6, 6]), '"quintuples[0].opinion" is [6, 6]; expected a string, offsets [start, end]'),
        (with_quintuple(opinion=[[6, 12], [0, 2]]), "the pieces [[6, 12], [0, 2]] overlap or are out of order"),
        (with_quintuple(opnion="better"), '"quintuples[0].opnion" is an unknown key; expected one of subject, object'),
        (with_quintuple(opinion="better", preference="good"), '"quintuples[0].preference" is "good"; expected '),
        (with_reason(topic="speed"), '"earlier.reasons[0].place" is missing'),
        (with_reason(place="Slow", why=1), '"earlier.reasons[0].why" is an unknown key; expected one of place, topic'),
        (with_reason(place=[0, 9]), "[0, 9] is not within [0, 8]"),
        ({"text": "a", "rivals": [], "whole": "yes"}, '"whole" is "yes"; expected a valid boolean'),
        (with_quintuple(), "a quintuple has no subject"),
        ({"text": "a", "rivals": [{"mentions": ["a"]}]}, 'in "rivals[0]", "preferred" is missing'),
        ({"text": "a", "rivals": [{"mentions": [], "preferred": None}]}, 'a rival has no "mentions"'),
        ({"text": "a", "rivals": [], "earlier": {"preferred": "OTHER", "switch": 1}}, '"earlier.switch" is 1'),
    ],
)
def test_a_malformed_line_is_named(tmp_path, record, message):
    with pytest.raises(InputError, match=re.escape(f"labels.jsonl, line 3: {message}")):
        read(tmp_path, {"text": "Fine.", "rivals": []}, "", record)


@pytest.fixture
def standoff(tmp_path, monkeypatch):
    monkeypatch.delenv("COMPARAND_DATA", raising=False)
    for folder in ("reviews", "datasets"):
        (tmp_path / folder).mkdir()
    content = 'title,text\r\nOne,"Two\r\nlines"\r\nHm,"Well.\r\nBop is better."\r\n'
    (tmp_path / "reviews" / "radios.csv.gz").write_bytes(gzip.compress(content.encode()))
    digest = hashlib.sha256(b"Bop is better.").hexdigest()[:12]
    where = {"file": "radios", "row": 2, "field": "text", "passage": [7, 21], "sha256": digest}
    return where | {"rivals": [{"mentions": [[0, 3]], "preferred": "OTHER"}]}


@pytest.mark.parametrize("data", [".", "datasets"])
def test_standoff_text_comes_from_reviews_in_or_beside_the_data(tmp_path, standoff, data):
    (example,) = read(tmp_path, standoff, data=tmp_path / data)
    assert (example.text, example.domain) == ("Bop is better.", "radios")


@pytest.mark.parametrize(
    ("field", "text"), [("text", "Well.\r\nBop is better."), (["title", "text"], "Hm\nWell.\r\nBop is better.")]
)
def test_standoff_without_a_passage_is_all_of_its_fields(tmp_path, standoff, field, text):
    del standoff["passage"]
    standoff |= {"field": field, "sha256": hashlib.sha256(text.encode()).hexdigest()[:12]}
    (example,) = read(tmp_path, standoff, data=tmp_path)
    assert example.text == text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"field": ["title", 2]}, '"field" is .* expected a column'),
        ({"field": "body"}, "has no column body; it has title, text"),
        ({"row": 1}, "hash differs"),
        ({"row": 3}, "has no row 3"),
        ({"file": "ovens"}, "found neither .*ovens.csv.gz"),
    ],
)
def test_standoff_that_does_not_resolve(tmp_path, standoff, change, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        read(tmp_path, standoff | change, data=tmp_path)


def test_standoff_needs_a_data_folder(tmp_path, standoff):
    with pytest.raises(InputError, match="Name the folder that holds reviews/ with --data"):
        read(tmp_path, standoff)
