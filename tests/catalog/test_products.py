import pytest
from catalog.advisor import Advisor, reviews

from comparand import Catalog
from comparand.catalog.discovery import discover
from comparand.catalog.products import identify_products

LISTED = Catalog({"Tunely": [], "Bopbox": ["BB"]})
TUNELY = ((6, "Tunely keeps crashing."), (9, "Much better than Bopbox."))


def identify(some, catalog=LISTED, earlier=None, **options):
    return identify_products(Advisor(**options), some, catalog, earlier)


def inferred(products):
    return {each.source: (each.product, each.basis) for each in products.inferred}


@pytest.mark.parametrize("catalog", [LISTED, Catalog({"Bopbox": []}), Catalog()])
def test_the_text_gives_the_product(catalog):
    products = identify(reviews(*TUNELY, source="data/export.csv"), catalog)
    assert products.of("data/export.csv", None) == "Tunely"
    assert products.notes == ["The product of export.csv is taken to be Tunely, from how the reviews use that name."]


@pytest.mark.parametrize(
    "batches",
    [
        [(30, "Much better than Bopbox.")],
        [(1, "Tunely keeps crashing.")],
        [(9, "I love Tunely."), (8, "I love Bopbox.")],
    ],
)
def test_too_little_or_mixed_evidence_gives_none(batches):
    assert not identify(reviews(*batches, source="export.csv")).inferred


@pytest.mark.parametrize("pattern", ["{}_reviews.csv", "Reviews{}2024.csv.gz", "com.{}.app.json", "{}/page1.json"])
def test_one_file_for_each_app(pattern):
    tunely, bopbox = pattern.format("Tunely"), pattern.format("Bopbox")
    some = reviews((1, "Tunely keeps crashing."), (1, "Better than Bopbox."), source=tunely)
    some += reviews((1, "I prefer Tunely."), source=bopbox)
    expected = {tunely: ("Tunely", "file name"), bopbox: ("Bopbox", "file name")}
    assert inferred(identify(some)) == expected
    found = discover(Advisor(), Advisor(), some)
    assert inferred(found.products) == expected
    assert {each.name: each.reviews for each in found.rivals} == {"Tunely": 1, "Bopbox": 1}


def test_an_app_that_no_review_names_follows_the_other_files_names():
    some = reviews(*TUNELY, source="tunely_reviews.csv") + reviews((3, "Fine."), source="wavora_reviews.csv")
    assert inferred(identify(some))["wavora_reviews.csv"] == ("Wavora", "file name")


@pytest.mark.parametrize("names", [("r_202403.csv", "r_202404.csv"), ("march.csv", "april.csv"), ("us.csv", "uk.csv")])
def test_monthly_and_regional_files_stay_one_product(names):
    some = reviews(*TUNELY, source=names[0]) + reviews((2, "Fine."), (1, "I love Bopbox."), source=names[1])
    assert {each.source: each.product for each in identify(some).inferred} == dict.fromkeys(names, "Tunely")


def test_a_file_named_after_a_rival_or_a_device_is_not_theirs():
    some = reviews(*TUNELY, source="bopbox_mentions.csv")
    assert inferred(identify(some)) == {"bopbox_mentions.csv": ("Tunely", "text")}
    some = reviews(*TUNELY, (9, "It is slow on Zentaos."), source="zentaos.csv")
    assert inferred(identify(some, merely_mentioned=["Zentaos"])) == {"zentaos.csv": ("Tunely", "text")}


def test_an_added_month_takes_the_earlier_product():
    earlier = identify(reviews(*TUNELY, source="reviews_03.csv"))
    later = identify(reviews((4, "I love Bopbox."), source="reviews_04.csv"), earlier=earlier)
    assert inferred(later) == {"reviews_03.csv": ("Tunely", "text"), "reviews_04.csv": ("Tunely", "other files")}


def test_letter_cases_are_one_product_under_the_commonest_and_need_no_model():
    some = [reviews((1, "Fine."), product=value)[0] for value in ("tunely", "Tunely", "TUNELY ", "Tunely", "Tuneli")]
    advisor = Advisor()
    products = identify_products(advisor, some, Catalog())
    assert [products.complete(review).product for review in some] == ["Tunely"] * 4 + ["Tuneli"]
    assert advisor.tokens == 0


@pytest.mark.parametrize(
    ("other", "count", "product"),
    [("Better than Tunely.", 400, None), ("Better than Tunely.", 40, "Tunely"), ("I saw Tunely.", 400, "Tunely")],
)
def test_a_name_that_seldom_means_the_product_needs_many_reviews_or_few_comparisons(other, count, product):
    class Wary(Advisor):
        def _names(self, sentence):
            return (each._replace(own=each.own and "saw" not in sentence) for each in super()._names(sentence))

    some = reviews((16, "Tunely keeps crashing."), (32, other), (count, "It is fine."), source="export.csv")
    assert identify_products(Wary(), some, Catalog()).of("export.csv", None) == product


def test_an_inferred_product_goes_by_its_full_name():
    some = reviews((20, "ZW lost my bag."), (6, "Zenta Wings lost my bag."), source="export.csv")
    assert identify(some, Catalog(), names=["Zenta Wings"]).of("export.csv", None) == "Zenta Wings"
