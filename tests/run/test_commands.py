import dataclasses
import inspect
import io
import logging
import sys

import pytest
from run.fakes import lines, write_csv

from comparand.cli.analyze import analyze
from comparand.cli.main import main
from comparand.reading.options import ReadOptions
from comparand.run.folder import OUTPUTS


@pytest.fixture
def comparand(monkeypatch, capsys):
    """Runs the command with the fake model, and gives its exit code, stdout and stderr."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["comparand", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    library = logging.getLogger("comparand")
    for setting in ("handlers", "propagate", "level"):
        monkeypatch.setattr(library, setting, getattr(library, setting))
    return run


def test_analyze_prints_the_mapping_and_the_table_and_report_prints_it_again(comparand, few, out):
    code, table, messages = comparand("analyze", few, "-o", out, "--product", "Tunely", "--rivals", "Lumo，Brill")
    assert code == 0
    rows = [line.split() for line in table.splitlines()]
    assert ["Tunely", "Lumo", "2", "0", "0"] in rows
    assert ["Tunely", "Brill", "0", "2", "0"] in rows
    assert "text = text" in messages
    assert "Analysed 200 of 200 reviews." in messages
    assert sorted(path.name for path in out.iterdir()) == sorted([*OUTPUTS, ".comparand"])
    assert comparand("report", out)[:2] == (0, table)


def test_stdin_is_a_file_like_any_other(comparand, few, out):
    call = "analyze", "-", "-o", out, "--rivals", "Lumo"
    assert comparand(*call, stdin=few.read_bytes())[0] == 0
    assert [(vote["source"], vote["row"]) for vote in lines(out / "verdicts.jsonl")] == [("-", 1), ("-", 101)]
    assert not (out / ".comparand" / "scratch").exists()
    assert "already holds the finished run" in comparand(*call, stdin=few.read_bytes())[2]
    assert comparand(*call, stdin=b"text\nIt is other input.\n")[0] == 2


def test_every_read_option_has_a_flag_that_takes_effect(comparand, tmp_path, out):
    assert {field.name for field in dataclasses.fields(ReadOptions)} <= inspect.signature(analyze).parameters.keys()
    file = write_csv(tmp_path / "r.csv", ("03/04/2024", "It is worse than Lumo", "It is better than Lumo"), [])
    flags = "--no-header", "--day-first", "--date-column", "1", "--text-column", "3", "--title-column", "none"
    assert comparand("analyze", file, "-o", out, "--rivals", "Lumo", *flags)[0] == 0
    assert [(vote["date"], vote["preferred"]) for vote in lines(out / "verdicts.jsonl")] == [("2024-04-03", "CURRENT")]


def test_names_from_a_file_cannot_act_on_the_terminal(comparand, tmp_path, out):
    rows = [("[/bold]\x1b[2JTunely", "It is better than Lumo")]
    file = write_csv(tmp_path / "[red]r.csv", ("product", "text"), rows)
    code, table, messages = comparand("analyze", file, "-o", out, "--rivals", "Lumo")
    assert code == 0
    assert "[/bold]" in table
    assert "[red]r.csv" in messages
    assert "\x1b" not in table + messages


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rivals", " , "], "--rivals names no rival"),
        (["--product", " "], "--product is empty"),
        (["--min-confidence", "80"], "Expected a number from 0 to 1"),
        (["--workers", "0"], "--workers"),
        (["--ray-address", "auto"], "--ray-address needs --engine ray"),
        (["--catalog", "absent.toml"], "Cannot read the catalog absent.toml"),
        (["--text-column", "absent"], "absent"),
        (["-", "-"], "only once"),
        (["--add"], "holds no run"),
        (["--add", "--overwrite"], "Give one of them"),
    ],
)
def test_a_wrong_call_exits_2_and_writes_nothing(comparand, few, out, flags, message):
    code, table, messages = comparand("analyze", few, "-o", out, *flags)
    assert (code, table) == (2, "")
    assert message in messages
    assert not out.exists()


def test_the_second_days_commands(comparand, few, out, tmp_path):
    more = write_csv(tmp_path / "more.csv", ("text", "rating"), [("It is worse than Lumo", 2)])
    comparand("analyze", few, "-o", out, "--rivals", "Lumo")
    code, _, messages = comparand("analyze", more, "-o", out, "--rivals", "Brill")
    assert code == 2
    assert "differs in the list of files and --rivals. Give --add to add files to it, --overwrite" in messages
    assert "New since last time: 1 review," in comparand("analyze", more, "-o", out, "--add")[2]

    code, table, messages = comparand("report", out, "--stars", "2,3", "--where", "source=more.csv")
    assert (code, table.split()[-4:]) == (0, ["Lumo", "0", "1", "0"])
    assert "(1 of 201 reviews)" in messages
    for flags, listed in ((["--where", "source"], "columns: source"), (["--stars", "x"], "such as 1,2")):
        code, _, messages = comparand("report", out, *flags)
        assert (code, listed in messages) == (2, True)

    (out / ".comparand" / "run.json").write_text("")
    code, _, messages = comparand("report", out)
    assert (code, "with --overwrite" in messages) == (1, True)
