"""The public functions."""

import datetime
import gzip
import logging
import subprocess
import sys

import pandas
import polars
import pytest

from comparand.errors import InputError
from comparand.reading.reader import ReadOptions, as_reviews, find_files, preview, read_reviews
from comparand.records import Review


def test_folders_are_expanded_in_order_and_paths_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["b.csv", "a/z.csv", ".hidden.csv", "~$b.xlsx", ".git/x", "run/.comparand/x", "run/comparisons.csv"]:
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).touch()
    (tmp_path / "in/a/loop").symlink_to(tmp_path / "in")
    assert find_files(["./x.csv", "./in", "-"]) == ["./x.csv", "./in/a/z.csv", "./in/b.csv", "-"]
    with pytest.raises(InputError, match="in/run is a folder with no review files"):
        find_files(["in/run"])


def test_read_reviews_logs_what_it_leaves_out(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("id,notes,rating\n1,first,5\n2,too,many,1\n3,third,4\n")
    (tmp_path / "b.jsonl").write_text('{"notes": "fourth"}\n')
    with caplog.at_level(logging.INFO):
        reviews = list(read_reviews(tmp_path, text_column="notes"))
    assert [(review.source[-5:], review.row, review.text) for review in reviews] == [
        ("a.csv", 1, "first"),
        ("a.csv", 3, "third"),
        ("jsonl", 1, "fourth"),
    ]
    assert "skipped row 2" in caplog.text
    assert "skipped 1 malformed" in caplog.text


def test_read_reviews_refuses_at_the_call(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_reviews([tmp_path / "missing.csv"])
    with pytest.raises(InputError, match="not int"):
        read_reviews(3)
    with pytest.raises(InputError, match="encoding is 8"):
        read_reviews(tmp_path, encoding=8)


def test_progress_follows_the_current_iteration(opened):
    file = opened("rating,text\n" + f"5,{'word ' * 100}\n" * 2000)
    for _ in range(2):
        shares = [file.progress for _ in file]
        assert shares == sorted(shares)
        assert shares[0] < 0.1
        assert shares[1000] == pytest.approx(0.5, abs=0.1)
        assert file.progress == 1


def test_strings_and_reviews_keep_their_positions():
    given = ["one", None, float("nan"), " ", Review(text="five"), Review(text="six", row=60), pandas.NA]
    assert [(review.row, review.text) for review in as_reviews(given)] == [(1, "one"), (5, "five"), (60, "six")]


@pytest.mark.parametrize("library", [pandas, polars])
def test_frames(library):
    moment = datetime.datetime(2024, 3, 14, 9)
    frame = library.DataFrame({"body": ["Fast", None, "Slow"], "stars": [5.0, 3.0, None], "at": [moment, None, None]})
    assert list(as_reviews(frame)) == [
        Review(text="Fast", row=1, rating=5, date=moment.date()),
        Review(text="Slow", row=3),
    ]
    assert [review.row for review in as_reviews(frame["body"])] == [1, 3]
    with pytest.raises(InputError, match=r'The frame has no review column among: stars\. Keep .* "text"'):
        as_reviews(frame[["stars"]])


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("one review", r"\[text\]"),
        (b"bytes", "not bytes"),
        ({"text": "a"}, "not dict"),
        (7, "not int"),
        (["a", 7], "2 is"),
        ([Review(text=["a"])], "1 has the text"),
        ([Review(text="a", date="soon")], "1 has the date 'soon'"),
        ([Review(text="a", rating="great")], "1 has the rating"),
        ([Review(text="a", categories="de")], "1 has categories"),
    ],
)
def test_wrong_types(given, advice):
    with pytest.raises(InputError, match=advice):
        list(as_reviews(given))


def test_reading_csv_imports_no_heavy_library(tmp_path):
    (tmp_path / "a.csv").write_text("date,text\n2024-03-14,fine\n")
    script = (
        "import sys; from comparand.reading.reader import read_reviews; list(read_reviews(sys.argv[1]));"
        "print(*{'pandas', 'polars', 'duckdb', 'python_calamine', 'dateparser'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == ""


def test_a_review_made_from_a_frames_row_is_read():
    nan, moment = float("nan"), pandas.Timestamp("2024-03-14 09:00")
    given = [
        Review(text="Fast", title=None, product=nan, date=pandas.NaT, rating=nan, version=pandas.NA, categories=None),
        Review(text=nan, title="Slow", review_id=17.0, date=moment, rating="4", categories={"plan": nan, "seats": 3}),
    ]
    assert list(as_reviews(given)) == [
        Review(text="Fast", row=1),
        Review(title="Slow", row=2, review_id="17", date=moment.date(), rating=4, categories={"seats": "3"}),
    ]


@pytest.mark.parametrize("nothing", [b"", b"\r\n", b"\xef\xbb\xbf", b"\xff\xfe", gzip.compress(b"", mtime=0)])
def test_an_empty_month_is_reported_and_the_others_are_read(tmp_path, caplog, nothing):
    (tmp_path / "2024-01.csv").write_bytes(nothing)
    with pytest.raises(InputError, match=r"2024-01\.csv is empty"):
        read_reviews(tmp_path)
    (tmp_path / "2024-02.csv").write_text("text\nBetter than Bopbox.\n")
    assert [review.text for review in read_reviews(tmp_path)] == ["Better than Bopbox."]
    assert "2024-01.csv: It is empty." in caplog.text


def test_a_file_without_text_is_refused_only_if_all_are(tmp_path):
    (tmp_path / "a.csv").write_text("rating,text\n5,\n")
    (tmp_path / "b.jsonl").write_text('{"rating": 4}\n{"rating": 5}\n')
    with pytest.raises(InputError, match=r"a\.csv has no review text"):
        read_reviews(tmp_path)
    (tmp_path / "c.csv").write_text("rating,text\n5,Fine\n")
    assert [review.text for review in read_reviews(tmp_path)] == ["Fine"]


@pytest.mark.parametrize("name", ["com.acme.notes", "id324684580", "https://example.com/app"])
def test_an_app_id_is_pointed_to_the_page_on_exports(name):
    with pytest.raises(InputError, match=r"docs/exports\.md"):
        read_reviews(name)
    assert find_files(["my.reviews.csv"]) == ["my.reviews.csv"]


def test_a_preview_shows_the_columns_even_where_none_can_be_chosen(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("review;comment;plan\nIt syncs very fast;It loses my notes;Pro\n")
    undecided = preview(path, source="upload")
    assert (undecided.format, undecided.columns) == ("CSV, semicolon, utf-8", ["review", "comment", "plan"])
    assert undecided.rows == [["It syncs very fast", "It loses my notes", "Pro"]]
    assert undecided.error.option == "text_column"
    assert str(undecided.error) == "upload has more than one column that could be the review: review, comment."
    chosen = preview(path, ReadOptions(text_column="comment"))
    assert (chosen.error, chosen.mapping, chosen.categories) == (None, {"text": "comment"}, ["plan"])
