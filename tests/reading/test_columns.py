import csv
import io

import pytest

from comparand.errors import InputError

TEXT = "It syncs faster than the app I had before"
REPLY = "Thank you for writing to us, we have passed this on to the whole team and will be in touch"


def table(*columns: tuple[str, object]) -> str:
    """Three rows, in which values with a {} differ."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(name for name, _ in columns)
    writer.writerows([str(value).format(row) for _, value in columns] for row in range(1, 4))
    return out.getvalue()


VALUES = {
    "text": TEXT + " ({})",
    "title": "Fast enough {}",
    "pros": "Quick search {}",
    "cons": "Slow start {}",
    "product": "Acme Notes",
    "date": "2024-03-1{}",
    "rating": "{}",
    "id": "r{}",
    "version": "2.{}.0",
}


@pytest.mark.parametrize(
    ("mapping", "others"),
    [
        (
            {"text": "text", "date": "date", "rating": "score", "id": "id", "version": "version"},
            {"userName": "Ann Lee", "scoreText": "{}", "replyText": REPLY, "replyDate": "2024-04-0{}"},
        ),
        (
            {"text": "reviewDescription", "title": "reviewTitle", "rating": "ratingScore", "date": "date"},
            {"productAsin": "B0ABCDEF12", "variant": "Colour: dark green, size: extra large", "reviewReaction": "{}"},
        ),
        (
            {"text": "generalComments", "pros": "prosText", "cons": "consText", "date": "writtenOn"},
            {"vendorResponse/text": REPLY, "reviewer/jobTitle": "Head of sales {}", "reviewer/companyName": "Initech"},
        ),
        (
            {"pros": "What do you like best about Acme?", "cons": "What do you dislike about Acme?"},
            {"Reviewer Name": "Ann Lee", "likes": "{}"},
        ),
        (
            {"text": "reviews.text", "title": "reviews.title", "rating": "reviews.rating", "product": "brand"},
            {"id": "AV1", "reviews.username": "ann", "reviews.numHelpful": "{}", "product_description": REPLY},
        ),
        (
            {"text": "text", "date": "publishedAtDate", "rating": "stars", "id": "reviewId"},
            {"textTranslated": REPLY, "responseFromOwnerText": REPLY, "publishAt": "{} weeks ago", "name": "Ann"},
        ),
        (
            {"text": "content", "product": "referenceName", "date": "creationTime", "rating": "score", "id": "id"},
            {"referenceTime": "2024-01-0{}", "nickname": "j***{}", "productColor": "黑色", "replyCount": "{}"},
        ),
        (
            {"text": "评价内容", "product": "商品名称", "date": "评价时间", "rating": "评价星级"},
            {"商家回复": REPLY, "用户名": "j***{}", "商品属性": "黑色 全网通 八加二百五十六", "点赞数": "{}"},
        ),
        ({"text": "評論內容", "title": "標題", "rating": "評分", "version": "版本"}, {"開發者回覆": REPLY}),
        ({"pros": "最满意", "cons": "最不满意", "product": "车型"}, {}),
        ({"text": "REVIEWTEXT", "rating": "Overall", "product": "APP_NAME"}, {"app_id": "com.acme.notes"}),
        (
            {
                "text": "Reseña",
                "title": "Título",
                "rating": "Valoración",
                "date": "Fecha de publicación",
                "product": "Nombre del producto",
                "version": "Versión",
            },
            {"Respuesta": REPLY, "Fecha de respuesta": "2024-04-0{}"},
        ),
        (
            {
                "text": "Avaliação",
                "rating": "Nota",
                "date": "Data da avaliação",
                "product": "Produto",
                "pros": "Pontos positivos",
                "cons": "Contras",
            },
            {"Data da compra": "2024-01-0{}", "Resposta da loja": REPLY},
        ),
        (
            {
                "text": "Texte de l'avis",
                "title": "Titre de l'avis",
                "rating": "Note",
                "product": "Nom du produit",
                "pros": "Avantages",
                "cons": "Inconvénients",
                "id": "Identifiant",
            },
            {"Réponse": REPLY, "Auteur": "Ann Lee"},
        ),
        (
            {
                "text": "Bewertungstext",
                "title": "Überschrift",
                "rating": "Bewertung",
                "date": "Bewertungsdatum",
                "product": "Produktname",
            },
            {"Kaufdatum": "2024-01-0{}", "Antwort": REPLY},
        ),
        ({"text": "story"}, {"badge_text": "", "review": "positive", "review_age": "{} days"}),
        ({"text": "story"}, {"status_message": "All good {}", "promo_text": "Spring sale {}"}),
        ({"pros": "Liked", "cons": "Disliked"}, {"weeks_since_review": "{} weeks"}),
        ({"text": "content"}, {"comment": "Hello Ann, we will look at order {} today"}),
        ({"text": "review_original"}, {"review_en": "{} times it lost all of my notes at night"}),
        ({"text": "text", "date": "posted"}, {"date": "2024-07-01 03:10:0{}", "updated_at": "2024-07-02"}),
        ({"text": "body"}, {"score": "-{}"}),
        ({"text": "body"}, {"score": "{}", "subreddit": "notes"}),
        ({"text": "body"}, {"score": "{}", "parent": "t{}"}),
        ({"text": "text"}, {"score": "0.9{}", "toxicity_score": "{}"}),
        ({"text": "reviewBody", "rating": "ratingValue"}, {"bestRating": "5"}),
        ({"text": "Product Review", "rating": "Product Rating"}, {"Service Rating": "{}"}),
        ({"text": "text", "date": "tweet_created"}, {"user_created": "2019-01-0{}"}),
        ({"text": "text", "date": "date"}, {"original_date": "2019-01-0{}"}),
        ({"text": "text", "date": "Abgabedatum"}, {"Reisedatum": "2024-01-0{}", "first_seen": "2024-07-0{}"}),
        ({"text": "text", "product": "placeInfo/name"}, {"about_product": REPLY}),
        ({"text": "review", "product": "Location Name"}, {"App Store": "Google Play"}),
        ({"text": "body", "title": "title"}, {"positiveKeywords": "fast, light {}"}),
        ({"text": "comment_content"}, {"comment_author": "Ann Lee{}"}),
        ({"text": "Description", "title": "Review"}, {}),
        ({"text": "opinion"}, {"content": REPLY}),
        ({"text": "body"}, {"comment": "Order {} is on its way, and our team will call"}),
        ({"text": "Bewertung"}, {"Kommentar des Händlers": "Die Lieferung {} ist schon auf dem Weg zu Ihnen"}),
        ({"text": "content", "id": "id", "date": "created"}, {"comment.id": "c{}", "comment.created": "2024-04-0{}"}),
        ({"text": "Please describe your experience with the product"}, {"Name": "Ann Lee"}),
        ({"text": "Is there anything else you would like to add?"}, {"Name": "Ann Lee"}),
        ({"pros": "What did you like?", "cons": "What didn't you like?"}, {}),
        ({"text": "Response", "date": "Response Date", "rating": "Score"}, {"Name": "Ann Lee"}),
        ({"text": "Comment"}, {"Response": REPLY, "Response Date": "2024-04-0{}"}),
        ({"pros": "Lo mejor", "cons": "Lo peor", "rating": "Puntaje", "date": "Marca temporal"}, {}),
        ({"pros": "O que gostou", "cons": "O que não gostou", "product": "Estabelecimento"}, {}),
        ({"pros": "Les plus", "cons": "Les moins", "text": "Témoignage", "product": "Article"}, {}),
        ({"pros": "Stärken", "cons": "Schwächen", "rating": "Anzahl Sterne", "id": "Bewertungs-ID"}, {}),
        ({"text": "Kundenmeinung", "date": "Wann"}, {"Ort": "Bad Tölz", "Developer note": REPLY}),
    ],
)
def test_columns_are_found_in_the_layouts_of_many_exports(opened, mapping, others):
    columns = [*others.items(), *((name, VALUES[role]) for role, name in mapping.items())]
    assert opened(table(*columns)).mapping == mapping


@pytest.mark.parametrize("code", ["com.acme.notes", "B0ABCDEF12", "id324684580", "324684580"])
def test_a_code_is_no_product_unless_asked_for(opened, code):
    content = table(("product", code), ("text", TEXT))
    file = opened(content)
    assert next(iter(file)).product is None
    assert "product-column option" in file.notes[0]
    assert next(iter(opened(content, product_column="product"))).product == code


def test_a_reply_is_not_taken_for_a_missing_review(opened):
    with pytest.raises(InputError, match="no review column"):
        opened(table(("rating", "{}"), ("developer_comment", REPLY + "{}"), ("nickname", "better than all of them {}")))


@pytest.mark.parametrize("names", [("review", "comment"), ("first", "second"), ("text", "text")])
def test_two_plausible_columns_are_both_named(opened, names):
    content = table(("rating", "{}"), (names[0], TEXT + "{}"), (names[1], "{} times it lost all of my notes at night"))
    with pytest.raises(InputError, match="more than one column") as refusal:
        opened(content)
    assert refusal.value.option == "text_column"
    assert all(name in str(refusal.value) for name in names)
    assert next(iter(opened(content, text_column="3"))).text.startswith("1 times")


def test_a_column_of_labels_does_not_compete_with_the_text(opened):
    assert opened(table(("review", "positive"), ("comment", TEXT + "{}"))).mapping == {"text": "comment"}


def test_options_name_columns_or_turn_them_off(opened):
    content = table(("Title", "Hello"), ("Notes", TEXT), ("Seen", "2024-03-1{}"), ("text", "other words"))
    file = opened(content, text_column="notes", title_column="none", date_column="3")
    assert file.mapping == {"text": "Notes", "date": "Seen"}
    with pytest.raises(InputError, match=r"no column '9' for the rating\. Its columns are: Title, Notes, Seen"):
        opened(content, rating_column="9")


def test_a_table_without_a_header_is_read_by_content(opened):
    file = opened(f"17,2024-03-11,4,{TEXT}\n18,2024-03-12,2,The widget is blank each morning\n")
    first = next(iter(file))
    assert (first.row, first.text, first.rating, str(first.date)) == (1, TEXT, 4, "2024-03-11")


def test_a_table_with_no_text_in_its_text_column_is_refused(opened):
    with pytest.raises(InputError, match="no review text in column text"):
        opened("rating,text\n5,\n4, \n")


def test_a_text_falls_back_to_its_other_languages(opened):
    content = f"text.en,text.de\n{TEXT},\n{TEXT}!,Es ist schneller als zuvor\n,Es verliert meine Notizen\n{TEXT}?,\n"
    file = opened(content)
    assert [review.text for review in file] == [TEXT, f"{TEXT}!", "Es verliert meine Notizen", f"{TEXT}?"]
    assert file.notes == []


@pytest.mark.parametrize(
    ("name", "edits", "days"),
    [
        ("lastEditedAt", ["2024-05-01", "", "false"], ["05-01", "03-12", "03-13"]),
        ("timestamp_updated", ["2024-05-01", "2024-03-12", "2024-03-13"], ["05-01", "03-12", "03-13"]),
        ("updated_at", ["2024-05-01", "2024-05-02", "2024-05-03"], ["03-11", "03-12", "03-13"]),
        ("updated_at", ["2026-05-01", "2026-09-02", "2027-01-03"], ["05-01", "09-02", "01-03"]),
        ("updated_at", ["2026-05-01", "2026-05-02", "2026-05-03"], ["03-11", "03-12", "03-13"]),
        ("Date de mise à jour", ["2024-05-01", "", ""], ["05-01", "03-12", "03-13"]),
        ("updated_at", ["2024-06-09", "2024-03-12", "2024-03-13"], ["03-11", "03-12", "03-13"]),
    ],
)
def test_only_the_reviewers_own_edit_moves_the_date(opened, name, edits, days):
    rows = "".join(f"fine,2024-03-1{row},{edit},2024-06-09\n" for row, edit in enumerate(edits, 1))
    assert [f"{review.date:%m-%d}" for review in opened(f"text,created,{name},reply_date\n{rows}")] == days


def test_a_places_name_is_the_product_and_a_reviewers_is_not(opened):
    place = opened(table(("name", "Café Acme"), ("place_id", "ChIJ1"), ("author_title", "Ann {}"), ("text", TEXT)))
    assert place.mapping["product"] == "name"
    assert "product" not in opened(table(("name", "Ann {}"), ("place_id", "ChIJ1"), ("text", TEXT))).mapping


@pytest.mark.parametrize(("name", "key"), [("title", "url"), ("name", "full_address"), ("name", "cid")])
def test_a_name_that_repeats_with_an_address_or_link_is_the_product(opened, name, key):
    content = table((name, "Café Acme"), (key, "https://example.com/acme"), ("stars", "{}"), ("text", TEXT + "{}"))
    assert opened(content).mapping["product"] == name


def test_a_threads_title_is_neither_product_nor_title(opened):
    content = table(("title", "Why Globex beats Acme"), ("url", "https://example.com/v"), ("comment", TEXT + "{}"))
    assert opened(content).mapping == {"text": "comment"}


def test_labels_do_not_stand_in_for_an_empty_text_column(opened):
    with pytest.raises(InputError, match="no review text in column text"):
        opened(table(("rating", "{}"), ("text", ""), ("Room", "Deluxe Double Room with Balcony B{}")))


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Q1,Q2\nHow would you rate us?,Why did you give that score?", "4"),
        ("Q1,Q2\nYour job title,Please share any other feedback", "head of sales and marketing"),
        ('Q1,Q2\nAlter,Ihre Meinung\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2_TEXT""}"', "40"),
        ("ID,Fecha,Valora la app,Comentario\n,,Respuesta,Respuesta abierta", "11,2024-03-11,4"),
        ("id,date,rating,text\n编号,日期,评分,评论内容", "11,2024-03-11,4"),
    ],
)
def test_further_header_rows_are_no_reviews(opened, headings, cells):
    texts = ["Can you please add a dark mode?", f"{TEXT}!", f"{TEXT}."]
    content = "\n".join([headings, *(f"{cells},{text}" for text in texts)])
    assert [review.text for review in opened(content)] == texts


def test_a_surveys_second_header_row_is_no_review(opened):
    content = (
        f"Respondent ID,Start Date,How would you rate us?,Why?\n,,Response,Open-Ended Response\n1,2024-03-11,4,{TEXT}\n"
    )
    assert [(review.row, review.text) for review in opened(content)] == [(1, TEXT)]
    undated = f"date,rating,text\nunknown,great,Why so slow\n2024-03-11,4,{TEXT}\n2024-03-12,4,{TEXT}\n"
    assert len(list(opened(undated))) == 3


def test_categories_are_kept_and_people_are_not(opened):
    kept = {
        "Reviewer Country": "United States",
        "device": "a52q",
        "plan": "Pro",
        "Flavour": "Vanilla",
        "locale": "pt_BR",
    }
    dropped = {
        "author": "ann",
        "Served by": "Ann",
        "Wer": "Ann Lee",
        "who_else": "ann_lee",
        "source": "ann@example.com",
        "user_id": "u1",
        "Hotel_Address": "Soho",
        "user_location": "Soho",
        "Device Name": "Ann's phone",
        "type": "https://example.com/ann",
        "status": REPLY,
        "misc": "r{}",
        "thumbsUpCount": "0",
    }
    review = next(iter(opened(table(("text", TEXT + "{}"), *kept.items(), *dropped.items()))))
    assert (review.categories, review.language) == (kept, "pt")
