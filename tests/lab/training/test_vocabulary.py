import pytest
import torch
from tokenizers import Tokenizer, normalizers, pre_tokenizers, processors
from tokenizers.models import Unigram, WordPiece
from transformers import BertConfig, BertModel

from comparand.corpora.examples import Example
from comparand.errors import InputError
from comparand.lab.training.emoji import add_emoji
from comparand.lab.training.network import Network
from comparand.lab.training.vocabulary import trim_vocabulary
from comparand.records import Preference, Quintuple, Span

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
PIECES = ["▁", *"比甲乙更好用猫mejorx", "▁mejor", "▁rojo", "▁хорошо", "更好", "好用", "▁👍"]
TEXT = "甲比乙更好"
COMPARISON = Example(TEXT, (0, 5), quintuples=(Quintuple(None, None, None, Span.of(TEXT, 4, 5), Preference.BETTER),))


@pytest.fixture
def tokenizer():
    tokenizer = Tokenizer(Unigram([(piece, -1.0) for piece in (*SPECIAL, *PIECES, "<mask>")], unk_id=3))
    tokenizer.add_special_tokens([*SPECIAL, "<mask>"])
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    return tokenizer


@pytest.fixture
def network(tokenizer):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    return Network(BertModel(BertConfig(vocab_size=tokenizer.get_vocab_size(), **sizes)))


def table(network):
    return network.encoder.transformer.get_input_embeddings().weight.detach()


def test_the_pieces_in_use_stay_with_their_vectors(network, tokenizer):
    before = table(network)
    trimmed = trim_vocabulary(network, tokenizer, 20, [], ["mejor x 好用"])
    assert len(table(network)) == trimmed.get_vocab_size() == 20
    assert trimmed.encode("mejor 好用猫").tokens == ["<s>", "▁mejor", "▁", "好用", "猫", "</s>"]
    assert trimmed.token_to_id("▁хорошо") is None
    for piece, index in trimmed.get_vocab().items():
        assert torch.equal(table(network)[index], before[tokenizer.token_to_id(piece)])


def test_a_piece_that_straddles_the_edge_of_a_span_goes(network, tokenizer):
    trimmed = trim_vocabulary(network, tokenizer, 30, [COMPARISON], [TEXT, "好用"])
    assert trimmed.encode("更好 好用", add_special_tokens=False).tokens == ["▁", "更", "好", "▁", "好用"]


def test_emoji_are_added_and_words_stay_whole(network, tokenizer):
    grown = add_emoji(network, trim_vocabulary(network, tokenizer, 30, [], ["mejor 👍"]))
    assert grown.encode("mejor👎👎", add_special_tokens=False).tokens == ["▁mejor", "👎"]
    assert len(table(network)) == grown.get_vocab_size()


def test_another_kind_of_vocabulary_is_refused(network):
    with pytest.raises(InputError, match="SentencePiece"):
        trim_vocabulary(network, Tokenizer(WordPiece()), 30, [], [])
