"""Workbooks and Parquet."""

import datetime
import io
import zipfile

import openpyxl
import pandas
import polars
import pytest
import xlwt

from comparand.errors import InputError
from comparand.reading.reader import ReviewFile

DAY = datetime.date(2024, 3, 14)
REVIEWS = [["id", "date", "review"], [17, datetime.datetime(2024, 3, 14, 9), "Faster than before"], [18, DAY, 10]]


def xlsx(**sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(out := io.BytesIO())
    return out.getvalue()


def test_the_sheet_with_the_reviews_is_chosen(opened):
    file = opened(xlsx(About=[["Made for the spring meeting of the sales team"]], Data=REVIEWS))
    assert [(r.review_id, r.date, r.text) for r in file] == [("17", DAY, "Faster than before"), ("18", DAY, "10")]
    assert file.format == "workbook, sheet Data"
    assert file.notes == ["Other sheets are not read: About. See the sheet option."]


def test_two_sheets_of_reviews_are_both_named(opened):
    content = xlsx(Spring=REVIEWS, Autumn=[["id", "review"], [1, "Slower now"]])
    with pytest.raises(InputError, match="Spring, Autumn") as refusal:
        opened(content)
    assert refusal.value.option == "sheet"
    assert [review.text for review in opened(content, sheet="autumn")] == ["Slower now"]
    with pytest.raises(InputError, match="no sheet 'Winter'"):
        opened(content, sheet="Winter")


def test_xls_with_columns_numbered_as_excel_shows_them(opened):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Reviews")
    for row, cells in enumerate([["评分", "甲"], [4, "比以前快多了"]], 2):
        for column, cell in enumerate(cells, 1):
            sheet.write(row, column, cell)
    workbook.save(out := io.BytesIO())
    assert [(r.rating, r.text) for r in opened(out.getvalue(), text_column="3")] == [(4, "比以前快多了")]


def test_a_workbook_cut_short_and_a_plain_archive_are_refused(opened):
    with pytest.raises(InputError, match="not a readable workbook"):
        opened(xlsx(Data=REVIEWS)[:-200])
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("reviews.csv", "text\nfine\n")
    with pytest.raises(InputError, match="is a zip archive"):
        opened(out.getvalue())


def test_parquet_with_nested_columns_and_zones(tmp_path):
    moment = datetime.datetime(2024, 3, 14, 23, tzinfo=datetime.UTC)
    columns = {"review": [{"body": "Faster now", "stars": 4.5}, None], "at": [moment, None], "photos": [["a"], []]}
    path = tmp_path / "it's [all] here.parquet"
    with path.open("wb") as out:
        polars.DataFrame(columns).write_parquet(out)
    first, second = ReviewFile(path)
    assert (first.text, first.rating, first.date, second.reason) == ("Faster now", 4.5, DAY, "empty")

    whole = path.read_bytes()
    for damaged in (whole[:-20], whole.replace(b"photos", b"ph\xfftos")):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="not a readable Parquet file"):
            ReviewFile(path)


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Tokyo", "-07:00", "UTC"])
def test_a_zoned_time_gives_the_same_day_in_parquet_and_csv(opened, zone):
    times = pandas.to_datetime(["2024-03-14 00:30", "2024-03-14 23:30"]).tz_localize(zone)
    frame = pandas.DataFrame({"text": ["early", "late"], "seen": times.tz_convert("Asia/Dubai"), "date": times})
    contents = [frame.to_csv(index=False), frame.to_parquet()]
    if "/" in zone:
        polars.from_pandas(frame).write_parquet(out := io.BytesIO())
        contents.append(out.getvalue())
    for content in contents:
        assert [review.date for review in opened(content)] == [DAY, DAY]


def test_parquet_lists_are_read(opened):
    frame = pandas.DataFrame({"pros": [["Fast", "Cheap"], []], "cons": [None, ["Ads"]], "vector": [[0.5], [1.5]]})
    assert [review.fields() for review in opened(frame.to_parquet())] == [{"pros": "Fast\nCheap"}, {"cons": "Ads"}]
    frame = pandas.DataFrame({"app": ["Acme", "Globex"], "reviews": [[{"text": "Fast"}, {"text": "Slow"}], None]})
    assert [(review.product, review.text) for review in opened(frame.to_parquet())] == [
        ("Acme", "Fast"),
        ("Acme", "Slow"),
    ]
