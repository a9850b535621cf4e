"""JSON and XML."""

import itertools
import json

import pytest

from comparand.errors import InputError
from comparand.records import Skipped, SkipReason

A, B = "Faster than the old one", "It loses my notes"
ONE, TWO = {"text": A, "rating": 5}, {"text": B, "rating": 1}


def android(text):
    return {"reviewId": text[:2], "comments": [{"userComment": {"text": text}}, {"developerComment": {"text": "Hi"}}]}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([A, B]),
        json.dumps({"reviews": [A, B]}),
        json.dumps({"message": "all is well", "tags": [{"name": "x"}], "data": {"list": [ONE, TWO]}}),
        json.dumps({"data": {"reviews": {"edges": [{"node": ONE}, {"node": TWO}]}}}),
        json.dumps({"reviews": [android(A), android(B)]}),
        json.dumps([ONE | {"comments": [{"text": "Me too"}, {"text": "Not me"}]}, TWO]),
        json.dumps([{"description": "A notes app for all", "reviews": [ONE]}, {"reviews": [TWO]}]),
        json.dumps({"Acme": [ONE], "Globex": [TWO]}),
        json.dumps({"status": {"code": 200}, "response": {"reviews": [ONE, TWO]}}),
        json.dumps([{"selftext": A, "subreddit": "notes"}, {"body": B, "subreddit": "notes"}]),
        json.dumps({"r1": ONE, "r2": TWO}),
        json.dumps({"reviews": [ONE, TWO], "replies": [{"text": "Thank you"}]}),
        json.dumps({"text": {"0": A, "1": B}, "rating": {"0": 5, "1": 1}}),
        json.dumps({"text": [A, B], "rating": [5, 1]}),
        json.dumps({"columns": ["rating", "text"], "data": [[5, A], [1, B]]}),
        json.dumps([ONE | {"votes": float("nan")}, TWO]),
        json.dumps(ONE, indent=2) + "\n" + json.dumps(TWO, indent=2),
        json.dumps({"reviews": [ONE]}) + "\n" + json.dumps({"reviews": [TWO]}) + "\n",
        f"[\n{json.dumps(ONE)},\n{json.dumps(TWO)}\n]\n",
        f"```json\n{json.dumps([ONE, TWO], indent=1)}\n```\n",
        f"{json.dumps(ONE)}\n{json.dumps(TWO)},\n",
        f"// exported today\n{json.dumps(ONE)}\n{json.dumps(TWO)}\n",
        f"fetchJSON_comment98({json.dumps({'comments': [ONE, TWO]})});",
        f"<reviews><review rating='5'>{A}</review><review rating='1'>{B}</review></reviews>",
        f"<rss><channel><title>Acme</title><description>All the latest reviews</description>"
        f"<item><description>{A}</description></item><item><description><![CDATA[{B}]]></description></item>"
        "</channel></rss>",
        f"<feed><entry><content type='html'>x</content><content type='text'>{A}</content></entry>"
        "<entry><content type='xhtml'><div>It <b>loses</b> my notes</div></content></entry></feed>",
    ],
    ids=itertools.count(),
)
def test_the_same_two_reviews_in_many_shapes(opened, content):
    assert [(review.row, review.text) for review in opened(content)] == [(1, A), (2, B)]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ONE),
        json.dumps(ONE | {"comments": [{"text": "Me too"}]}),
        json.dumps({"feed": {"title": {"label": "Store"}, "entry": {"content": {"label": A}}}}),
        f"<feed><title>Store</title><entry><content>{A}</content></entry></feed>",
    ],
)
def test_a_single_review(opened, content):
    assert [review.fields() for review in opened(content)] == [{"text": A}]


def test_reviews_take_the_product_name_around_them(opened):
    content = json.dumps([{"appName": "Acme", "reviews": [ONE]}, {"appName": "Globex", "reviews": [TWO]}])
    assert [review.product for review in opened(content)] == ["Acme", "Globex"]


def test_a_document_larger_than_the_head_is_streamed(opened):
    reviews = [{"id": 1_000_000 + number, "body": f"{number} " + "word, [{ " * 50} for number in range(4000)]
    file = opened(json.dumps({"data": reviews, "included": [{"responseBody": "Thanks"}]}))
    assert [(review.review_id, review.text) for review in file] == [(str(r["id"]), r["body"]) for r in reviews]


def test_columns_larger_than_the_head_are_still_columns(opened):
    texts = [f"{number} " + "word " * 100 for number in range(3000)]
    assert [review.text for review in opened(json.dumps({"text": texts, "rating": [5] * 3000}))] == texts


def test_a_broken_line_is_one_malformed_record(opened):
    records = list(opened(f'{{"text": "broken\n{json.dumps(ONE)}\n\n42\n{json.dumps(TWO)}\n'))
    assert records[0] == Skipped("export", 1, SkipReason.MALFORMED, "not valid JSON")
    assert records[2].reason == SkipReason.MALFORMED
    assert [(records[index].row, records[index].text) for index in (1, 3)] == [(2, A), (4, B)]


def test_half_an_emoji_is_replaced(opened):
    text = "nice \ud83d one \ude00, 😀 \\ud83d [NaN]"
    for content in (json.dumps([{"text": text, "votes": float("nan")}]), f"{json.dumps({'text': text})}\n" * 2):
        assert next(iter(opened(content))).text == "nice \ufffd one \ufffd, 😀 \\ud83d [NaN]"


@pytest.mark.parametrize("write", [json.dumps, lambda records: "\n".join(map(json.dumps, records))])
def test_a_field_first_seen_late_is_read(opened, write):
    *_, last = opened(write([{"rating": 5}] * 900 + [{"title": "Slow", "body": B, "date": "2024-03-14"}]))
    assert (last.row, last.title, last.text, str(last.date)) == (901, "Slow", B, "2024-03-14")


def test_reviews_take_the_name_of_the_place_around_them(opened):
    place = {"name": "places/X", "displayName": {"text": "Café Acme"}, "rating": 4.1, "reviews": [ONE, TWO]}
    assert [review.product for review in opened(json.dumps(place))] == ["Café Acme"] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps([ONE, TWO])[:-1], "is cut short"),
        (json.dumps([ONE, TWO])[:-25], "is cut short"),
        (json.dumps(ONE) + "\n" + json.dumps(TWO)[:-20], "is cut short"),
        (f"<feed><entry><content>{A}</content></entry><entry>", "is cut short"),
        ('[\n{"text": "a"},\n{"text" "b"}\n]', "is not valid JSON .* near: .*.text. .b."),
        ("<feed><entry><content>a & b</content></entry></feed>", "is not well-formed XML"),
        ("[]", "holds no reviews"),
        ('{"message": "You are not signed in to this site"}', "holds no reviews"),
        ("<feed><rights>Copyright 2008 Example Inc.</rights><link rel='a'/><link rel='b'/></feed>", "holds no reviews"),
        ("<!DOCTYPE html><html><body>Sign in</body></html>", "is a web page"),
    ],
)
def test_refusals(opened, content, cause):
    with pytest.raises(InputError, match=f"export {cause}"):
        list(opened(content))


@pytest.mark.parametrize(
    "place",
    [
        {"title": "Acme", "totalScore": 4.2, "reviews": [ONE]},
        {"name": "Acme", "address": "1 High Street", "reviews": [ONE]},
        {"@type": "Product", "name": "Acme", "review": [ONE]},
        {"place_info": {"title": "Acme"}, "reviews": [ONE]},
        {"app": "Acme", "reviews": [A]},
    ],
)
def test_the_object_around_the_reviews_names_the_product(opened, place):
    assert [(review.product, review.text) for review in opened(json.dumps(place))] == [("Acme", A)]


@pytest.mark.parametrize(
    "rest",
    [
        {"text": "Copyright 2024 Acme"},
        {"attribution": {"text": "Content provided by Acme"}},
        {"errors": [{"message": "The page is out of range"}]},
    ],
)
def test_the_words_on_an_empty_page_are_no_review(opened, rest):
    with pytest.raises(InputError, match="holds no reviews"):
        opened(json.dumps({"data": []} | rest))


def test_questions_with_answers_are_one_review(opened):
    answers = [{"question": "What do you like?", "answer": A}, {"question": "What do you dislike?", "answer": B}]
    [review] = opened(json.dumps([{"rating": 4, "answers": answers}]))
    assert (review.pros, review.cons, review.rating) == (A, B, 4)


def test_fields_that_were_renamed_late_in_the_file_are_read(opened):
    early = [{"text": f"{A} {number}", "date": "2024-03-14"} for number in range(600)]
    *_, last = opened(json.dumps([*early, {"body": B, "created_at": "2024-03-15"}]))
    assert (last.text, str(last.date)) == (B, "2024-03-15")
