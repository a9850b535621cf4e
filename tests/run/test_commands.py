import dataclasses
import inspect
import io
import sys

import pytest
from run.fakes import FakeAnalysis, lines, write_csv

from comparand.cli.analyze import analyze
from comparand.cli.main import main
from comparand.reading.options import ReadOptions
from comparand.run.folder import OUTPUTS


@pytest.fixture
def comparand(monkeypatch, capsys):
    """Runs the command with the fake model, and gives its exit code, stdout and stderr."""
    monkeypatch.setattr("comparand.run.analysis.Analysis", FakeAnalysis)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["comparand", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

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
    assert not (out / ".comparand" / "spool").exists()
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
    ],
)
def test_a_wrong_call_exits_2_and_writes_nothing(comparand, few, out, flags, message):
    code, table, messages = comparand("analyze", few, "-o", out, *flags)
    assert (code, table) == (2, "")
    assert message in messages
    assert not out.exists()
