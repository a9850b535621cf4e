import json
from random import Random

import pytest

from comparand import Analyzer
from comparand.corpora.examples import Example, ReasonLabel, Rival, VerdictLabel
from comparand.lab.training.augmentation import rewritten
from comparand.lab.training.emoji import add_emoji
from comparand.lab.training.pretrained import from_hub
from comparand.lab.training.reviews import ReviewLessons, Topics
from comparand.lab.training.run import train
from comparand.records import Against, Preferred


def review(text, preferred, *reasons):
    placed = [{"place": place, "topic": topic} for place, topic in reasons]
    return {"text": text, "whole": True, "rivals": [{"mentions": ["wavo"], "preferred": preferred, "reasons": placed}]}


REVIEWS = [
    review("nice sound. it has better than wavo", "CURRENT", ("sound", "audio")),
    review("not faster. leaving for wavo", "OTHER", ("faster", "speed")),
    review("nice sound. it plays on my wavo", None),
]


@pytest.fixture(scope="module")
def judge(job, tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    (folder / "reviews.jsonl").write_text("".join(json.dumps(each) + "\n" for each in REVIEWS) * 30)
    data = [{"name": str(folder / "reviews.jsonl")}, {"name": "labels.jsonl", "dev_share": 1}]
    data.append({"name": str(folder / "reviews.jsonl"), "dev_share": 1})
    return folder / "model", train(job(folder / "model", data=data, epochs=10))


def test_a_tiny_model_overfits_verdicts_reasons_and_topics(judge):
    found = Analyzer(judge[0]).verdicts([each["text"] for each in REVIEWS], rivals=["Wavo"])
    assert [(each.row, each.preferred, [(r.text, r.topic) for r in each.reasons]) for each in found] == [
        (1, "CURRENT", [("sound", "audio")]),
        (2, "OTHER", [("faster", "speed")]),
    ]


def test_fine_tuning_on_sentences_keeps_the_judge_and_its_topics(job, judge, tmp_path):
    tuned = train(job(tmp_path, encoder=str(judge[0]), epochs=1, rate=1e-6, head_rate=1e-6, frozen_layers=1))
    assert tuned.topics == judge[1].topics == ["audio", "speed"]
    [verdict] = Analyzer(tmp_path).verdicts([REVIEWS[1]["text"]], rivals=["Wavo"])
    assert [reason.topic for reason in verdict.reasons] == ["speed"]


def test_each_emoji_is_one_token_whatever_its_skin_tone_or_repeats(workshop):
    network, tokenizer = from_hub(str(workshop / "tiny"))
    tokenizer = add_emoji(network, tokenizer)
    assert tokenizer.encode("wavo👎🏽👍👍👍", add_special_tokens=False).tokens == ["wavo", "👎", "👍"]
    assert network.encoder.transformer.get_input_embeddings().num_embeddings == tokenizer.get_vocab_size()


def test_a_reason_moves_with_the_text_and_is_taught_at_its_tokens(workshop):
    verdict = VerdictLabel(Preferred.OTHER, reasons=(ReasonLabel((8, 14), "speed"),))
    example = Example("wavo is faster", (0, 14), rivals=(Rival(((0, 4),), verdict),), complete=True, whole=True)
    example = rewritten(example, {(5, 7): "is nearly as"})
    _, tokenizer = from_hub(str(workshop / "tiny"))
    instance = ReviewLessons([example], Topics({"speed": 9})).instances(tokenizer, [example], 0, Random(0))[0]
    [((first, last), topic)] = instance.reasons[Against.RIVAL]
    assert (tokenizer.decode(instance.tokens.ids[first : last + 1]), topic) == ("faster", 0)
