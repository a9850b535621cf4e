import csv
import os
from pathlib import Path

import pytest

from comparand.corpora.examples import Example, Rival, Tagged, VerdictLabel
from comparand.corpora.loading import load
from comparand.errors import InputError
from comparand.records import Preference, Preferred, Quintuple, Span


def read(folder: Path, content: str | bytes) -> list[Example]:
    path = folder / "labelled"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load(str(path))


def read_csv(folder: Path, *rows: list[str]) -> list[Example]:
    with (folder / "labelled").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return load(str(folder / "labelled"))


def test_coqe_words_become_character_spans(tmp_path):
    first, second = read(
        tmp_path,
        "\ufeffThe Z9 focuses faster than my old Q2 . \t1\r\n"
        "[[2&&Z9];[7&&old 8&&Q2];[3&&focuses];[4&&faster];[1]]\r\n"
        "[[2&&Z9];[];[];[];[2]]\r\n"
        "It came in a box . \t0\r\n[[];[];[];[];[]]\r\n",
    )
    z9 = Span("Z9", 4, 6)
    assert (first.text, first.sentence, first.comparative) == ("The Z9 focuses faster than my old Q2 .", (0, 38), True)
    assert first.quintuples == (
        Quintuple(z9, Span("old Q2", 30, 36), Span("focuses", 7, 14), Span("faster", 15, 21), Preference.BETTER),
        Quintuple(z9, None, None, None, Preference.DIFFERENT),
    )
    assert (second.quintuples, second.comparative, second.rivals) == ((), False, None)


def test_coqe_characters_with_a_gap_an_ampersand_and_a_space(tmp_path):
    (example,) = read(tmp_path, "星河不比A& B差\t1\n[[0&星 1&河];[4&A 5&& 6&  7&B];[];[2&不 3&比 , 8&差];[0]]\n")
    opinion = Span("不比A& B差", 2, 9, ((2, 4), (8, 9)))
    assert example.quintuples == (Quintuple(Span("星河", 0, 2), Span("A& B", 4, 8), None, opinion, Preference.EQUAL),)


@pytest.mark.parametrize("gap", [" , ", ", "])
def test_coqe_gap_between_words(tmp_path, gap):
    (example,) = read(tmp_path, f"not  really , as sharp\t1\n[[];[];[4&&,];[1&&not{gap}5&&as 6&&sharp];[-1]]\n")
    assert example.quintuples[0].opinion == Span("not  really , as sharp", 0, 22, ((0, 3), (14, 22)))
    assert example.quintuples[0].aspect == Span(",", 12, 13)


@pytest.mark.parametrize(
    ("sentence", "masked", "current", "others"),
    [
        ("This app beats Bop Box.", "<current_entity> beats <other_entity>.", ["This app"], ["Bop Box"]),
        ("Try Bop or Zed\n\n", "Try <other_entity> or <other_entity>\n\n", [], ["Bop", "Zed"]),
        ("It's no Bop", "<current_entity> 's no <other_entity>", ["It"], ["Bop"]),
        ("so they’re no Bop", "so <current_entity> is no <other_entity>", ["they"], ["Bop"]),
        ("Bop has your songs", "<other_entity> has <current_entity>'s songs", ["your"], ["Bop"]),
    ],
)
def test_pixie_tags_are_aligned_with_the_raw_sentence(tmp_path, sentence, masked, current, others):
    (example,) = read_csv(
        tmp_path, ["comparison", "preferred", "sentence", "proc_sent"], ["2.0", "T", sentence, masked]
    )
    assert (example.text, example.masked, example.complete, example.quintuples) == (sentence, masked, False, None)
    assert [sentence[slice(*at)] for at in example.current] == current
    assert [sentence[slice(*at)] for at in example.rivals[0].mentions] == others
    assert example.rivals[0].verdict == VerdictLabel(Preferred.CURRENT, explicit=True)


def test_pixie_falls_back_on_the_masked_sentence(tmp_path):
    header = ["comparison", "preferred", "sentence", "proc_sent"]
    (example,) = read_csv(tmp_path, header, ["1.0", "O", "worse then Bop", "worse than <other_entity>"])
    assert example.text == "worse than <other_entity>"
    assert example.rivals == (Rival(((11, 25),), VerdictLabel(Preferred.OTHER, explicit=False)),)


def test_pixie_gives_up_quickly_on_many_tags(tmp_path):
    header = ["preferred", "sentence", "proc_sent"]
    (example,) = read_csv(tmp_path, header, ["N", "a b " * 40, "<other_entity> " * 30 + "end"])
    assert len(example.rivals[0].mentions) == 30


def test_compsent_takes_the_first_object_as_current(tmp_path):
    marked = '<span style="x">Teak:[OBJECT_B]</span> rots sooner than <span style="y">oak:[OBJECT_A]</span>.'
    (example,) = read_csv(tmp_path, ["most_frequent_label", "sentence_html"], ["WORSE", marked])
    assert (example.text, example.current) == ("Teak rots sooner than oak.", ((0, 4),))
    assert example.rivals == (Rival(((22, 25),), VerdictLabel(Preferred.OTHER, explicit=True)),)
    assert example.masked == "<current_entity> rots sooner than <other_entity>."


def test_chekalina_keeps_spans_without_making_tuples(tmp_path):
    first, second = read(tmp_path, "red\tB-Object\r\noak\tI-Object\r\nis\tO\r\nharder\tB-Predicate\r\n\r\nok\tO\r\n")
    assert (first.text, first.quintuples, first.rivals) == ("red oak is harder", None, None)
    assert first.tagged == (Tagged("entity", 0, 7), Tagged("opinion", 11, 17))
    assert (second.text, second.tagged) == ("ok", ())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[[];[];[];[];[]]\n", "line 1: a tuple comes before any sentence"),
        ("a b\t1\nno label\n", "line 2: expected a sentence, a tab and 0 or 1"),
        ("a b\t7\n", "line 1: expected a sentence, a tab and 0 or 1"),
        ("a b\t1\n\n[[1&&a];[];[1]]\n", r"line 3: expected \[\[subject\]"),
        ("a b\t1\n[[1&&b];[];[];[];[1]]\n", "line 2: '1&&b' does not match the sentence, which has 'a' there"),
        ("a b\t1\n[[9&&b];[];[];[];[1]]\n", "line 2: '9&&b' does not match the sentence, which has nothing"),
        ("a b\t1\n[[a];[];[];[];[1]]\n", "line 2: cannot read the element 'a'"),
        ("a b\t1\n[[1&&a];[];[];[];[3]]\n", "line 2: the preference is '3'"),
        ("a b\t0\n[[1&&a];[];[];[];[1]]\n", "line 2: this tuple follows a sentence that is labelled 0"),
        (b"a b\t0\n\xff\t0\n", "line 2: not UTF-8"),
        ('preferred,proc_sent\nT,"two\nlines"\nX,a\n', "line 4: preferred is 'X'"),
        ("preferred,proc_sent\nT,a,b\n", "line 2: 3 fields, but the header has 2"),
        ('preferred,proc_sent\nT,a\nT,"open\nO,b\n', "line 3: broken CSV"),
        ("preferred,sentence\nT,a\n", "line 1: no column named proc_sent"),
        ("most_frequent_label,sentence_html\nNONE,plain\n", "line 2: sentence_html does not mark both"),
        ("oak\tO\nelm\tB-Tree\n", "line 2: expected a word, a tab"),
        ("\nJust a review.\n", "line 2: 'Just a review.' starts no known format"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"labelled, {message}"):
        read(tmp_path, content)


@pytest.mark.parametrize("content", ["", "preferred,proc_sent\n"])
def test_an_empty_file_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="has no labelled sentences"):
        read(tmp_path, content)


@pytest.mark.skipif(not os.environ.get("COMPARAND_DATA"), reason="needs the published corpora in COMPARAND_DATA")
@pytest.mark.parametrize(
    ("name", "counts"),
    [("Camera-COQE", (1705, 1599, 500)), ("Car-COQE", (1747, 1800, 550)), ("Ele-COQE", (1800, 1800, 361))],
)
def test_counts_of_the_papers_table_1(name, counts):
    examples = [example for split in ("train", "dev", "test") for example in load(name, split)]
    comparative = sum(example.comparative for example in examples)
    assert (comparative, len(examples) - comparative, sum(len(each.quintuples) > 1 for each in examples)) == counts
