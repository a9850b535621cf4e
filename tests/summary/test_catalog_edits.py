import pytest
from summary.invented import CATALOG, THEM, US, finding, line, review, said, summary_of

from comparand.catalog.catalog import Catalog
from comparand.summary.summary import standings

BOTH = review("Beats Hummr. Jamjar wins. Jamjar really wins.")
FINDINGS = [
    said("Bopbox wins", "Bopbox", THEM),
    said("Bopbx wins", "Bopbox", THEM, mention="Bopbx"),
    said("Beats Bop on bass", "Bopbox", US, mention="Bop", aspect="bass"),
    finding(
        BOTH,
        line(BOTH, "Hummr", US, sentence="Beats Hummr."),
        line(BOTH, "Jamjar", THEM, sentence="Jamjar wins."),
        line(BOTH, "Jamjar", THEM, sentence="Jamjar really wins."),
    ),
]
UNCHANGED = {"Bopbox": (1, 2), "Hummr": (1, 0), "Jamjar": (0, 1)}


def edited(families=None, **changes):
    products = {name: aliases for name, aliases in {**CATALOG.products, **changes}.items() if aliases is not None}
    return summary_of(FINDINGS, Catalog(products, families or {}))


def table(summary):
    return {rival: (wins, losses) for _, rival, wins, losses, _ in standings(summary)}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, UNCHANGED),
        ({"Bopbox": None, "Bopbox Inc": ["Bopbox", "Bop"]}, {"Bopbox Inc": (1, 2), "Hummr": (1, 0), "Jamjar": (0, 1)}),
        ({"Hummr": ["Jamjar"], "Jamjar": None}, {"Bopbox": (1, 2), "Hummr": (0, 1)}),
        ({"Bopbox": [], "Bop": []}, {**UNCHANGED, "Bopbox": (0, 2), "Bop": (1, 0)}),
        ({"Bopbox": []}, {**UNCHANGED, "Bopbox": (0, 2)}),
        ({"Tunely": ["Hummr"], "Hummr": None}, {"Bopbox": (1, 2), "Jamjar": (0, 1)}),
    ],
    ids=["same", "rename", "merge votes once", "split", "drop an alias", "merge into the product"],
)
def test_edits_need_no_new_run(changes, expected):
    summary = edited(**changes)
    assert (table(summary), summary["notes"]) == (expected, [])


def test_a_dropped_rival_is_said_to_be_left_out():
    summary = edited(Bopbox=None)
    assert table(summary) == {"Hummr": (1, 0), "Jamjar": (0, 1)}
    assert summary["comparing"] == 1
    assert summary["notes"][0].startswith("Comparisons with “Bopbox” are left out")


def test_a_spelling_that_was_never_sought_asks_for_a_new_run():
    summary = edited(Hummr=["HMR"], Wavelet=[])
    assert table(summary) == UNCHANGED
    assert summary["notes"][0].startswith("The run never looked for “HMR”, “Wavelet”. Run `comparand analyze --add`")


def test_a_sibling_is_no_rival():
    summary = edited(families={"Ours": ["Tunely", "Bopbox"]})
    earlier = summary["views"][0]["against"]["earlier"]
    assert "Bopbox" not in table(summary)
    assert (earlier["wins"], earlier["losses"]) == (1, 2)


def test_the_reviewed_product_is_renamed_with_its_reviews():
    (view,) = edited(Tunely=None, Ours=["Tunely"])["views"]
    assert (view["product"], view["reviews"], view["comparing"]) == ("Ours", 4, 4)


def test_topics_are_regrouped_and_spellings_listed():
    summary = summary_of(FINDINGS, Catalog(CATALOG.products, topics={"audio": ["bass"]}))
    assert [row["topic"] for row in summary["views"][0]["topics"]] == ["audio"]
    assert summary["spellings"] == [{"rival": "Bopbox", "spellings": {"bopbox": 1, "bopbx": 1, "bop": 1}}]


def test_a_catalog_without_topics_gets_them_from_the_aspects():
    assert [row["topic"] for row in edited()["views"][0]["topics"]] == ["bass"]
