import dataclasses
import datetime
import json

import pytest
from run.fakes import lines, logged, request, table, write_csv

from comparand.judging.results import JudgedReview
from comparand.records import Comparison, Review, Skipped, Span, Verdict
from comparand.run.exports import LONGEST_CELL, cell, json_bytes
from comparand.run.packing import FORMAT_VERSION, restorer, store, unpack
from comparand.run.run import analyze

LONG = "I have used this on the train every morning for two years, and all in all it is better than Lumo by some way."


def test_the_files_hold_the_promised_fields(tmp_path, out):
    rows = [
        ("a1", "Fine.", "2024-03-01", 4),
        ("a2", "🎧 The sound is better than lumo", "2024-03-02", 5),
        ("a3", "", "2024-03-03", 1),
        ("a4", "Bonjour tout le monde", "2024-03-04", 3),
    ]
    file = write_csv(tmp_path / "r.csv", ("review_id", "text", "date", "rating"), rows)
    (tmp_path / "c.toml").write_text('[products]\nLumo = []\n[topics]\naudio = ["sound"]\n')
    summary = analyze(request(file, catalog=tmp_path / "c.toml"), out)

    review = {"source": str(file), "row": 2, "product": "Tunely", "date": "2024-03-02", "rating": 5}
    verdict = {"against": "rival", "rival": "Lumo", "preferred": "CURRENT", "switch": None, "confidence": 0.9997}
    name = {"text": "lumo", "start": 27, "end": 31}
    assert lines(out / "comparisons.jsonl") == [
        {
            **review,
            **verdict,
            "review_id": "a2",
            "field": "text",
            "sentence": {"text": rows[1][1], "start": 0, "end": 31},
            "subject": None,
            "object": name,
            "aspect": {"text": "sound", "start": 6, "end": 11},
            "opinion": {"text": "better", "start": 15, "end": 21},
            "preference": "BETTER",
            "mention": name,
            "explicit": False,
            "topic": "audio",
        }
    ]
    assert lines(out / "verdicts.jsonl") == [{**review, **verdict, "confidence": 1.0}]
    (flat,) = table(out / "comparisons.csv")
    wanted = {"sentence": rows[1][1], "topic": "audio", "subject": "", "aspect_start": "6", "explicit": "false"}
    assert flat.items() >= wanted.items()
    assert (out / "comparisons.csv").read_bytes().startswith(b"\xef\xbb\xbfsource,row,")
    skipped = [(each["row"], each["reason"]) for each in table(out / "skipped.csv")]
    assert skipped == [("3", "empty"), ("4", "unsupported_language")]
    assert summary["reviews"] == {"read": 4, "analyzed": 2, "skipped": {"empty": 1, "unsupported_language": 1}}
    assert json.loads((out / "summary.json").read_text(encoding="utf-8"))["reviews"] == summary["reviews"]
    assert sorted(path.name for path in (out / ".comparand").iterdir() if path.name != "lock") == [
        "results",
        "run.json",
    ]


def test_duplicates_follow_the_rule_within_and_across_files(tmp_path, out):
    columns = ("review_id", "product", "text")
    short = "It is better than Lumo"
    first = [("1", "Tunely", short), ("1", "Tunely", short), ("2", "Tunely", short), ("3", "Tunely", LONG)]
    second = [
        ("1", "Tunely", short + " now"),
        ("4", "Brill", LONG),
        ("5", "Tunely for tablets", LONG),
        ("6", "Tunely", LONG[:99]),
        ("7", "Tunely", LONG[:99]),
        ("8", "Tunely", LONG[:100]),
        ("9", "Tunely", LONG[:100]),
    ]
    one, two = write_csv(tmp_path / "1.csv", columns, first), write_csv(tmp_path / "2.csv", columns, second)
    summary = analyze(request(one, two, rivals=["Tunely", "Lumo", "Brill"], product=None), out)
    assert [(each["source"], each["row"], each["detail"]) for each in table(out / "skipped.csv")] == [
        (str(one), "2", f"same id and text as row 1 of {one}"),
        (str(two), "3", f"same product and text as row 4 of {one}"),
        (str(two), "7", f"same product and text as row 6 of {two}"),
    ]
    assert summary["reviews"] == {"read": 11, "analyzed": 8, "skipped": {"duplicate": 3}}


def test_a_file_given_twice_counts_once_across_shards(many, out, uninterrupted):
    assert analyze(request(many, many), out)["reviews"]["skipped"] == {"duplicate": 9_000}
    assert [vote["row"] for vote in lines(out / "verdicts.jsonl")] == list(range(1, 9_000, 50))


def test_long_reviews_make_smaller_shards(tmp_path, out, traps):
    file = write_csv(tmp_path / "r.csv", ["text"], [[f"{n} " + "It plays music. " * 1_000] for n in range(100)])
    analyze(request(file, traps=str(traps)), out)
    assert len(logged(traps, "shard")) == 3


def test_odd_characters_survive_with_exact_spans(tmp_path, out):
    text = "=Half an emoji \ud83d, a break \u2028 or \x85 two, and still better than Lumo"
    (tmp_path / "r.jsonl").write_text(json.dumps({"text": text}) + "\n")
    analyze(request(tmp_path / "r.jsonl"), out)
    (line,) = lines(out / "comparisons.jsonl")
    assert text[line["mention"]["start"] : line["mention"]["end"]] == "Lumo"
    assert "\u2028" in line["sentence"]["text"]
    assert table(out / "comparisons.csv")[0]["sentence"].startswith("'=Half an emoji \ufffd")


def test_json_is_one_line_of_utf8():
    span = Span("不比\u2028\ud83d差", 0, 5, ((0, 2), (4, 5)))
    written = json_bytes(span).decode()
    assert written == '{"text": "不比\\u2028\\ud83d差", "start": 0, "end": 5, "parts": [[0, 2], [4, 5]]}\n'


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("=1+1", "'=1+1"),
        ("+1 for this", "'+1 for this"),
        ("-2+3", "'-2+3"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("  =1", "'  =1"),
        ("\tx", "'\tx"),
        ("＝1", "'＝1"),
        ("fine;=1+1", "fine;'=1+1"),
        ("fine ;-) 1+1=2", "fine ;-) 1+1=2"),
        ("\x1b[31m", "\ufffd[31m"),
        (-1.5, -1.5),
    ],
)
def test_no_cell_is_a_formula(value, expected):
    assert cell(value) == expected


@pytest.mark.parametrize("text", ["a" * 40_000, "🎧" * 20_000, "=" + "a" * (LONGEST_CELL - 1)], ids=len)
def test_a_long_cell_is_cut_to_what_excel_holds(text):
    cut = cell(text)
    assert cut.endswith("…")
    assert LONGEST_CELL - 1 <= len(cut.encode("utf-16-le")) // 2 <= LONGEST_CELL


def test_stored_records_come_back_equal(tmp_path):
    review = Review(text="\ud83d\ude00\n\ud83d", date=datetime.date(2024, 2, 29), rating=4.5, version="1.0")
    values = JudgedReview(review, unlisted=("Lumo",)), Span("不比它差", 0, 4, ((0, 2), (3, 4)))
    store(tmp_path / "file", *values)
    finding, span = unpack(tmp_path / "file", 2)
    assert (restorer(JudgedReview)(finding), restorer(Span)(span)) == values


def test_a_change_to_the_stored_records_needs_a_new_format_version():
    sizes = [len(dataclasses.fields(kind)) for kind in (Review, Skipped, Span, Comparison, Verdict, JudgedReview)]
    assert (FORMAT_VERSION, sizes) == (1, [11, 4, 4, 21, 10, 4])
