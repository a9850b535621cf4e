"""The sample exports from file to votes, through the command line and the shipped models."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from comparand import InputError
from comparand.cli.main import app

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"
CASES = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
# It has a German review, which casts no vote, since no shipped model lists that language.
KNOWN_WRONG = {"short_reviews_many_languages.csv"}


@pytest.mark.parametrize("case", CASES, ids=[case["file"] for case in CASES])
def test_sample(case, tmp_path, request):
    if case["file"] in KNOWN_WRONG:
        request.applymarker(pytest.mark.xfail(reason="one of its languages is skipped", strict=True))
    result = CliRunner().invoke(app, ["analyze", str(INPUTS / case["file"]), "-o", str(tmp_path), *case["args"]])
    if case.get("refused"):
        assert isinstance(result.exception, InputError)
        assert case["file"] in str(result.exception)
        return
    assert result.exception is None
    counts = json.loads((tmp_path / "summary.json").read_bytes())["reviews"]
    assert case["read"] == counts["read"] == counts["analyzed"] + sum(counts["skipped"].values())
    verdicts = map(json.loads, (tmp_path / "verdicts.jsonl").read_bytes().splitlines())
    votes = [vote for vote in verdicts if vote["against"] == "rival"]
    assert sorted([vote["row"], vote["rival"], vote["preferred"]] for vote in votes) == sorted(case["verdicts"])
    for vote in votes:
        for key in ("date", "rating", "product"):
            assert vote[key] == case.get(f"{key}s", {}).get(str(vote["row"]), vote[key])
    assert "<script>alert" not in (tmp_path / "report.html").read_text(encoding="utf-8")
