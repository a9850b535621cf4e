"""Scoring a system on a labelled file, from Python and with the `evaluate` command."""

import json
import logging
import re
from types import SimpleNamespace

import pytest
import typer
from typer.testing import CliRunner

from comparand.cli.evaluate import evaluate
from comparand.corpora.loading import load
from comparand.errors import InputError
from comparand.evaluation.scoring import questions, score
from comparand.records import Judgement, Preference, Preferred, Quintuple, Span

BETTER, LOUDER = ({"opinion": word, "preference": "BETTER"} for word in ("better", "louder"))
RECORDS = [
    {
        "text": "Hm. It is better and louder than Bop",
        "sentence": [4, 36],
        "quintuples": [BETTER, LOUDER],
        "current": ["It"],
        "rivals": [{"mentions": ["Bop"], "preferred": "CURRENT", "explicit": True}],
    },
    {
        "text": "Use Bop, found on Zed",
        "rivals": [
            {"mentions": ["Bop"], "preferred": "OTHER", "explicit": False},
            {"mentions": ["Zed"], "preferred": None},
        ],
    },
    {"text": "You had better wait", "quintuples": []},
    {"text": "It came today", "quintuples": []},
]


class Keyword:
    """Extracts each "better", and always prefers the reviewed product. The `silent` model extracts nothing."""

    def __init__(self, model="default"):
        self.word = "^$" if model == "silent" else "better"

    def extract(self, sentences):
        spans = [[Span.of(text, *match.span()) for match in re.finditer(self.word, text)] for text in sentences]
        return [[Quintuple(None, None, None, span, Preference.BETTER) for span in each] for each in spans]

    def prefer(self, sentences):
        return [Judgement(Preferred.CURRENT, 1.0) for _ in sentences]


@pytest.fixture
def labelled(tmp_path):
    path = tmp_path / "labels.jsonl"
    path.write_text("\n".join(map(json.dumps, RECORDS)))
    return str(path)


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr("comparand.backends.open_models", lambda name, invented: Keyword(name))
    app = typer.Typer()
    app.command()(evaluate)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_quintuples_are_scored_within_the_sentence(labelled):
    report = score(Keyword(), load(labelled))["quintuples"]
    assert [report["all"][key] for key in ("sentences", "gold", "predicted")] == [3, 2, 2]
    assert report["all"]["scores"]["exact_f1"]["value"] == 50
    assert report["all"]["scores"]["sentence_accuracy"]["value"] == pytest.approx(200 / 3)
    assert [report["multi_tuple"][key] for key in ("sentences", "gold", "predicted")] == [1, 2, 1]
    assert report["multi_tuple"]["scores"]["exact_precision"] == {"value": 100, "low": 100, "high": 100}


def test_only_compared_rivals_are_judged(labelled):
    assert [question.masked for question in questions(load(labelled))] == [
        "<current_entity> is better and louder than <other_entity>",
        "Use <other_entity>, found on Zed",
    ]
    report = score(Keyword(), load(labelled))["preference"]
    assert [report[kind]["scores"]["accuracy"]["value"] for kind in ("all", "explicit", "implicit")] == [50, 100, 0]
    assert report["all"]["confusion"]["OTHER"] == {"CURRENT": 1, "NONE": 0, "OTHER": 0}


def test_a_system_is_scored_on_the_tasks_that_it_does(labelled):
    judge = SimpleNamespace(prefer=Keyword().prefer)
    assert list(score(judge, load(labelled))) == ["preference"]
    with pytest.raises(InputError, match="Nothing to score"):
        score(judge, load(labelled)[2:])


def test_the_signature_follows_the_data_and_not_the_system(labelled):
    examples = load(labelled)
    ours, theirs, fewer = (
        score(Keyword(model), each)["quintuples"]["signature"]
        for model, each in (("default", examples), ("silent", examples), ("default", examples[:-1]))
    )
    assert ours == theirs != fewer
    assert re.match(r"task:quintuples\|match:position\|pairing:optimal\|gold:\w{8}\|ci:95\|bs:1000\|seed:12345\|", ours)


def test_the_command_prints_tables(run, labelled):
    shown = " ".join(run(labelled, "--baseline", "silent").stdout.split())
    assert "Quintuples: 3 sentences, 2 gold tuples, 2 predicted" in shown
    assert "Multi-tuple exact 100.00 (100-100) 50.00 (50.0-50.0) 66.67 (66.7-66.7)" in shown
    assert "Sentence accuracy: 66.67 (" in shown
    assert "Weighted average 25.00 (" in shown
    assert "Exact F1 +50.00 (" in shown
    assert "task:preference|" in shown


def test_the_command_prints_json_for_files_and_corpora(run, labelled, tmp_path):
    (tmp_path / "pixie").mkdir()
    (tmp_path / "pixie" / "val.csv").write_text("preferred,proc_sent\nT,Beats <other_entity>\n")
    result = run(labelled, "pixie", "--split", "dev", "--data", tmp_path, "--model", "silent", "--json")
    file, corpus = json.loads(result.stdout)
    assert (file["split"], file["model"], file["quintuples"]["all"]["predicted"]) == (None, "silent", 0)
    assert (corpus["dataset"], corpus["split"], "quintuples" in corpus) == ("pixie", "dev", False)
    assert corpus["preference"]["all"]["scores"]["weighted_f1"]["value"] == 100


def test_the_command_refuses_data_with_nothing_to_score(run, tmp_path):
    (tmp_path / "tags.tsv").write_text("oak\tB-Object\n")
    with pytest.raises(InputError, match=r"tags\.tsv has nothing to score"):
        run(tmp_path / "tags.tsv")


def test_whole_reviews_are_left_out_with_a_warning_and_refused_alone(run, labelled, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("comparand"), "propagate", True)
    rivals = [{"mentions": ["Bop"], "preferred": "OTHER"}]
    review = {"text": "Too many ads. Going to Bop.", "whole": True, "quintuples": [], "rivals": rivals}
    path = tmp_path / "reviews.jsonl"
    path.write_text(json.dumps(review))
    with pytest.raises(InputError, match=r"reviews\.jsonl labels whole reviews"):
        run(path)
    assert score(Keyword("better"), load(labelled) + load(str(path))) == score(Keyword("better"), load(labelled))
    assert f"1 of the {len(RECORDS) + 1} examples are left out" in caplog.text
