import functools
import json
import statistics
import subprocess
import sys

import pytest
import torch

from comparand import Analyzer, InputError, Preference, Preferred, Switch
from comparand.lab.training import own
from comparand.lab.training.hardware import device_named
from comparand.lab.training.run import train
from comparand.model.manifest import Manifest
from comparand.model.models import Models

ASPECTS = {"leaving for wavo sound": ["sound"], "leaving for wavo": []}


def test_a_tiny_model_overfits_quintuples(overfitted):
    sentences = ["it has better sound than bopbox", "not nearly as good as wavo", "nice sound"]
    [full], [gapped], none = Analyzer(overfitted).extract(sentences)
    spans = (full.subject, full.object, full.aspect, full.opinion)
    assert [span.text for span in spans] == ["it", "bopbox", "sound", "better"]
    assert (gapped.opinion.parts, gapped.subject, gapped.preference) == (((0, 3), (11, 18)), None, Preference.WORSE)
    assert none == []


def test_a_tiny_model_overfits_verdicts(overfitted):
    reviews = ["it has better sound than bopbox", "it plays on my wavo", "leaving for wavo"]
    lines = Analyzer(overfitted).analyze(reviews, rivals=["Bopbox", "Wavo"])
    assert [(line.row, line.rival, line.preferred, line.switch) for line in lines] == [
        (1, "Bopbox", Preferred.CURRENT, None),
        (3, "Wavo", Preferred.OTHER, Switch.FROM),
    ]


def test_the_manifest_says_how_the_model_was_made(overfitted):
    manifest = Manifest.read(overfitted)
    assert manifest.tasks == ["analyze", "extract", "prefer"]
    assert manifest.data[0] == {"name": "labels.jsonl", "train": 6, "dev": 0}
    assert len(manifest.training["dev_curve"]) == manifest.recipe["epochs"] == 10
    assert "gate.onnx" in manifest.files


def test_a_run_killed_in_mid_epoch_resumes_to_the_same_weights(job, tmp_path, monkeypatch):
    whole, resumed = [], []
    expected = train(job(tmp_path / "whole", lambda done, _: whole.append(done))).files

    def kill(done, _):
        if done > 0.7:
            monkeypatch.undo()
            raise KeyboardInterrupt
        if done > 0.6:
            object.__setattr__(schedules[0], "checkpoint_seconds", 0.0)

    schedules = []
    monkeypatch.setattr(own, "fit", functools.partial(_recording, own.fit, schedules))
    with pytest.raises(KeyboardInterrupt):
        train(job(tmp_path / "killed", kill))
    assert not (tmp_path / "killed" / "manifest.json").exists()
    assert train(job(tmp_path / "killed", lambda done, _: resumed.append(done))).files == expected
    assert resumed == [done for done in whole if done > 0.7][1:]


def _recording(fit, schedules, system, schedule, *rest):
    schedules.append(schedule)
    return fit(system, schedule, *rest)


def test_an_exported_model_can_be_fine_tuned(job, overfitted, tmp_path):
    train(job(tmp_path / "tuned", encoder=str(overfitted), epochs=1, rate=1e-5, head_rate=1e-5))
    [[quintuple]] = Analyzer(tmp_path / "tuned").extract(["bopbox is faster"])
    assert (quintuple.subject.text, quintuple.opinion.text) == ("bopbox", "faster")


def test_a_gate_is_trained_further_on_a_few_of_many_sentences(job, overfitted, tmp_path, caplog):
    caplog.set_level("INFO")
    gate = {"gate_reviews": ["reviews.txt"], "gate_dev_reviews": ["reviews.txt"], "gate_sentences": 10}
    manifest = train(job(tmp_path / "again", encoder=str(overfitted), epochs=0, language=["en", "es"], **gate))
    assert manifest.languages == ["en", "es"]
    assert "Distilling the gate on 10 sentences" in caplog.text
    sentences = (overfitted.parent / "reviews.txt").read_text().splitlines()
    before, after = (Models(folder).gate_chances(sentences) for folder in (overfitted, tmp_path / "again"))
    assert before != after
    assert statistics.correlation(before, after) > 0.8


def test_no_epochs_keep_the_network_and_add_an_aspect_tagger_that_fine_tuning_inherits(job, overfitted, tmp_path):
    rivals = [{"mentions": ["wavo"], "preferred": "OTHER"}]
    lines = [{"text": text, "rivals": rivals, "aspects": aspects} for text, aspects in ASPECTS.items()]
    (tmp_path / "aspects.jsonl").write_text("".join(json.dumps(each) + "\n" for each in lines) * 400)
    data = [{"name": str(tmp_path / "aspects.jsonl")}, {"name": "labels.jsonl", "dev_share": 1}]
    before, after = Manifest.read(overfitted), train(job(tmp_path / "a", encoder=str(overfitted), epochs=0, data=data))
    assert after.files == before.files | {"aspects.onnx": after.files["aspects.onnx"]}
    assert after.training["network"]["dev_curve"] == before.training["dev_curve"]
    readings = Models(tmp_path / "a").read(list(ASPECTS))
    assert [[span.text for span, _ in reading.aspects] for reading, _, _ in readings] == list(ASPECTS.values())

    tuned = train(job(tmp_path / "b", encoder=str(tmp_path / "a"), epochs=1))
    assert tuned.files["aspects.onnx"] == after.files["aspects.onnx"]
    assert ("gate.onnx" in tuned.files, tuned.thresholds["gate"]) == (False, 0)


def test_a_model_of_quintuples_alone_leaves_verdicts_to_the_default(job, tmp_path):
    (tmp_path / "coqe.txt").write_text("bopbox is faster\t1\n[[1&&bopbox];[];[];[3&&faster];[1]]\n")
    data = [{"name": str(tmp_path / "coqe.txt")}, {"name": str(tmp_path / "coqe.txt"), "dev_share": 1}]
    assert train(job(tmp_path / "model", data=data)).tasks == ["extract"]
    masked = ["Far better than <other_entity>."]
    assert Models(tmp_path / "model").prefer(masked) == Models().prefer(masked)


def test_another_run_is_not_replaced_unasked(job, overfitted, tmp_path):
    with pytest.raises(InputError, match="--overwrite"):
        train(job(overfitted, seed=1))
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a model folder"):
        train(job(tmp_path, overwrite=True))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"epoch": 3}, '"epoch" is an unknown key; expected one of language, encoder'),
        ({"epochs": 0}, "not a trained model folder"),
        ({"epochs": "3"}, '"epochs" is "3"'),
        ({"rate": -1}, '"rate" is -1; expected greater than'),
        ({"language": "French"}, "expected a code such as"),
        ({"data": [{"nme": "x"}]}, r'"data\[0\].nme" is an unknown key; expected one of name, repeat'),
        ({"data": [{"name": "nothing-*.jsonl"}]}, "neither a labelled file nor"),
        ({"data": [{"name": "labels.jsonl"}]}, "No sentence is left for dev"),
    ],
)
def test_a_bad_recipe_names_its_fault(job, tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        train(job(tmp_path / "model", **changes))


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_cuda_is_refused_where_there_is_none():
    with pytest.raises(InputError, match="no CUDA device"):
        device_named("cuda")


def test_the_command_fine_tunes_the_shipped_model_on_a_file(workshop, tmp_path):
    lines = (workshop / "labels.jsonl").read_text().splitlines()
    extra = [f'{{"text": "Track {number} plays well.", "quintuples": [], "rivals": []}}' for number in range(14)]
    (tmp_path / "mine.jsonl").write_text("\n".join(lines + extra))
    call = [sys.executable, "-m", "comparand", "train", "mine.jsonl", "-o", "tuned", "--set", "epochs=1"]
    done = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    [[quintuple]] = Analyzer(tmp_path / "tuned").extract(["The Z4 is lighter than the Z3."])
    assert (quintuple.subject.text, quintuple.object.text) == ("Z4", "Z3")
