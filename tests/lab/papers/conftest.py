import json

import pytest
import spacy
import torch
import transformers
from spacy.training import Example
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from comparand.lab.papers import systems
from comparand.lab.training.job import Job
from comparand.lab.training.run import train


def labelled(text, preferred=None, *quintuples):
    keys = ("subject", "object", "aspect", "opinion", "preference")
    rivals = [{"mentions": ["wavo"], "preferred": preferred}] if preferred else []
    quintuples = [dict(zip(keys, each, strict=True)) for each in quintuples]
    return {"text": text, "quintuples": quintuples, "rivals": rivals, "current": ["it"] * text.startswith("it ")}


SENTENCES = [
    labelled("it has better sound than wavo", "CURRENT", ("it", "wavo", "sound", "better", "BETTER")),
    labelled("wavo is faster", "OTHER", ("wavo", None, None, "faster", "BETTER")),
    labelled(
        "same price and radio as wavo",
        "NONE",
        (None, "wavo", "price", "same", "EQUAL"),
        (None, "wavo", "radio", "same", "EQUAL"),
    ),
    labelled("nice sound"),
    labelled("it plays"),
]
TEMPLATE = "( ) , ; unknown better worse equal different this other alpha delta"
WORDS = sorted({*TEMPLATE.split(), *(word for each in SENTENCES for word in each["text"].split())})
SIZES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
T5_SIZES = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4, "dropout_rate": 0.0}
FAMILIES = {
    "bert": SIZES,
    "albert": {**SIZES, "embedding_size": 16},
    "roberta": {**SIZES, "type_vocab_size": 1, "max_position_embeddings": 520},
    "deberta": {**SIZES, "type_vocab_size": 0, "pooler_hidden_size": 32},
    "distilbert": {"dim": 32, "n_layers": 1, "n_heads": 2, "hidden_dim": 32},
    "xlnet": {"d_model": 32, "n_layer": 1, "n_head": 2, "d_head": 16, "d_inner": 32},
    "t5": {**T5_SIZES, "decoder_start_token_id": 0},
    "mt5": {**T5_SIZES, "decoder_start_token_id": 0},
}


def tiny_tokenizer(family, words):
    vocabulary = {word: index for index, word in enumerate(["<pad>", "</s>", "<unk>", "<s>", *words])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    tokenizer.normalizer = transformers.BertTokenizer().backend_tokenizer.normalizer
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
    form = {"t5": "$A </s>", "mt5": "$A </s>", "xlnet": "$A </s> <s>"}.get(family, "<s> $A </s>")
    tokenizer.post_processor = processors.TemplateProcessing(form, special_tokens=[("</s>", 1), ("<s>", 3)])
    specials = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **specials)


def tiny_parser(folder):
    """A spaCy pipeline with random weights: its trees are wrong, but they are trees."""
    spacy.util.fix_random_seed(0)
    parser = spacy.blank("en")
    encoder = {"width": 8, "depth": 1, "embed_size": 50}
    for name in ("tagger", "parser"):
        model = parser.get_factory_meta(name).default_config["model"]
        settings = {"min_action_freq": 1} if name == "parser" else {}
        parser.add_pipe(name, config={"model": {**model, "tok2vec": {**model["tok2vec"], **encoder}}, **settings})
    parsed = {"tags": ["NN", "VB", "JJR"], "heads": [1, 1, 1], "deps": ["nsubj", "ROOT", "acomp"]}
    parser.initialize(lambda: [Example.from_dict(parser.make_doc("wavo is faster"), parsed)])
    parser.to_disk(folder)


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    """A tiny network then learns alike on every CPU."""
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    """A folder with the labelled sentences, a parser, and a tiny random model of each family."""
    folder = tmp_path_factory.mktemp("papers")
    for family, sizes in FAMILIES.items():
        tokenizer = tiny_tokenizer(family, [*WORDS, *"它比星河快"] if family == "mt5" else WORDS)
        tokens = {"vocab_size": len(tokenizer), "pad_token_id": 0, "eos_token_id": 1}
        config = transformers.AutoConfig.for_model(family, **sizes, **tokens)
        torch.manual_seed(0)
        kind = transformers.AutoModelForSeq2SeqLM if "t5" in family else transformers.AutoModel
        kind.from_config(config).save_pretrained(folder / family)
        tokenizer.save_pretrained(folder / family)
    tiny_parser(folder / "parser")
    lines = "".join(json.dumps(each) + "\n" for each in SENTENCES)
    (folder / "dev.jsonl").write_text(lines)
    (folder / "train.jsonl").write_text(lines * 16)
    return folder


@pytest.fixture(scope="session")
def trained(bench):
    """Train a system on the sentences, which are also its dev, since the point is to overfit."""

    def run(out, on_step=None, **recipe):
        recipe = {"dataset": "train.jsonl", "dev": "dev.jsonl"} | recipe
        return train(Job(recipe, bench, out, None, torch.device("cpu"), on_step=on_step), systems.train)

    return run
