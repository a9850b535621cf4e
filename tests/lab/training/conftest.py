import json
import re

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from comparand.lab.training.job import Job
from comparand.lab.training.run import train


def labelled(text, quintuple=None, rival=None, preferred=None, switch=None):
    keys = ("subject", "object", "aspect", "opinion", "preference")
    quintuples = [dict(zip(keys, quintuple, strict=True))] if quintuple else []
    rivals = [{"mentions": [rival], "preferred": preferred, "switch": switch, "explicit": False}] if rival else []
    return {"text": text, "quintuples": quintuples, "rivals": rivals}


SENTENCES = [
    labelled("it has better sound than bopbox", ("it", "bopbox", "sound", "better", "BETTER"), "bopbox", "CURRENT"),
    labelled("bopbox is faster", ("bopbox", None, None, "faster", "BETTER"), "bopbox", "OTHER"),
    labelled("not nearly as good as wavo", (None, "wavo", None, [[0, 3], [11, 18]], "WORSE"), "wavo", "OTHER"),
    labelled("leaving for wavo", None, "wavo", "OTHER", "from"),
    labelled("it plays on my wavo", None, "wavo"),
    labelled("nice sound"),
]


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    """A folder with a tiny random encoder, the labelled sentences, and unlabelled reviews."""
    folder = tmp_path_factory.mktemp("workshop")
    words = sorted({word for each in SENTENCES for word in re.findall(r"\w+", each["text"])} | {"this", "x", "y"})
    vocabulary = {word: index for index, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder / "tiny")
    BertTokenizer(vocab=vocabulary).save_pretrained(folder / "tiny")
    (folder / "labels.jsonl").write_text("".join(json.dumps(each) + "\n" for each in SENTENCES))
    reviews = [f"{each['text']} {word}\n" for each in SENTENCES for word in words]
    (folder / "reviews.txt").write_text("".join(reviews))
    return folder


@pytest.fixture(scope="session")
def job(workshop):
    def build(out, on_step=None, overwrite=False, **changes):
        # The same sentences are train and dev, since the point is to overfit.
        data = [{"name": "labels.jsonl", "repeat": 20}, {"name": "labels.jsonl", "dev_share": 1}]
        recipe = {"language": "en", "encoder": "tiny", "data": data, "epochs": 2, "batch_tokens": 128}
        recipe |= {"rate": 3e-3, "head_rate": 3e-3, "augmentation": 0}
        return Job(recipe | changes, workshop, out, None, torch.device("cpu"), overwrite, on_step)

    return build


@pytest.fixture(scope="session")
def overfitted(job, workshop):
    gate = {"gate_reviews": ["reviews.txt"], "gate_dev_reviews": ["reviews.txt"], "gate_sentences": 90}
    train(job(workshop / "model", epochs=10, **gate))
    return workshop / "model"
