from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from run.fakes import analyze, standings, table, write_csv

from comparand import InputError, Run
from comparand.catalog.catalog import Catalog

HEADER = "source,row,counterpart,preferred\n"
ROWS = [
    ("The sound is better than Lumo", 5),
    ("The price is worse than Brill", 1),
    ("I went back to Lumo.", 2),
    ("Bonjour tout le monde", 3),
    ("It is better than Lumo, they say.", 4),
]


@pytest.fixture
def file(tmp_path):
    return write_csv(tmp_path / "评论.csv", ("text", "rating"), ROWS)


@pytest.fixture
def run(file, out):
    return analyze(file, out)


def test_corrections_change_every_figure_and_are_marked(run, file, out):
    (out / "corrections.csv").write_text(
        f"{HEADER}{file},1,Lumo,OTHER\n{file.name},3,lumo,other\n,5,Lumo,NO\n", "utf-8"
    )
    judged = (out / "verdicts.jsonl").read_bytes()
    summary = run.report()
    assert standings(run) == {"Lumo": (0, 2, 0), "Brill": (0, 1, 0)}
    assert {row["topic"]: row["losses"] for row in summary["views"][0]["topics"]} == {"sound": 1, "price": 1}
    marked = [(quote["row"], "corrected" in quote["votes"][0]) for quote in summary["quotes"]]
    assert (marked, summary["corrections"], summary["notes"]) == ([(1, True), (2, False), (3, True)], 3, [])
    votes = table(out / "verdicts.csv")
    assert Counter((vote["counterpart"], vote["preferred"]) for vote in votes) == {
        ("Lumo", "OTHER"): 2,
        ("Brill", "OTHER"): 1,
    }
    assert (votes[2]["quote"], votes[2]["corrected"]) == ("I went back to Lumo.", "true")
    assert (out / "verdicts.jsonl").read_bytes() == judged


@pytest.mark.parametrize(
    ("encoding", "delimiter", "before"),
    [("utf-8-sig", ",", ""), ("utf-16", "\t", ""), ("gb18030", ",", ""), ("utf-8", ";", "sep=;\r\n")],
)
def test_the_file_opens_after_excel_has_saved_it(run, file, out, encoding, delimiter, before):
    rows = [
        ("Source", "Row", "Counterpart", "Preferred", "why"),
        (file.name, "1.0", "Lumo", "None ", "两边都没有说谁更好"),
        [""] * 5,
    ]
    text = before + "".join(delimiter.join(row) + "\r\n" for row in rows)
    (out / "corrections.csv").write_bytes(text.encode(encoding))
    assert standings(run)["Lumo"] == (1, 0, 1)
    run.correct(str(file), 2, "Brill", "NO")
    assert "两边都没有说谁更好" in (out / "corrections.csv").read_text("utf-8-sig")
    assert standings(run) == {"Lumo": (1, 0, 1)}


def test_a_row_that_cannot_be_applied_is_named(run, file, out):
    rows = {
        f"{file},99,Lumo,OTHER": "row 99 of .* matches no review",
        "other.csv,1,Lumo,OTHER": "other.csv is not applied: the run has no such file",
        f"{file},4,Lumo,OTHER": "skipped .unsupported language",
        f"{file},1,Lumoo,OTHER": "“Lumoo”. Expected “earlier”, “others”, “Lumo”, “Brill”",
        f"{file},1,Lumo,MAYBE": "“MAYBE”. Expected CURRENT",
    }
    (out / "corrections.csv").write_text(HEADER + "\n".join(rows), "utf-8")
    assert (len(run.summary()["notes"]), standings(run)["Lumo"]) == (5, (2, 0, 0))
    for row, problem in rows.items():
        with pytest.raises(InputError, match=problem):
            run.correct(*row.split(","))
    (out / "corrections.csv").write_text("file,row\n")
    with pytest.raises(InputError, match="has no column 'source'"):
        run.report()


def test_a_correction_survives_an_addition_a_rename_and_overwrite(run, file, out, tmp_path):
    run.correct(str(file), 1, "Lumo", "OTHER")
    run.add(write_csv(tmp_path / "more.csv", ["text"], [["It is fine."]]))
    Catalog({"Tunely": [], "Lumo Music": ["Lumo"]}).save(out / "catalog.toml")
    assert standings(run) == {"Lumo Music": (1, 1, 0)}
    analyze(file, out, overwrite=True)
    assert standings(run)["Lumo"] == (1, 1, 0)


def test_a_correction_follows_its_review_when_the_file_changes(run, file, out):
    run.correct(str(file), 1, "Lumo", "OTHER")
    analyze(write_csv(file, ("text", "rating"), ROWS[::-1]), out, overwrite=True)
    assert [(verdict.row, verdict.preferred) for verdict in run.verdicts() if verdict.judge == "user"] == [(5, "OTHER")]
    analyze(write_csv(file, ("text", "rating"), ROWS[:0:-1]), out, overwrite=True)
    assert standings(run)["Lumo"] == (1, 0, 0)
    assert "no longer in the input" in run.summary()["notes"][0]


def test_a_correction_replaces_the_last_and_can_be_undone(run, file):
    for preferred in ("NO", "NONE"):
        run.correct(file.name, 1, "lumo", preferred)
    assert (len(run.corrections()), standings(run)["Lumo"]) == (1, (1, 0, 1))
    run.undo(str(file), 1, "Lumo")
    assert (run.corrections(), standings(run)["Lumo"]) == ([], (2, 0, 0))


def test_writers_at_once_drop_no_correction(few, out):
    runs = [analyze(few, out), Run.open(out)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: runs[row % 2].correct(str(few), row, "others", "NONE"), range(1, 13)))
    assert runs[0].summary()["views"][0]["unnamed"]["neither"] == 12


@pytest.mark.parametrize("name", ["verdicts.jsonl", "verdicts.csv"])
def test_edited_verdicts_are_kept_and_the_user_is_told_where_corrections_go(run, out, caplog, name):
    run.report(stars=5)
    run.report()
    assert "corrections.csv" not in caplog.text
    edited = (out / name).read_bytes().replace(b"CURRENT", b"OTHER")
    (out / name).write_bytes(edited)
    run.report()
    assert f"Put corrections in {out / 'corrections.csv'}" in caplog.text
    assert edited in [path.read_bytes() for path in out.glob("verdicts*")]


@pytest.mark.parametrize(
    "text",
    [
        'source,row,counterpart,preferred,why\n,1,Lumo,OTHER,"ironic\n,5,Lumo,OTHER,\n',
        'source,row,counterpart,preferred,why\n,1,Lumo,OTHER,"ironic\n,5,Lumo,OTHER,"they" say\n',
        'source,row,counterpart,preferred,why\n,1,Lumo,OTHER,"two\nlines"\n,5,Lumo,OTHER,\n',
        'source, row, counterpart, preferred\n, 1, "Lumo", OTHER\n \t\n, 5, Lumo, OTHER\n',
        "\tsource\trow\tcounterpart\tpreferred\n0\t\t1\tLumo\tOTHER\n1\t\t5\tLumo\tOTHER\n",
    ],
    ids=["open quote", "stray quotes", "line break", "spaces", "unnamed first column"],
)
def test_no_row_is_lost_to_the_way_it_was_typed(run, out, text):
    (out / "corrections.csv").write_text(text)
    run.correct("", 2, "Brill", "NO")
    assert (standings(run), run.summary()["notes"]) == ({"Lumo": (0, 2, 0)}, [])


def test_a_row_may_have_a_thousands_separator(out, tmp_path):
    run = analyze(write_csv(tmp_path / "r.csv", ["text"], [[f"Day {n}."] for n in range(1_004)]), out)
    rows = ("1.000", "1,001", "1\u202f002", "1'003", "4.0", "5,00")
    (out / "corrections.csv").write_text(HEADER + "".join(f',"{row}",Lumo,OTHER\n' for row in rows), "utf-8")
    assert [verdict.row for verdict in run.verdicts()] == [4, 5, 1_000, 1_001, 1_002, 1_003]


def test_correcting_again_keeps_the_users_own_columns(run, file, out):
    (out / "corrections.csv").write_text("source,row,counterpart,preferred,why\n,1,Lumo,OTHER,ironic,ask Sam\n")
    run.correct(file.name, 1, "Lumo", "NONE")
    (row,) = table(out / "corrections.csv")
    assert (row["preferred"], row["why"], row[None]) == ("NONE", "ironic", ["ask Sam"])


def corrected(run):
    return [(verdict.row, verdict.preferred) for verdict in run.verdicts() if verdict.judge == "user"]


def test_corrections_follow_their_reviews_into_a_file_of_another_name(out, tmp_path):
    same = [["It is better than Lumo"]] * 2
    run = analyze(write_csv(tmp_path / "until-may.csv", ["text"], same), out)
    run.correct("until-may.csv", 1, "Lumo", "OTHER")
    run.correct("until-may.csv", 2, "Lumo", "NONE")
    analyze(write_csv(tmp_path / "until-june.csv", ["text"], [["Fine."], ["Good."], *same]), out, overwrite=True)
    assert (corrected(run), run.summary()["notes"]) == ([(3, "OTHER"), (4, "NONE")], [])


def test_a_row_that_a_corrected_review_has_left_can_be_corrected_and_undone(run, file, out):
    run.correct(str(file), 1, "Lumo", "OTHER")
    analyze(write_csv(file, ("text", "rating"), ROWS[::-1]), out, overwrite=True)
    run.correct(str(file), 1, "Lumo", "OTHER")
    assert corrected(run) == [(1, "OTHER"), (5, "OTHER")]
    for left in ([(5, "OTHER")], []):
        run.undo(str(file), 1, "Lumo")
        assert corrected(run) == left


def test_a_note_on_a_correction_names_no_folder(run, out):
    (out / "corrections.csv").write_text(f"{HEADER}C:\\Users\\Jo Smith\\My files\\export,1,Lumo,OTHER\n")
    assert "row 1 of export is not applied" in run.html()


@pytest.mark.parametrize("source", ["", "评论.csv"])
def test_a_short_name_still_holds_once_an_added_file_shares_it(run, file, out, tmp_path, source):
    (out / "corrections.csv").write_text(f"{HEADER}{source},1,Lumo,OTHER\n", "utf-8")
    (tmp_path / "june").mkdir()
    run.add(write_csv(tmp_path / "june" / file.name, ["text"], [["It is fine."]]))
    assert (corrected(run), run.summary()["notes"]) == ([(1, "OTHER")], [])
