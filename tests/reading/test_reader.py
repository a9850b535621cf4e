"""The public functions."""

import datetime
import logging
import subprocess
import sys

import pandas
import polars
import pytest

from comparand.errors import InputError
from comparand.reading.reader import as_reviews, find_files, read_reviews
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
    ],
)
def test_wrong_types(given, advice):
    with pytest.raises(InputError, match=advice):
        list(as_reviews(given))


def test_reading_csv_imports_no_heavy_library(tmp_path):
    (tmp_path / "a.csv").write_text("date,text\n2024-03-14,fine\n")
    script = (
        "import sys; from comparand.reading.reader import read_reviews; list(read_reviews(sys.argv[1]));"
        "print(*{'pandas', 'polars', 'duckdb', 'python_calamine', 'dateutil', 'chardetng_py'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == ""
