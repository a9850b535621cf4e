"""Dates and ratings."""

import pytest

from comparand.reading.cells import read_language, read_rating


def dated(*dates: str) -> str:
    return "text\tdate\n" + "".join(f"fine\t{date}\n" for date in dates)


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-14",
        "2024-03-14T23:30:00-07:00",
        "2024/3/14 10:20",
        "2024年3月14日 10:20",
        "20240314",
        "14.03.2024",
        "14-03-24 10:20:30",
        "3/14/2024 1:05 PM",
        "03 14, 2024",
        "14-Mar-24",
        "March 14th, 2024",
        "Reviewed in the United States on March 14, 2024",
        "Thu, 14 Mar 2024 10:00:00 GMT",
        "Thu Mar 14 10:00:00 +0000 2024",
        "Commenté en France le 14 mars 2024",
        "Revisado en España el 14 de marzo de 2024",
        "Avaliado no Brasil em 14 de março de 2024",
        "Thu Mar 14 10:00:00 PDT 2024",
        "14Mar2024:10:00:00",
        "Mar 14 '24",
        "14.03.2024.",
        "2024. március 14.",
        "14. Mär. 2024",
        "14 maart 2024",
        "14 марта 2024 г.",
        "2024년 3월 14일",
        "1710410400",
        "1710410400000",
        "1.7104104E+12",
        "45365",
        "45365,43",
    ],
)
def test_dates(opened, written):
    assert str(next(iter(opened(dated(written)))).date) == "2024-03-14"


def test_a_date_far_down_the_column_settles_the_order(opened):
    file = opened(dated(*["03/04/2024"] * 2000, "25/04/2024"))
    assert {str(review.date) for review in file} == {"2024-04-03", "2024-04-25"}
    assert file.notes == []


def test_an_unsettled_order_is_reported(opened):
    file = opened(dated("03/04/2024"))
    assert [str(review.date) for review in file] == ["2024-03-04"]
    assert file.notes == [
        "No date settles whether the day or the month comes first: '03/04/2024' in row 1 is read as 2024-03-04. "
        "See the day-first option and the month-first option."
    ]
    file = opened(dated("03/04/2024"), day_first=True)
    assert [str(review.date) for review in file] == ["2024-04-03"]
    assert file.notes == []


def test_a_mixed_order_is_reported(opened):
    file = opened(dated("25/04/2024", "04/26/2024"))
    assert [str(review.date) for review in file] == ["2024-04-25", "2024-04-26"]
    assert "not all in the same order" in file.notes[0]


def test_unreadable_values_are_counted_and_lose_no_review(opened):
    file = opened("text,date,rating\na,2024-03-14,5\nb,3 weeks ago,great\nc,2024-02-30,N/A\nd,March 2024,4\n")
    assert [(review.date is None, review.rating) for review in file] == [
        (False, 5),
        (True, None),
        (True, None),
        (True, 4),
    ]
    assert file.notes == [
        "Left out 3 unreadable dates, first '3 weeks ago' in row 2. See the date-column option.",
        "Left out 1 unreadable rating, first 'great' in row 2. See the rating-column option.",
    ]


@pytest.mark.parametrize(
    ("written", "rating"),
    [
        ("4,5", 4.5),
        ("5.0 out of 5 stars", 5),
        ("Rated 2 out of 5", 2),
        ("5つ星のうち2.0", 2),
        ("5 yıldız üzerinden 3,0", 3),
        ("满分10分，得8分", 8),
        ("5 out of 10", 5),
        ("5 stars (2 votes)", 5),
        ("8/10", 8),
        ("★★★☆☆", 3),
        ("★★★½", 3.5),
        ("4 ★", 4),
        ("FOUR", 4),
        ("drei Sterne", 3),
        ("Rated two stars out of five", 2),
        ("5E+00", 5),
        ("4.5e0", 4.5),
        ("star3", 3),
        ("五星", 5),
        ("４分", 4),
        ("-1", None),
        ("2024-04-05", None),
        ("12345", None),
        ("inf", None),
        ("#DIV/0!", None),
    ],
)
def test_ratings(written, rating):
    assert read_rating(written) == rating


@pytest.mark.parametrize(
    ("written", "code"),
    [("EN", "en"), ("zh-Hans", "zh"), ("German", "de"), ("schinese", "zh"), ("iw", "he"), ("us", None), ("und", None)],
)
def test_languages(written, code):
    assert read_language(written) == code
