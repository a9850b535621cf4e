import bz2
import gzip
import lzma

import pytest

from comparand.errors import InputError


def texts(file):
    return [getattr(record, "text", None) or record.reason.value for record in file]


@pytest.mark.parametrize(
    "content",
    [
        'rating,text\n5,"Good, fast"\n1,Bad\n',
        'rating,text\r5,"Good, fast"\r1,Bad',
        "sep=;\r\nrating;text\r\n5;Good, fast\r\n;\r\n\r\n1;Bad\r\n\x1a",
        "Reviews of Acme, March\nProduct|Acme\n\nrating|text\n5|Good, fast\n1|Bad\n",
        'Report,,\nExported,2024-03-01,\n,,\n,rating,text\n,5,"Good, fast"\n,1,Bad\n',
        'rating, text\n5, "Good, fast"\n1, Bad\n',
        "rating,text\n5,Good, fast\n1,Bad,,\n",
        '"rating","text"\n"1",5,"Good, fast"\n"2",1,"Bad"\n',
        'rating,text\n5,"Good, fast"\n\ufeffrating,text\n1,Bad\n',
        'text,rating\n"Good, fast"\nBad,1\n',
        "review\nGood, fast\nBad\n",
        '0\n"Good, fast"\nBad\n',
        "Good, fast\n\nBad\n",
    ],
)
def test_the_same_two_reviews_in_many_layouts(opened, content):
    assert texts(opened(content)) == ["Good, fast", "Bad"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Good app, better than most", "Slow start, but it works", "Nice, thanks"],
        ["Great content", "Good review tools"],
        ["[Update] it works now", "{shrug}"],
        ["#1 app for me", '"Fast" they said'],
        ["Love, love, love it", "Works for me", "Slow, but fine"],
        ["Pros, none that I could find in a week.", "Works, I suppose"],
        ["<b>Fine</b> by me", "<3 it"],
        ['"Fast" they said', 'A 10" screen'],
        ["one\u2028line\x0bonly\x85", "two"],
    ],
)
def test_prose_is_one_review_a_line(opened, lines):
    assert texts(opened("\n".join(lines) + "\n")) == lines


@pytest.mark.parametrize("header", ["", "id;text;rating\n"])
def test_other_delimiters_inside_the_text_do_not_split_it(opened, header):
    reviews = ["Fast,cheap|and it works for me", "Slow,dear|and it loses my notes", "Fine,I suppose|for the price"]
    rows = "".join(f"{number};{review};4,5\n" for number, review in enumerate(reviews, 17))
    assert texts(opened(header + rows)) == reviews


def test_a_stray_quote_costs_no_other_row(opened):
    file = opened('id,text,rating\n1,"never closed,5\n2,plain,4\n3,"said "hi", left",3\n4,"a \\"b\\", c",2\n5,last,1\n')
    assert texts(file) == ['"never closed', "plain", 'said "hi", left', 'a "b", c', "last"]
    assert file.notes == ["Read 3 rows with stray quotation marks or delimiters."]


def test_two_stray_quotes_do_not_join_rows(opened):
    content = 'id\ttext\trating\n1\t"Wow\t5\n2\tplain\t4\n3\tonly 40"\t3\n'
    assert texts(opened(content)) == ['"Wow', "plain", 'only 40"']


def test_rows_that_do_not_fit_keep_their_numbers(opened):
    records = list(opened("id,text,rating\n1,fine,5\n2,too,many,3\n3\n4,,2\n5,last,1\n"))
    assert texts(records) == ["fine", "malformed", "malformed", "empty", "last"]
    assert (records[1].row, records[1].detail) == (2, "4 cells where the table has 3")


def test_a_file_that_ends_inside_a_cell_is_refused(opened):
    with pytest.raises(InputError, match="export is cut short"):
        list(opened('id,text\n1,fine\n2,"and then it'))


def test_options_settle_the_layout(opened):
    assert texts(opened("rating~text\n5~Good\n", delimiter="~")) == ["Good"]
    assert texts(opened("5,Good\n4,Fine\n", delimiter="none")) == ["5,Good", "4,Fine"]
    assert texts(opened("Feedback\nFine\n", header=False)) == ["Feedback", "Fine"]
    assert texts(opened("Meinung\nFine\n", header=True)) == ["Fine"]
    with pytest.raises(InputError, match="cannot be split at"):
        opened("text\nGood\n", delimiter="::")


@pytest.mark.parametrize("codec", [gzip, bz2, lzma])
def test_compressed_text(opened, codec):
    packed = codec.compress(b"rating,text\n5,Good\n")
    assert texts(opened(packed)) == ["Good"]
    with pytest.raises(InputError, match="cut short"):
        opened(packed[:-12])
