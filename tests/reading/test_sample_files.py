"""Invented files in the layouts of real exports."""

import json
import re
from itertools import pairwise
from pathlib import Path

import pytest

from comparand.errors import InputError
from comparand.reading.reader import ReadOptions, ReviewFile, find_files
from comparand.records import Review

INPUTS = Path(__file__).parent / "inputs"
CASES = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))


def records_of(name, encoding=None):
    paths = find_files([str(INPUTS / name)])
    files = [ReviewFile(path, ReadOptions(encoding=encoding), among_others=len(paths) > 1) for path in paths]
    return [list(file) for file in files]


def letters(text):
    return re.sub(r"\W|and", "", text.lower())


@pytest.mark.parametrize("case", [case for case in CASES if "read" in case], ids=lambda case: case["file"])
def test_every_record_is_read_with_its_rivals_date_and_rating(case):
    files = records_of(case["file"], dict(pairwise(case["args"])).get("--encoding"))

    assert sum(map(len, files)) == case["read"]
    assert all([record.row for record in records] == list(range(1, len(records) + 1)) for records in files)
    reviews = [record for records in files for record in records if isinstance(record, Review)]
    for row, rival, _ in case["verdicts"]:
        assert any(letters(rival) in letters(str(review.fields())) for review in reviews if review.row == row)
    for row, date in case.get("dates", {}).items():
        assert files[0][int(row) - 1].date.isoformat() == date
    for row, rating in case.get("ratings", {}).items():
        assert files[0][int(row) - 1].rating == rating


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        ("place_is_product.json", "product", ["Lidl", "Lidl", "Aldi", "Aldi"]),
        ("place_is_product.json", "title", [""] * 4),
        ("play_months", "review_id", ["c3d2", "d4c3", "c3d2", "e5b4"]),
        ("play_edited.csv", "language", ["en", "en"]),
        ("original_and_translation.json", "language", ["en"] * 4),
        ("booking_days_since.csv", "text", [""] * 4),
        ("booking_days_since.csv", "categories", [{"Reviewer_Nationality": "Ireland"}] * 4),
    ],
)
def test_fields(name, field, values):
    reviews = [record for records in records_of(name) for record in records if isinstance(record, Review)]
    assert [getattr(review, field) for review in reviews] == values


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.csv", "is empty"),
        ("no_text_column.csv", "has no review column among: id, date, rating, helpful_votes."),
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
        ("yotpo.csv", "Thank you"),
        ("appfollow.json", "Please write"),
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
