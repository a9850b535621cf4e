from itertools import product

import pytest
import torch
from spacy.lang.en import English
from spacy.tokens import Doc

from comparand.lab.papers.multistage.crf import Chains
from comparand.lab.papers.multistage.elements import spans_of, tags_of
from comparand.lab.papers.multistage.features import joint_features, word_features
from comparand.lab.papers.multistage.neural import Recurrent
from comparand.lab.papers.multistage.rules import Rules, mine_keywords, patterns


def parsed(text, tags):
    return Doc(English().vocab, words=text.split(), tags=tags.split())


def test_the_crf_agrees_with_enumeration():
    torch.manual_seed(0)
    chains, scores = Chains(2, 3), torch.randn(2, 4, 2, 3)
    chains.transitions.data.normal_()
    mask = torch.tensor([[1, 1, 1, 1], [1, 1, 0, 0]])
    best, loss = chains.best(scores, mask), 0
    for (row, length), chain in product(enumerate([4, 2]), range(2)):
        paths = list(product(range(3), repeat=length))
        emitted = torch.stack([scores[row, range(length), chain, path].sum() for path in paths])
        totals = emitted + torch.stack([chains.transitions[chain, path[:-1], path[1:]].sum() for path in paths])
        assert tuple(best[row, :length, chain].tolist()) == paths[totals.argmax()]
        loss += (totals.logsumexp(0) - totals.max()).item()
    assert chains.loss(scores, best, mask).item() == pytest.approx(loss, rel=1e-4)


def test_neighbouring_spans_stay_apart_as_tags():
    tokens, spans = [(0, 0), (0, 1), (2, 3), (4, 5), (6, 7), (0, 0)], [(0, 3), (4, 5)]
    assert tags_of(tokens, spans) == list("OBIBOO")
    assert spans_of(tokens, "IBIBOI") == spans


def test_padding_does_not_reach_the_lstm():
    lstm = Recurrent(torch.nn.Embedding(9, 4), 4).eval()
    ids = torch.tensor([[3, 4, 5, 0, 0]])
    assert torch.allclose(
        lstm(ids, (ids > 0).long())[0][:, :3], lstm(ids[:, :3], torch.ones(1, 3).long())[0], atol=1e-6
    )


def test_rules_tell_two_uses_of_a_keyword_apart():
    compares, advises = parsed("it is better than x", "PRP VB JJR IN NN"), parsed("you better run", "PRP JJR VB")
    docs, labels = [compares, advises] * 6, [True, False] * 6
    assert mine_keywords(docs, labels, 5, 0.7) == ["is", "it", "than", "x"]
    rules = Rules.fit([patterns(doc, (), 4) for doc in docs], labels, 5, 0.7)
    assert rules.weights["<JJR> IN"] > 0 > rules.weights["<JJR> VB"]
    assert "PRP <JJR>" not in rules.weights
    assert rules.accept(patterns(parsed("faster than y", "JJR IN NN"), (), 4))


def test_features_reach_three_words():
    doc = parsed("a b c d e", "DT JJR NN NN NN")
    assert word_features(doc)[0] == ["-3:edge", "-2:edge", "-1:edge", "0:word=a", "1:word=b", "2:word=c", "3:word=d"]
    assert {"-1:key=True", "0:at=1", "word=c&tag=NN"} <= set(joint_features(doc, ())[2])
