"""What is compared and still no rival, and which names are one rival."""

from catalog.advisor import Advisor, reviews

from comparand.catalog.catalog import Catalog
from comparand.catalog.discovery import discover
from comparand.catalog.products import identify_products


class Linked(Advisor):
    """A name that it does not find compared is a mere mention."""

    def _names(self, sentence):
        return (each._replace(own=False) for each in super()._names(sentence))


def run(some, product="Tunely", **options):
    advisor = Advisor(**options)
    return discover(advisor, advisor, some, product)


def rivals(found):
    return {each.name: set(each.aliases) for each in found.rivals}


def mixed(name, compared, others, other="It works with {}.", **fields):
    """Reviews that differ in their text, so that a sample of them is mixed too."""
    texts = [f"Better than {name}."] * compared + [other.format(name)] * others
    return reviews(*((1, f"{text} Day {day}.") for day, text in enumerate(texts)), **fields)


def test_a_name_that_often_means_the_reviewed_product_is_a_variety():
    found = run(mixed("Zalomix", 16, 24, "I love {}.") + mixed("Bopbox", 20, 0))
    assert list(rivals(found)) == ["Bopbox"]
    assert found.products.no_rivals == ("Zalomix",)


def test_a_rival_may_be_merely_mentioned_most_of_the_time():
    found = discover(Linked(), Linked(), mixed("Bopbox", 120, 280) + mixed("Zentaphone", 40, 360), "Tunely")
    assert list(rivals(found)) == ["Bopbox"]


def test_a_name_that_the_judge_takes_for_an_earlier_model_is_no_rival():
    found = run(mixed("Zalomix", 30, 0) + mixed("Bopbox", 20, 0), own_models=["Zalomix"])
    assert list(rivals(found)) == ["Bopbox"]


def test_a_name_that_now_and_then_follows_the_products_needs_more_comparisons():
    some = mixed("Zalomix", 28, 12) + mixed("Bopbox", 28, 12) + reviews((2, "My Tunely Zalomix broke."))
    assert list(rivals(run(some, names=["Tunely"]))) == ["Bopbox"]


def test_a_name_that_only_one_products_reviewers_know_needs_more_comparisons():
    some = mixed("Zalomix", 24, 16, product="Tunely") + mixed("Bopbox", 12, 8, product="Tunely")
    some += mixed("Bopbox", 12, 8, product="Wavora") + reviews((90, "Fine."), product="Wavora")
    assert list(rivals(run(some, product=None))) == ["Bopbox"]


def test_a_flavour_of_several_products_is_no_name_of_one():
    some = reviews((30, "I love Zalomix."), product="Tunely") + reviews((6, "I love Zalomix."), product="Wavora")
    assert run(some, product=None).catalog.products == {"Tunely": (), "Wavora": ()}


def test_a_place_after_the_products_name_is_not_listed():
    some = reviews((20, "Thanks to Tunely Zurbach."), (20, "I live in Zurbach."), (1, "Further than Zurbach."))
    assert run(some + reviews((90, "I love Tunely.")), merely_mentioned=["Zurbach"]).catalog.products == {"Tunely": ()}


def test_brands_that_are_listed_in_either_order_stay_two():
    some = reviews((20, "Better than Bopbox."), (9, "I prefer Wavora."))
    some += reviews((4, "Worse than Bopbox Wavora."), (2, "Worse than Wavora Bopbox."))
    assert rivals(run(some)) == {"Bopbox": set(), "Wavora": set()}


def test_a_name_in_brackets_is_the_same_rival():
    some = reviews((30, "Better than Bopbox."), (9, "I prefer Zyx."), (9, "I prefer Wavora."))
    some += reviews((1, "Worse than Zyx (Bopbox)."), (1, "Worse than Bopbox (now Zyx)."))
    some += reviews((3, "Worse than Bopbox (or even Wavora, I think)."))
    assert rivals(run(some)) == {"Bopbox": {"Zyx"}, "Wavora": set()}


def test_a_product_keeps_its_mentions_from_a_spelling_without_the_s():
    some = reviews((20, "Better than Zalo Dazs."), (2, "Better than Zalo Daz."), product="Tunely")
    found = run(some + reviews((9, "Fine."), product="Zalo Dazs"), product=None, names=["Zalo Dazs", "Zalo Daz"])
    assert [(each.name, each.reviews) for each in found.rivals] == [("Zalo Dazs", 22)]


def test_what_was_ruled_out_is_kept_when_files_are_added():
    earlier = run(mixed("Zalomix", 30, 0), own_models=["Zalomix"]).products
    assert identify_products(Advisor(), reviews((1, "Fine.")), Catalog(), earlier).no_rivals == ("Zalomix",)


def test_a_reviewed_maker_whose_name_another_products_reviewers_use_for_it_is_its_sibling():
    some = mixed("Zenta", 3, 30, "I love my {}.", product="Wavora") + mixed(
        "Bopbox", 0, 30, "My Zenta is good.", product="Zenta"
    )
    assert run(some, product=None).catalog.siblings("Wavora", "Zenta")


def test_a_name_that_is_cut_at_its_apostrophe_is_completed():
    some = reviews((9, "Better than Zal'mora, I think."), (5, "Better than Zal'moras too."))
    assert list(rivals(run(some, names=["Zal'"]))) == ["Zal'mora"]


def test_a_full_name_joins_its_short_form_though_it_is_seldom_compared():
    some = mixed("Zenta", 40, 0) + mixed("Zentarola", 4, 16)
    found = discover(Linked(), Linked(), some, "Tunely")
    assert [{name, *aliases} for name, aliases in rivals(found).items()] == [{"Zenta", "Zentarola"}]
