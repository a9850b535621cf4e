"""Changing a run's catalog, exporting its votes, and deleting it."""

import pytest
from run.fakes import analyze, standings, table

from comparand.catalog.catalog import Catalog
from comparand.catalog.editing import add_product, drop_product, rename_product, rename_topic
from comparand.errors import InputError

CATALOG = Catalog({"Zenta": ["ZT"], "Zip": [], "Lumo": []}, {"Zenta": ["Zenta", "Zip"]}, {"ads": ["ads", "advert"]})


def test_a_renamed_product_keeps_its_old_name_and_its_family():
    renamed = rename_product(CATALOG, "Zenta", "ZT")
    assert renamed.products == {"ZT": ("Zenta",), "Zip": (), "Lumo": ()}
    assert renamed.siblings("ZT", "Zip")


def test_renaming_to_any_spelling_of_another_product_merges():
    merged = rename_product(CATALOG, "Zip", "zt")
    assert (merged.products, merged.families) == ({"Zenta": ("ZT", "Zip"), "Lumo": ()}, {})


def test_adding_takes_no_spelling_from_another_product():
    assert add_product(CATALOG, "Brill", ["BR", "zip"]).products["Brill"] == ("BR",)
    assert add_product(CATALOG, "lumo", ["Lumi"]).products == {**CATALOG.products, "Lumo": ("Lumi",)}


def test_dropping_needs_a_listed_name():
    assert drop_product(CATALOG, "Zip").families == {}
    with pytest.raises(InputError, match="does not list “Brill”"):
        drop_product(CATALOG, "Brill")


def test_a_topic_that_the_catalog_lacks_can_be_merged_into_one_that_it_has():
    assert rename_topic(CATALOG, "pop-ups", "Ads").topics == {"ads": ("ads", "advert", "pop-ups")}


def test_an_edited_catalog_counts_at_once_and_comments_are_kept_in_a_copy(few, out):
    run = analyze(few, out)
    run.edit_catalog(lambda catalog: rename_product(catalog, "Brill", "Brill #1"))
    assert not (out / "catalog.edited.toml").exists()
    with (out / "catalog.toml").open("a") as file:
        file.write("# Ask Sam about Lumo.\n")
    run.edit_catalog(lambda catalog: rename_product(catalog, "Brill #1", "Lumo"))
    assert standings(run) == {"Lumo": (2, 2, 0)}
    assert "Ask Sam" in (out / "catalog.edited.toml").read_text()


def test_an_export_follows_the_corrections_and_leaves_the_folder_alone(few, out, tmp_path):
    run = analyze(few, out)
    run.correct("reviews.csv", 1, "Lumo", "NO")
    run.export(tmp_path / "votes.csv")
    assert (len(table(tmp_path / "votes.csv")), len(table(out / "verdicts.csv"))) == (3, 4)


def test_deleting_leaves_the_corrections_and_the_users_own_files(few, out):
    run = analyze(few, out)
    run.correct("reviews.csv", 1, "Lumo", "NO")
    (out / "notes.txt").write_text("mine")
    run.delete()
    assert sorted(path.name for path in out.iterdir()) == ["corrections.csv", "notes.txt"]


def test_an_export_to_an_unusable_path_is_a_clear_error(few, out):
    run = analyze(few, out)
    run.correct("reviews.csv", 1, "Lumo", "NO")
    for path in (out / "absent" / "votes.csv", out, out / "corrections.csv", ""):
        with pytest.raises(InputError, match="Cannot export to"):
            run.export(path)
    assert len(run.corrections()) == 1
