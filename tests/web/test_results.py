"""Reading and correcting a finished run, through the API."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from run.fakes import table
from web.clients import standings

from comparand import Catalog, Run

RUN = "/api/runs/made"


def correction(row, preferred, counterpart="Lumo"):
    return {"source": "reviews.csv", "row": row, "counterpart": counterpart, "preferred": preferred}


def quotes(client, **body):
    return client.post(f"{RUN}/quotes", json=body).json()


def test_a_filter_holds_for_the_summary_the_verdicts_and_both_downloads(client, made):
    filter = {"since": "2025-07", "stars": [1, 2], "where": "country=us"}
    assert standings(client, RUN, **filter) == {"Lumo": (4, 0), "Brill": (0, 2)}
    page = client.get(f"{RUN}/verdicts", params={**filter, "offset": 4}).json()
    assert (page["total"], [item["verdict"]["row"] for item in page["items"]]) == (6, [97, 106])
    assert len(client.get(f"{RUN}/verdicts.csv", params=filter).text.splitlines()) == 1 + 6
    assert "country is US" in client.get(f"{RUN}/report.html", params=filter).text
    assert len(table(made / "verdicts.csv")) == 90
    choices = client.get(f"{RUN}/filters").json()
    assert (choices["dates"], choices["columns"]["country"]) == (["2025-01-10", "2025-12-10"], {"DE": 80, "US": 40})


def test_a_wrong_filter_is_explained_and_one_that_nothing_passes_is_not_wrong(client, made):
    for query, words in {"since=May": "is no date", "where=plan=pro": "no column", "stars=x": "stars"}.items():
        answer = client.get(f"{RUN}/summary?{query}")
        assert answer.status_code in (400, 422) and words in answer.json()["error"]
    assert "No review passes the filter" in client.get("/runs/made/report?since=2030").text


def test_every_quote_is_reached_in_pages_and_is_redacted(client, made):
    rows = [item["quote"]["row"] for offset in (0, 50) for item in quotes(client, offset=offset)["items"]]
    assert sorted(rows) == [row for row in range(1, 121) if row % 4]
    found = quotes(client, conditions={"search": 'CAFE "can\'t go"'})
    assert found["items"] == quotes(client, order="least_confident", limit=1)["items"]
    assert found["items"][0]["quote"]["source"] == "reviews.csv" and "sam@example" not in str(found)


def test_a_correction_counts_at_once_for_the_command_line_too_and_is_undone(client, made):
    assert client.post(f"{RUN}/corrections", json=correction(1, "OTHER")).status_code == 204
    assert standings(client, RUN)["Lumo"] == (59, 1)
    assert Run.open(made).report()["corrections"] == 1
    assert quotes(client, conditions={"checked": False})["votes"] == 89
    assert "the counterpart is" in client.post(f"{RUN}/corrections", json=correction(1, "NO", "Zenta")).json()["error"]
    client.delete(f"{RUN}/corrections", params={"source": "reviews.csv", "row": 1, "counterpart": "Lumo"})
    assert (standings(client, RUN)["Lumo"], client.get(f"{RUN}/corrections").json()) == ((60, 0), [])


def test_tabs_and_another_program_at_once_drop_no_change(client, made):
    other = Run.open(made)
    changes = [lambda row=row: client.post(f"{RUN}/corrections", json=correction(row, "NONE")) for row in (1, 5, 9)]
    changes += [lambda row=row: other.correct("reviews.csv", row, "Lumo", "NONE") for row in (2, 6, 10)]
    changes += [lambda name=name: client.patch(f"{RUN}/catalog", json={"action": "add", "name": name}) for name in "AB"]
    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(lambda change: change(), changes))
    assert sorted(int(row["row"]) for row in table(made / "corrections.csv")) == [1, 2, 5, 6, 9, 10]
    assert {"A", "B"} <= set(Catalog.load(made / "catalog.toml").products)


def test_merges_change_the_figures_and_a_stale_undo_is_refused(client, made):
    before = client.get(f"{RUN}/catalog").json()["catalog"]
    merged = client.patch(f"{RUN}/catalog", json={"action": "rename", "name": "Brill", "to": "lumo"}).json()["catalog"]
    client.patch(f"{RUN}/catalog", json={"action": "rename_topic", "name": "price", "to": "sound"})
    tallies = client.get(f"{RUN}/tallies").json()
    assert (tallies["rivals"], tallies["topics"]) == ({"Lumo": 90}, {"sound": 60})
    assert client.put(f"{RUN}/catalog", json={"catalog": before, "expected": merged}).status_code == 409
    assert "names both" in client.put(f"{RUN}/catalog", json={"catalog": {"products": {"A": ["B"], "B": []}}}).text
    assert client.put(f"{RUN}/catalog", json={"catalog": before}).json()["catalog"] == before


def test_a_run_of_the_first_format_can_be_read(client, folder):
    shutil.copytree(Path(__file__).parents[1] / "run" / "format1" / "finished", folder / "made")
    assert "Notewell" in client.get("/runs/made/report").text
    assert client.get(f"{RUN}/filters").json() == {"dates": None, "stars": {}, "columns": {}}
    assert quotes(client)["votes"] == 185 and client.get(f"{RUN}/tallies").json()["products"]["Notewell"] == 290


def test_texts_are_read_directly_by_the_shipped_model(client):
    [line] = client.post("/api/extract", json={"sentences": ["The D80 is faster than the D70."]}).json()
    assert (line["quintuples"][0]["opinion"]["text"], line["quintuples"][0]["preference"]) == ("faster", "BETTER")
    body = {"reviews": ["Nice.", "Bopbox is much better than this app."], "product": "Tunely", "rivals": ["Bopbox"]}
    [verdict] = client.post("/api/verdicts", json=body).json()
    assert (verdict["row"], verdict["rival"], verdict["preferred"]) == (2, "Bopbox", "OTHER")


@pytest.mark.parametrize("body", [b"{", b'{"sentences": "one"}', b'{"sentences": ["\\ud800"], "more": 1}'])
def test_a_malformed_body_gets_a_sentence(client, body):
    answer = client.post("/api/extract", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code == 422 and answer.json()["error"].startswith("body")
