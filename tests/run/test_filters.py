import datetime
from dataclasses import replace

import pytest
from run.fakes import FakeAnalysis, analyze, outputs, standings, table, write_csv

from comparand import InputError, Reason
from comparand.run import workspace

COLUMNS = ("product", "text", "date", "rating", "version")
ROWS = [
    ("Tunely", "The sound is better than Lumo", "2025-01-31", 5, "1.0"),
    ("Tunely", "Honestly, I think the price is worse than Lumo", "2025-02-01", 1, "1.1"),
    ("Tunely", "Fine.", "2025-02-28", 2, "1.1"),
    ("Tunely", "Bonjour", "2025-02-10", 2, "1.1"),
    ("Tunely", "Hola, it is worse than Brill", "", 1, "1.1"),
    ("Brill", "It is better than Lumo", "2025-03-01", 4, "7"),
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, review_row = tmp_path_factory.mktemp("filters"), workspace.review_row

    def with_country(key, number, review):
        return review_row(key, number, replace(review, categories={"Country": ("FR", "O'DE")[review.row % 2]}))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("comparand.run.analysis.Analysis", FakeAnalysis)
        patch.setattr(workspace, "review_row", with_country)
        return analyze(write_csv(folder / "r.csv", COLUMNS, ROWS), folder / "out", product=None)


@pytest.mark.parametrize(
    ("filter", "reviews", "rows"),
    [
        ({"since": "2025-02-01", "until": datetime.date(2025, 2, 28)}, 2, [2]),
        ({"until": "2025-02"}, 3, [1, 2]),
        ({"stars": [1, 2]}, 3, [2, 5]),
        ({"stars": 3}, 0, []),
        ({"where": {"language": "es"}}, 1, [5]),
        ({"where": {"country": "o'de"}}, 3, [1, 5]),
        ({"where": {"product": "tunely", "version": ["1.0", "7"], "language": "en", "source": "r.csv"}}, 1, [1]),
    ],
)
def test_a_filter_chooses_reviews_and_their_denominators(run, filter, reviews, rows):
    summary = run.summary(**filter)
    assert (summary["reviews"]["analyzed"], summary["views"][0]["reviews"]) == (reviews, reviews)
    assert [quote["row"] for quote in summary["quotes"]] == [verdict.row for verdict in run.verdicts(**filter)] == rows
    assert summary["filter"]["of"] == 5


def test_a_filtered_report_states_its_filter_and_leaves_the_judges_files(run):
    before = outputs(run.path)
    summary = run.report(since="2025-02", stars=[2, 1])
    assert summary["reviews"] == {"read": 3, "analyzed": 2, "skipped": {"unsupported_language": 1}}
    assert "from 2025-02-01; 1 or 2 stars" in (run.path / "report.html").read_text("utf-8")
    assert [vote["row"] for vote in table(run.path / "verdicts.csv")] == ["2"]
    assert outputs(run.path)["verdicts.jsonl"] == before["verdicts.jsonl"]
    run.report()
    with pytest.raises(InputError, match="No review passes the filter"):
        run.report(since="2030")
    assert outputs(run.path) == before


@pytest.mark.parametrize(
    ("filter", "message"),
    [
        ({"where": {"land": "FR"}}, "It has “product”, “source”, “version”, “language”, “Country”."),
        ({"where": {"country": "UK"}}, "The run has “O'DE”, “FR”."),
        ({"where": "country=FR"}, "Expected a mapping"),
        ({"stars": 9}, "The run has 1, 2, 4, 5."),
        ({"stars": "many"}, "Expected whole numbers"),
        ({"since": "03/04/2025"}, "is no date"),
        ({"since": "2025-03", "until": "2025-02"}, "is after the last"),
        ({"star": 1}, "star is no filter"),
    ],
)
def test_a_wrong_filter_says_what_there_is(run, filter, message):
    with pytest.raises(InputError, match=message):
        standings(run, **filter)


def test_columns_and_languages_are_counted(run):
    assert run.columns()["version"] == {"1.1": 3, "1.0": 1, "7": 1}
    assert run.summary()["languages"] == {"en": 4, "es": 1}


def test_pages_of_verdicts_come_with_their_reviews(run):
    page = run.page(limit=2, order="confidence")
    assert (page.total, [item.review.text for item in page.items]) == (4, [ROWS[1][1], ROWS[0][1]])
    assert page.items[1].verdict.reasons == (Reason("text", "sound", 4, 9, "sound"),)
    assert page.items[1].sentences == (("text", 0, 29),)
    assert [item.verdict.row for item in run.page(1, counterpart="Lumo", preferred="CURRENT").items] == [6]
    assert [item.verdict.row for item in run.page(topic="price", search="HONEST", stars=1).items] == [2]


def test_a_column_may_have_letters_that_python_and_sql_lower_differently(tmp_path, monkeypatch):
    review_row = workspace.review_row
    monkeypatch.setattr(
        workspace, "review_row", lambda *row: review_row(*row) | {"categories": {"İl": ("Van", "Muş")[row[0] % 2]}}
    )
    run = analyze(write_csv(tmp_path / "r.csv", COLUMNS, ROWS[:3]), tmp_path / "out")
    assert run.summary(where={"İl": "van"})["reviews"]["analyzed"] == 2
