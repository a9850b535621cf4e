"""Invented files in the layouts of real exports."""

import json
from pathlib import Path

import pytest

from comparand.errors import InputError
from comparand.reading.reader import ReviewFile
from comparand.records import Review

INPUTS = Path(__file__).parent / "inputs"
CASES = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", [case for case in CASES if "read" in case], ids=lambda case: case["file"])
def test_every_record_is_read_with_its_rivals_date_and_rating(case):
    file = ReviewFile(INPUTS / case["file"])
    records = list(file)

    assert [record.row for record in records] == list(range(1, case["read"] + 1))
    for row, rival, _ in case["verdicts"]:
        assert rival in " ".join(records[row - 1].fields().values())
    for row, date in case.get("dates", {}).items():
        assert records[int(row) - 1].date.isoformat() == date
    for row, rating in case.get("ratings", {}).items():
        assert records[int(row) - 1].rating == rating
    assert list(file) == records


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.csv", "is empty"),
        ("no_text_column.csv", "has no review column among: id, date, rating, helpful_votes. Name it with --text-c"),
        ("picture_named_csv.csv", "is a picture"),
        ("truncated.jsonl.gz", "is cut short"),
        ("missing.csv", "does not exist"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(name, cause):
    with pytest.raises(InputError, match=f"{name} {cause}"):
        ReviewFile(INPUTS / name)


@pytest.mark.parametrize(
    ("name", "reply_or_nickname"),
    [
        ("play_console_utf16.csv", "Sorry about"),
        ("google_play_scraper_repeats.csv", "Thanks for the report"),
        ("app_store_scraper_index.csv", "Sorry about"),
        ("app_store_connect.json", "We are better"),
        ("trustpilot_business.csv", "Thank you"),
        ("itunes_rss.json", "Pandora is better"),
        ("itunes_atom.xml", "<table"),
    ],
)
def test_only_the_reviewers_words_are_text(name, reply_or_nickname):
    reviews = [record for record in ReviewFile(INPUTS / name) if isinstance(record, Review)]
    assert not any(reply_or_nickname in text for review in reviews for text in review.fields().values())


def test_markup_and_stray_quotes_stay_as_written():
    review = list(ReviewFile(INPUTS / "amazon_unbalanced_quotes.tsv"))[4]
    assert review.title == '"Premium'
    assert review.text == "The leaflet says &#34;premium&#34;.<br />JBL is much better than Bose."


def test_the_reading_is_described():
    file = ReviewFile(INPUTS / "semicolon_cp1252.csv")
    assert file.format == "CSV, semicolon, windows-1252"
    assert file.mapping == {"text": "Kommentar", "title": "Titel", "date": "Datum", "rating": "Sterne"}
