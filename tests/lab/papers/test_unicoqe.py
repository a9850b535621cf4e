import json
from itertools import permutations

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file

from comparand import Preference
from comparand.corpora.loading import load
from comparand.errors import InputError
from comparand.lab.papers.unicoqe import system
from comparand.lab.papers.unicoqe.alignment import Aligner
from comparand.lab.papers.unicoqe.assignment import assigned_order, iou, similarity
from comparand.lab.papers.unicoqe.generator import Generator
from comparand.lab.papers.unicoqe.template import parse, render
from comparand.lab.training import loop

A, B, C = (
    (name, "Zed", aspect, "better", "better") for name, aspect in zip("ABC", ("lens", "grip", "zoom"), strict=True)
)
QUICK = {"system": "unicoqe", "model": "t5", "epochs": 2, "batch": 8, "rate": 5e-3, "most_tokens": 40}


def read(generated, sentence):
    aligner = Aligner(sentence)
    return aligner.quintuples(parse(generated, aligner.occurs))


def test_the_template():
    assert render([]) == "(unknown, unknown, unknown, unknown, unknown)"
    assert render([A, B]) == "(A, Zed, lens, better, better); (B, Zed, grip, better, better)"
    assert read(render([]), "Nice lens") == read("", "Nice lens") == []


@pytest.mark.parametrize(
    "elements",
    [
        ("Acme, Inc", "Zed", "lens", "better"),
        ("it", "Zed", "size , weight , grip", "more, much more"),
        ("A1 (2019)", "B2 (old); (new)", "lens; cap", "better"),
        (":) one", "(unopened", "unknown", "better)"),
        ("它，们", "星河（旧款）", "拍照；录像", "更好"),
    ],
)
def test_punctuation_inside_elements_survives(elements):
    tuples = [(*elements, "worse"), ("unknown", *elements[1:], "equal")]
    assert parse(render(tuples), Aligner(" x ".join(elements)).occurs) == tuples


@pytest.mark.parametrize(
    "broken", ["(A, Zed, lens", "(A, Zed, better)", "(A, Zed, lens, better, nicer)", "(A, Zed, lens, better, unknown)"]
)
def test_a_malformed_tuple_is_kept_as_wrong(broken):
    good, bad = read(f"{render([B])}; {broken}", "A B Zed lens grip better")
    assert (good.subject.text, bad.opinion.start) == ("B", -1)


def test_a_malformed_tuple_does_not_spoil_the_next():
    bad, good = read(f"(A, lens); {render([B])}", "A B Zed lens grip better")
    assert (bad.opinion.start, good.aspect.text, good.preference) == (-1, "grip", Preference.BETTER)


@settings(deadline=None)
@given(
    st.lists(st.sampled_from(["(", ")", ",", ";", " ", "a", "ﬁ", "İ", "BETTER", "unknown", "\n"])).map("".join),
    st.text(),
)
def test_any_output_gives_true_spans(generated, sentence):
    for each in read(generated, sentence):
        spans = [span for span in (each.subject, each.object, each.aspect, each.opinion) if span]
        assert spans
        assert all(span.start == -1 or sentence[span.start : span.end] == span.text for span in spans)


def test_alignment_takes_whole_words_near_the_opinion():
    sentence = "I like it , and with its grip it is better"
    [found] = read("(it, unknown, unknown, better, BETTER)", sentence)
    assert (found.subject.start, found.object) == (sentence.rindex("it"), None)


def test_alignment_undoes_what_the_tokenizer_changes():
    [found] = read("(D70, unknown, unknown, isn't as good, worse)", "Ｄ７０ is n't as good")
    assert (found.subject.text, found.opinion.text) == ("Ｄ７０", "is n't as good")


def test_the_papers_example_of_similarity():
    predicted = ("Canon", "Nikon", "sensors", "less stable", "worse")
    assert similarity(predicted, ("Canon", "Sony", "sensors", "less stable", "worse")) == pytest.approx(0.8)
    assert (iou("less stable", "stable"), iou("更好", "好多了")) == (0.5, 0.25)


@pytest.mark.parametrize(
    ("predicted", "order"),
    [([C, A, B], [2, 0, 1]), ([C], [2, 0, 1]), ([], [0, 1, 2]), ([B, C, A, A], [1, 2, 0]), ([("(",)] * 3, [0, 1, 2])],
)
def test_gold_follows_fewer_or_more_predictions(predicted, order):
    assert assigned_order(predicted, [A, B, C]) == order


TUPLES = st.lists(st.tuples(*[st.sampled_from(["a", "b", "a b", "b c d"])] * 5), max_size=5)


@settings(deadline=None)
@given(TUPLES, TUPLES.filter(bool))
def test_the_assignment_is_as_good_as_brute_force(predicted, gold):
    def cost(order):
        return sum(1 - similarity(guess, gold[index]) for guess, index in zip(predicted, order, strict=False))

    order = assigned_order(predicted, gold)
    assert sorted(order) == list(range(len(gold)))
    assert cost(order) == pytest.approx(min(map(cost, permutations(order))))


@pytest.mark.parametrize(("name", "exchanges", "first"), [("unicoqe", 16, "radio"), ("vanilla", 0, "price")])
def test_training_follows_the_predicted_order(name, exchanges, first, bench, trained, tmp_path, monkeypatch):
    backwards = [("unknown", "wavo", aspect, "same", "equal") for aspect in ("radio", "price")]
    monkeypatch.setattr(Generator, "predict", lambda self, sentences, limit=None: [(backwards, 1.0)] * len(sentences))
    manifest = trained(tmp_path, **QUICK | {"system": name, "epochs": 20})
    assert manifest.training["dev"]["exchanges"] == exchanges
    monkeypatch.undo()
    generator, example = system.load(tmp_path, manifest, torch.device("cpu")), load(str(bench / "dev.jsonl"))[2]
    [(tuples, _)] = generator.predict([example.text])
    assert tuples[0][2] == first
    [losses] = system.order_losses(generator, [example])
    assert losses["assigned"] < losses["default"] if exchanges else losses["assigned"] == losses["default"]


def test_greedy_decoding_equals_generate(bench, trained, tmp_path):
    generator = system.load(tmp_path, trained(tmp_path, **QUICK | {"epochs": 6}), torch.device("cpu"))
    sources = generator.encode([json.loads(line)["text"] for line in (bench / "dev.jsonl").open()])
    with torch.no_grad():
        decoded = generator._greedy(sources, 40)
    for source, (ids, _) in zip(sources, decoded, strict=True):
        alone = generator.network.generate(torch.tensor([source]), max_new_tokens=40, do_sample=False)
        assert generator._text(ids) == generator._text(alone[0].tolist())


def test_a_resumed_run_keeps_the_orders_assigned_ahead(trained, tmp_path, monkeypatch):
    def schedule(*arguments, checkpoint_seconds):
        return loop.Schedule(*arguments, checkpoint_seconds=0)

    def kill(done, loss):
        if done > 0.6:
            raise KeyboardInterrupt

    monkeypatch.setattr(system, "Schedule", schedule)
    monkeypatch.setattr(system, "assigned_order", lambda predicted, gold: [1, 0])
    recipe = QUICK | {"assign_every": 10}
    trained(tmp_path / "whole", **recipe)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "killed", kill, **recipe)
    trained(tmp_path / "killed", **recipe)
    whole, killed = (load_file(tmp_path / name / "model.safetensors") for name in ("whole", "killed"))
    assert all(torch.equal(whole[name], killed[name]) for name in whole)


@pytest.mark.parametrize(("negatives", "plain"), [(1, 32), (0.5, 16), (0, 0)])
def test_an_epoch_shows_every_comparison_and_a_new_draw_of_the_rest(negatives, plain, trained, tmp_path, monkeypatch):
    epochs, batches = [], system.Training.batches

    def recorded(self, epoch):
        steps = batches(self, epoch)
        epochs.append(sorted(index for step in steps for half in step.halves for index in half))
        return steps

    monkeypatch.setattr(system.Training, "batches", recorded)
    trained(tmp_path, **QUICK | {"negatives": negatives, "alike": True})
    comparative = {index for index in range(80) if index % 5 < 3}
    assert [len(shown) for shown in epochs] == [48 + plain] * 2
    assert all(comparative <= set(shown) and len(set(shown)) == len(shown) for shown in epochs)
    assert (epochs[0] != epochs[1]) == (negatives == 0.5)


def test_batching_does_not_change_the_weight_of_a_sentence(trained, tmp_path, monkeypatch):
    weights, clips = [], []

    def measure(training, schedule, *rest):
        """With a loss of 1 a token, the epoch's gradient on a sentence's factor is the weight that it gets."""
        factors = {tuple(source): torch.ones((), requires_grad=True) for source in training._sources}

        def summed_loss(self, sources, targets):
            return sum(factors[tuple(source)] * len(target) for source, target in zip(sources, targets, strict=True))

        monkeypatch.setattr(Generator, "summed_loss", summed_loss)
        sum(map(training.loss, training.batches(0))).backward()
        weights.append([float(factor.grad) for factor in factors.values()])
        clips.append(schedule.clip)
        return loop.History(curve=[{"score": 0}])

    monkeypatch.setattr(system, "fit", measure)
    for alike in (False, True):
        trained(tmp_path / str(alike), **QUICK | {"system": "vanilla", "alike": alike})
    assert weights[1] == pytest.approx(weights[0])
    assert max(weights[0]) > 1.5 * min(weights[0])
    assert sum(weights[0]) == pytest.approx(80 / QUICK["batch"])
    assert clips[1] == float("inf")


def test_negatives_is_a_share(trained, tmp_path):
    with pytest.raises(InputError, match='"negatives" is 50; expected less than or equal to 1'):
        trained(tmp_path, **QUICK | {"negatives": 50})


@pytest.mark.parametrize("frozen", [False, True])
def test_frozen_embeddings_alone_stay_as_they_were(frozen, bench, trained, tmp_path):
    trained(tmp_path, **QUICK | {"frozen_embeddings": frozen})
    before, after = (load_file(folder / "model.safetensors") for folder in (bench / "t5", tmp_path))
    assert [name for name in before if torch.equal(before[name], after[name])] == ["shared.weight"] * frozen


def test_chinese_needs_mt5(bench, trained, tmp_path):
    quintuple = {"subject": "它", "object": "星河", "opinion": "快", "preference": "BETTER"}
    (bench / "zh.jsonl").write_text((json.dumps({"text": "它比星河快", "quintuples": [quintuple]}) + "\n") * 80)
    recipe = QUICK | {"dataset": "zh.jsonl", "dev": "zh.jsonl"}
    with pytest.raises(InputError, match=r"has no Chinese.*Use an mT5"):
        trained(tmp_path / "t5", **recipe)
    manifest = trained(tmp_path / "mt5", **recipe | {"model": "mt5", "epochs": 6})
    assert (manifest.languages, manifest.training["dev"]["score"]) == (["zh"], 100)
