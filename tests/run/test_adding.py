import pytest
from run.fakes import analyze, logged, outputs, standings, write_csv, write_reviews

from comparand.catalog.catalog import Catalog
from comparand.run.folder import DATA_FILES

COLUMNS = ("text", "date", "rating")
MARCH = [
    ("The price is worse than Lumo", "2025-03-02", 2),
    ("The battery is better than Wavelet", "2025-03-03", 5),
    ("Fine.", "2025-03-04", 4),
]


@pytest.fixture
def march(tmp_path):
    return write_csv(tmp_path / "march.csv", COLUMNS, MARCH)


def assert_equals_a_fresh_run(run, files, tmp_path, **options):
    fresh = analyze(files, tmp_path / "fresh", catalog=run.path / "catalog.toml", rivals=(), **options)
    assert run.summary() | {"added": None} == fresh.summary()
    assert all(outputs(run.path)[name] == outputs(fresh.path)[name] for name in (*DATA_FILES, "verdicts.csv"))


def test_only_new_reviews_are_judged_and_the_earlier_input_may_be_gone(few, march, out, traps, tmp_path):
    run = analyze(few, out)
    topics = run.catalog.topics
    few.unlink()
    run.add(march)
    assert sum(logged(traps, "judged")) == 203
    assert run.catalog.topics == topics
    assert run.summary()["added"] == {
        **{"sources": [str(march)], "files": 1, "names": [], "reviews": 3, "comparing": 1},
        **{"first": "2025-03-02", "last": "2025-03-04"},
        "rivals": [{"product": "Tunely", "rival": "Lumo", "wins": 0, "losses": 1, "neither": 0}],
    }
    assert_equals_a_fresh_run(run, [write_reviews(few, 200), march], tmp_path)


def test_adding_a_file_twice_changes_nothing(few, march, out, tmp_path):
    run = analyze(few, out)
    run.add(march)
    before = outputs(out)
    run.add([march, few, write_csv(tmp_path / "copy.csv", COLUMNS, MARCH)])
    analyze([few, march], out)
    assert outputs(out) == before


def test_a_later_export_under_the_same_name_adds_only_what_is_new(march, out):
    run = analyze(march, out)
    run.add(write_csv(march, COLUMNS, [("The price is worse than Lumo", "2025-04-02", 2), *MARCH, MARCH[2]]))
    assert run.summary()["reviews"] == {"read": 8, "analyzed": 5, "skipped": {"duplicate": 3}}
    assert [(verdict.source, verdict.row) for verdict in run.verdicts()] == [(str(march), 1), (f"{march} (2)", 1)]


def test_with_no_file_only_the_reviews_that_mention_a_new_name_are_judged(few, march, out, traps, tmp_path):
    run = analyze([few, march], out)
    edited = "# Mine.\n" + run.catalog.including(["Wavelet"]).to_toml()
    (out / "catalog.toml").write_text(edited)
    assert "never looked for “Wavelet”" in run.summary()["notes"][0]
    run.add()
    assert sum(logged(traps, "judged")) == 203 + 1
    assert (standings(run)["Wavelet"], run.summary()["notes"]) == ((1, 0, 0), [])
    assert run.summary()["added"]["names"] == ["Wavelet"]
    assert (out / "catalog.toml").read_text() == edited
    assert_equals_a_fresh_run(run, [few, march], tmp_path)


def test_merges_and_renames_before_an_addition_give_a_fresh_runs_figures(few, march, out, tmp_path):
    run = analyze(few, out)
    Catalog({"Ours": ["Tunely"], "Lumo": ["Brill"]}, topics=run.catalog.topics).save(out / "catalog.toml")
    run.add(march)
    assert standings(run) == {"Lumo": (2, 3, 0)}
    assert_equals_a_fresh_run(run, [few, march], tmp_path)


def test_a_file_may_bring_its_own_product(few, march, out):
    run = analyze(few, out)
    run.add(march, product="Brill")
    assert run.columns()["product"] == {"Tunely": 200, "Brill": 3}


@pytest.mark.parametrize("adding", [True, False])
def test_after_an_upgrade_the_stored_reviews_are_judged_again(few, march, out, traps, monkeypatch, caplog, adding):
    run = analyze(few, out)
    monkeypatch.setenv("FAKE_RELEASE", "-2")
    run.add(march) if adding else analyze(few, out)
    assert sum(logged(traps, "judged")) == 400 + 3 * adding
    assert "the stored reviews are judged again" in caplog.text
    assert run.summary()["model"]["fingerprint"] == "default-2"


def test_inferred_products_are_used_and_noted(out, tmp_path):
    files = [write_csv(tmp_path / f"app-{name}.csv", COLUMNS, MARCH[:n]) for name, n in (("Tunely", 3), ("Brill", 1))]
    run = analyze(files[0], out, product=None)
    run.add(files[1])
    assert run.columns()["product"] == {"Tunely": 3, "Brill": 1}
    assert run.summary()["notes"][1] == "The product of app-Brill.csv is taken to be Brill, from the file name."
    assert_equals_a_fresh_run(run, files, tmp_path, product=None)
