import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comparand import InputError, Preference, Preferred

PIECES = [
    *["The Z4 is faster than the Z3", "its battery is worse than Bopbox", "续航没有星河好", "比云帆快多了"],
    *[
        ". ",
        "。",
        "，",
        " ",
        "\r\n",
        "\x0b",
        "<br>",
        "👨‍👩‍👧",
        "😀",
        "İß",
        "e\u0301",
        "\ud83d",
        "&amp;",
        "\x00",
        "ﬁ",
        "[SEP]",
    ],
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


def words(quintuple):
    spans = (quintuple.subject, quintuple.object, quintuple.aspect, quintuple.opinion)
    return (*(span and span.text for span in spans), quintuple.preference)


def spans_of(record):
    names = ("subject", "object", "aspect", "opinion", "sentence", "mention")
    return [span for name in names if (span := getattr(record, name, None))]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The D80 is faster than the D70.", [("D80", "D70", None, "faster", Preference.BETTER)]),
        ("Tunely has worse sound than Bopbox.", [("Tunely", "Bopbox", "sound", "worse", Preference.WORSE)]),
        ("It arrived on Tuesday in a blue box.", []),
        ("", []),
        ("小米的屏幕比华为好。", [("小米", "华为", "屏幕", "好", Preference.BETTER)]),
        ("昨天收到的，包装完好。", []),
    ],
)
def test_plain_sentences(analyzer, sentence, expected):
    assert [words(each) for each in analyzer.extract([sentence])[0]] == expected


def test_an_opinion_with_a_gap_lists_its_parts(analyzer):
    sentence = "信号没有以前的手机好。"
    [[quintuple]] = analyzer.extract([sentence])
    assert [sentence[start:end] for start, end in quintuple.opinion.parts] == ["没有", "好"]
    assert quintuple.preference is Preference.WORSE


def test_a_string_too_long_for_the_encoder_is_read_to_its_end(analyzer):
    sentence = "I take it along on walks, " * 150 + "and the Z4 is lighter than the Z3"
    [quintuple] = analyzer.extract([sentence])[0]
    assert sentence[quintuple.opinion.start : quintuple.opinion.end] == "lighter"


def test_a_result_does_not_depend_on_its_batch(analyzer):
    sentence = "Tunely has worse sound than Bopbox."
    [[alone]] = analyzer.extract([sentence])
    [together] = analyzer.extract(["No.", sentence, "This one is MUCH louder than any of the five that I had!"])[1]
    assert (words(alone), alone.confidence) == (words(together), pytest.approx(together.confidence, abs=0.02))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(texts)
def test_spans_index_the_string_as_given(analyzer, text):
    for record in (*analyzer.extract([text])[0], *analyzer.analyze([text], rivals=["Bopbox", "星河"])):
        assert 0 <= record.confidence <= 1
        for span in spans_of(record):
            assert text[span.start : span.end] == span.text != ""
            assert all(span.start <= start < end <= span.end for start, end in span.parts)


def test_prefer(analyzer):
    masked = ["Beats <other_entity> by a mile.", "I prefer <other_entity>.", "Just as good as <other_entity>."]
    judged = analyzer.prefer([*masked, "<current_entity>比<other_entity>好用多了"])
    assert [each.preferred for each in judged] == [*Preferred, Preferred.CURRENT]
    assert analyzer.prefer([]) == analyzer.extract([]) == []


@pytest.mark.parametrize("wrong", ["One sentence.", None, [None]])
def test_anything_but_a_list_of_strings_is_refused(analyzer, wrong):
    with pytest.raises(InputError, match="string"):
        analyzer.extract(wrong)


def test_the_command_prints_one_json_line_for_each_line_of_stdin():
    given = b"The D80 is faster than the D70.\r\n\n\x1b[2J\xc2\x9b\xff\n"
    done = subprocess.run([sys.executable, "-m", "comparand", "extract"], input=given, capture_output=True, check=True)
    first, blank, hostile = map(json.loads, done.stdout.splitlines())
    assert first["quintuples"][0]["opinion"] == {"text": "faster", "start": 11, "end": 17}
    assert (blank, hostile["sentence"]) == ({"sentence": "", "quintuples": []}, "\x1b[2J\x9b\ufffd")
    assert done.stdout.isascii()


def test_using_the_library_imports_no_torch():
    code = "import comparand, sys; comparand.Analyzer().extract(['It is faster.']); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
