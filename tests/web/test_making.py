"""From uploaded files to a finished run, through the API."""

import shutil

from run.fakes import table, write_csv
from web.clients import LLM_KEY, connect, standings, upload, wait_for, work

from comparand import Run


def test_a_file_becomes_a_run_with_the_rivals_that_were_confirmed(client, folder, market):
    run = upload(client, market / "reviews.csv", name="My reviews")
    file = client.get(f"{run}/files/reviews.csv").json()
    assert (file["mapping"]["text"], file["categories"], len(file["rows"])) == ("text", ["country"], 5)
    assert work(client, run, "discovery")["step"] == "rivals"
    proposal = client.get(f"{run}/discovery").json()
    assert proposal["products"] == [{"name": "Tunely", "reviews": 120}]
    assert [(each["name"], each["comparing"]) for each in proposal["rivals"]] == [("Lumo", 60), ("Brill", 30)]
    client.patch(f"{run}/catalog", json={"action": "drop", "name": "Brill"})
    client.patch(f"{run}/catalog", json={"action": "rename", "name": "Lumo", "to": "Lumo Music"})

    status = work(client, run, "analysis")
    assert (status["finished"], status["step"], status["waiting"], status["records"]) == (True, None, [], 120)
    assert standings(client, run) == {"Lumo Music": (60, 0)}
    assert Run.open(folder / "My-reviews").sources == ["reviews.csv"]
    assert not (folder / "My-reviews" / ".comparand-plan").exists()


def test_the_confirmed_product_holds_for_its_file_and_not_for_later_ones(client, tmp_path):
    run = upload(client, write_csv(tmp_path / "unnamed.csv", ["text"], [["It is better than Lumo"]]))
    work(client, run, "discovery")
    work(client, run, "analysis")
    client.put(f"{run}/files/rival.csv", content=b"text,product\nI use it every day,Lumo\n")
    work(client, run, "analysis")
    assert client.get(f"{run}/tallies").json()["products"] == {"Tunely": 1, "Lumo": 1}


def test_an_unusable_file_says_why_and_stays_until_it_is_mended_or_removed(client, tmp_path):
    (tmp_path / "empty.csv").touch()
    run = upload(client, tmp_path / "empty.csv", write_csv(tmp_path / "a.csv", ["id", "rating"], [[1, 5], [2, 4]]))
    assert client.get(f"{run}/files/empty.csv").json()["problem"]["error"].startswith("empty.csv is empty")
    assert client.delete(f"{run}/files/empty.csv").json()["waiting"] == ["a.csv"]
    assert client.get(f"{run}/files/a.csv").json()["problem"]["option"] == "text_column"
    status = work(client, run, "analysis")
    assert (status["problem"]["option"], status["waiting"]) == ("text_column", ["a.csv"])
    assert str(tmp_path) not in status["problem"]["error"]


def test_a_chosen_column_is_the_one_analysed(client, tmp_path):
    rows = [[f"It is better than Lumo, try {n}", f"It is worse than Lumo, try {n}"] for n in range(3)]
    run = upload(client, write_csv(tmp_path / "a.csv", ["text", "remark"], rows))
    client.put(f"{run}/options", json={"product": "Tunely", "reading": {"text_column": "remark"}})
    work(client, run, "analysis")
    assert standings(client, run) == {"Lumo": (0, 3)}


def test_a_second_file_of_the_same_name_replaces_nothing(client):
    run = upload(client)
    for content in (b"March", b"April", b"March"):
        status = client.put(f"{run}/files/a.csv.gz", content=content).json()
    assert status["waiting"] == ["a (2).csv.gz", "a.csv.gz"]
    assert upload(client) == "/api/runs/new-2"


def test_an_analysis_is_paused_and_goes_on_after_a_restart(folder, tmp_path):
    gate, first_gate = tmp_path / "gate", tmp_path / "first"
    gate.touch()
    texts = [f"hold {first_gate}", *(f"It is better than Lumo, try {n}" for n in range(2_050)), f"hold {gate}"]
    with connect(folder) as client:
        run = upload(client, write_csv(tmp_path / "a.csv", ["text", "product"], ([text, "Tunely"] for text in texts)))
        client.post(f"{run}/analysis")
        wait_for(gate.with_suffix(".reached").exists)
        wait_for(lambda: client.get(run).json()["progress"]["done"] >= 2_000)
        assert client.post(f"{run}/analysis").status_code == 409
        assert client.put(f"{run}/files/b.csv", content=b"text").status_code == 409
        status = client.post(f"{run}/cancel").json()
        assert (status["step"], status["progress"], status["problem"]) == ("analysis", None, None)
        client.post(f"{run}/analysis")
    gate.unlink()
    first_gate.with_suffix(".reached").unlink()
    with connect(folder) as client:
        assert client.get(run).json()["step"] == "analysis"
        assert work(client, run, "analysis")["finished"]
        assert standings(client, run) == {"Lumo": (2_050, 0)}
    assert not first_gate.with_suffix(".reached").exists()


def test_a_process_that_dies_is_reported_and_loses_no_file(client, tmp_path):
    run = upload(client, write_csv(tmp_path / "a.csv", ["text"], [["It is better than Lumo"], ["die"]]))
    status = work(client, run, "analysis")
    assert "ended unexpectedly" in status["problem"]["error"] and status["waiting"] == ["a.csv"]


def test_next_months_file_and_a_new_name_are_added_and_the_corrections_stay(client, made, tmp_path):
    run, correction = "/api/runs/made", {"source": "reviews.csv", "row": 1, "counterpart": "Lumo", "preferred": "NO"}
    client.post(f"{run}/corrections", json=correction)
    april = write_csv(tmp_path / "april.csv", ["text"], [["It is worse than Lumo"], ["It is worse than Zenta"]])
    client.put(f"{run}/files/april.csv", content=april.read_bytes())
    assert client.patch(f"{run}/catalog", json={"action": "add", "name": "Zenta"}).json()["unsought"] == ["Zenta"]
    assert work(client, run, "analysis")["sources"] == ["reviews.csv", "april.csv"]
    assert standings(client, run) == {"Lumo": (59, 1), "Brill": (0, 30), "Zenta": (0, 1)}
    assert len(table(made / "verdicts.csv")) == 91


def test_an_llm_is_sent_no_more_reviews_than_were_allowed_and_its_key_is_kept_nowhere(client, made, llm):
    run, wanted = "/api/runs/made", {"model": "tiny", "url": llm.url, "limit": 3}
    for allowed in ({}, {"allowed": 2}):
        status = work(client, run, "second-opinion", wanted | allowed)
        assert (status["estimate"]["reviews"], llm.bodies) == (3, [])
    assert status["estimate"]["host"] in llm.url and status["estimate"]["tokens"] > 0
    assert LLM_KEY not in str(status) + (made / ".comparand-plan" / "plan.json").read_text()
    assert work(client, run, "second-opinion", wanted | {"allowed": 3})["step"] is None
    assert [headers["authorization"] for headers in llm.headers] == [f"Bearer {LLM_KEY}"] * 3
    assert standings(client, run)["Lumo"] == (58, 2)
    assert not any(LLM_KEY.encode() in path.read_bytes() for path in made.rglob("*") if path.is_file())
    with_password = wanted | {"url": llm.url.replace("//", "//me:secret@")}
    assert client.post(f"{run}/second-opinion", json=with_password).status_code == 400
    assert not (made / ".comparand-plan").exists()


def test_a_file_that_the_run_has_is_pointed_out(client, made, market):
    client.put("/api/runs/made/files/again.csv", content=(market / "reviews.csv").read_bytes())
    assert "already has" in client.get("/api/runs/made/files/again.csv").json()["notes"][0]


def test_the_example_is_at_hand(client):
    client.post("/api/runs", json={"name": "example", "example": True})
    assert "Notewell" in client.get("/api/runs/example/files/reviews.csv").json()["rows"][0]


def test_runs_of_the_command_line_are_listed_and_deleted_but_never_other_files(client, folder, made):
    shutil.copytree(made, folder / "damaged").joinpath(".comparand", "run.json").write_text("{")
    (folder / "photos").mkdir()
    (made / "notes.txt").write_text("mine")
    draft = upload(client, made / "notes.txt")
    listed = {each["name"]: each["finished"] for each in client.get("/api/runs").json()}
    assert listed == {"made": True, "damaged": True, "new": False}
    assert "is missing or damaged" in client.get("/api/runs/damaged/summary").json()["error"]
    for run in ("/api/runs/made", "/api/runs/damaged", draft):
        assert client.delete(run).status_code == 204
    assert client.delete("/api/runs/photos").status_code == 404
    assert sorted(str(path.relative_to(folder)) for path in folder.rglob("*")) == ["made", "made/notes.txt", "photos"]


def test_a_folder_that_is_itself_a_run_is_served(made):
    with connect(made) as client:
        assert standings(client, "/api/runs/made") == {"Lumo": (60, 0), "Brill": (0, 30)}
