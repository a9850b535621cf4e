import json

import pytest
from run.fakes import analyze, lines, table, write_csv

from comparand.files import json_line
from comparand.run.exports import LONGEST_CELL, cell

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
    summary = analyze(file, out, catalog=tmp_path / "c.toml").summary()

    review = {"source": str(file), "row": 2, "product": "Tunely", "date": "2024-03-02", "rating": 5}
    verdict = {"against": "rival", "rival": "Lumo", "preferred": "CURRENT", "switch": None, "confidence": 0.969}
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
    reason = {"field": "text", "text": "sound", "start": 6, "end": 11, "topic": "audio"}
    assert lines(out / "verdicts.jsonl") == [{**review, **verdict, "reasons": [reason], "judge": "model"}]
    (vote,) = table(out / "verdicts.csv")
    assert list(vote.items())[:4] == [
        ("source", str(file)),
        ("row", "2"),
        ("counterpart", "Lumo"),
        ("preferred", "CURRENT"),
    ]
    wanted = {"quote": rows[1][1], "reasons": "sound", "topics": "audio", "date": "2024-03-02", "stars": "5"}
    assert vote.items() >= wanted.items()
    (flat,) = table(out / "comparisons.csv")
    wanted = {"sentence": rows[1][1], "topic": "audio", "subject": "", "aspect_start": "6", "explicit": "false"}
    assert flat.items() >= wanted.items()
    assert (out / "comparisons.csv").read_bytes().startswith(b"\xef\xbb\xbfsource,row,")
    skipped = [(each["row"], each["reason"]) for each in table(out / "skipped.csv")]
    assert skipped == [("3", "empty"), ("4", "unsupported_language")]
    assert summary["reviews"] == {"read": 4, "analyzed": 2, "skipped": {"empty": 1, "unsupported_language": 1}}
    assert json.loads((out / "summary.json").read_text(encoding="utf-8"))["reviews"] == summary["reviews"]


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
    summary = analyze([one, two], out, rivals=["Tunely", "Lumo", "Brill"], product=None).summary()
    assert [(each["source"], each["row"], each["detail"]) for each in table(out / "skipped.csv")] == [
        (str(one), "2", f"same id and text as row 1 of {one}"),
        (str(two), "3", f"same product and text as row 4 of {one}"),
        (str(two), "7", f"same product and text as row 6 of {two}"),
    ]
    assert summary["reviews"] == {"read": 11, "analyzed": 8, "skipped": {"duplicate": 3}}


def test_a_file_given_twice_counts_once_across_shards(many, out, uninterrupted):
    assert analyze([many, many], out).summary()["reviews"]["skipped"] == {"duplicate": 9_000}
    assert [vote["row"] for vote in lines(out / "verdicts.jsonl")] == list(range(1, 9_000, 50))


def test_progress_moves_from_the_first_long_review(tmp_path, out):
    file = write_csv(tmp_path / "r.csv", ["text"], [[f"{n} " + "It plays music. " * 1_000] for n in range(100)])
    steps = []
    analyze(file, out, progress=lambda *step: steps.append(step))
    done = [done for step, done, total in steps if (step, total) == ("Analysing 100 reviews", 100)]
    assert (done == sorted(done), min(filter(None, done)), done[-1]) == (True, 1, 100)
    assert len(set(done)) > 20


def test_a_folder_may_have_any_name(few, tmp_path):
    assert analyze(few, tmp_path / "it's [1] *" / "year=2025").summary()["comparing"] == 4


def test_a_copy_of_a_file_counts_once_even_where_reviews_are_short_and_have_no_id(tmp_path, out):
    files = [write_csv(tmp_path / name, ["text"], [["It is better than Lumo"]] * 2) for name in ("a.csv", "b.csv")]
    assert analyze(files, out).summary()["reviews"] == {"read": 4, "analyzed": 2, "skipped": {"duplicate": 2}}


def test_odd_characters_survive_with_exact_spans(tmp_path, out):
    text = "=Half an emoji \ud83d, a break \u2028 or \x85 two, and still better than Lumo"
    (tmp_path / "r.jsonl").write_text(json.dumps({"text": text}) + "\n")
    analyze(tmp_path / "r.jsonl", out)
    (line,) = lines(out / "comparisons.jsonl")
    assert text[line["mention"]["start"] : line["mention"]["end"]] == "Lumo"
    assert "\u2028" in line["sentence"]["text"]
    assert table(out / "comparisons.csv")[0]["sentence"].startswith("'=Half an emoji \ufffd")


def test_json_is_one_line_of_utf8():
    assert json_line({"text": "不比\u2028\ud83d差"}).decode() == '{"text": "不比\\u2028\\ud83d差"}\n'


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


def test_the_page_and_the_csv_files_are_redacted_and_the_json_lines_are_exact(tmp_path, out):
    secrets = ["zed@gmail .com", "张三@example.com", "zed&#64;example.com", "202\u00a0555\u00a00143"]
    rows = [(f"{n}zed@example.com", f"Write to {secret} : it is better than Lumo") for n, secret in enumerate(secrets)]
    rows.append(("9876543210", "My mail is zed@example.sound is better than Lumo"))
    (folder := tmp_path / "drive-zed@example.com").mkdir()
    run = analyze(write_csv(folder / "r.csv", ("review_id", "text"), [*rows, rows[0]]), out, rivals=["Lumo"])
    for name in ("report.html", "comparisons.csv", "verdicts.csv", "skipped.csv"):
        text = (out / name).read_text("utf-8")
        assert [piece for piece in ("zed@", "zed&", "张三", "0143", "@example") if piece in text] == [], name
    assert [table(out / "comparisons.csv")[-1][key] for key in ("review_id", "aspect")] == ["9876543210", "•••••"]
    assert [line["sentence"]["text"] for line in lines(out / "comparisons.jsonl")] == [text for _, text in rows]
    run.correct(table(out / "verdicts.csv")[0]["source"], 1, "Lumo", "OTHER")
    assert run.summary()["corrections"] == 1
