from collections import Counter
from random import Random

import numpy as np
import pytest
import spacy
import torch
from transformers import AutoModel, AutoModelForSequenceClassification

from comparand import Preferred
from comparand.evaluation.scoring import Question
from comparand.lab.papers.experiment import oversampled
from comparand.lab.papers.parsing import open_parser
from comparand.lab.papers.pixie import classical, edgat
from comparand.lab.papers.pixie.graphs import converted, graphs_of
from comparand.lab.papers.pixie.transformer import Classifier, _add_tags
from comparand.lab.papers.storage import open_pretrained
from comparand.lab.papers.vectors import Frozen

FAMILIES = ["bert", "albert", "xlnet", "roberta", "deberta", "distilbert"]


def classifiers(bench, family):
    """The same weights without and with segments."""
    network, tokenizer = open_pretrained(AutoModelForSequenceClassification, str(bench / family), num_labels=3)
    _add_tags(network, tokenizer)
    torch.manual_seed(0)
    for weight in network.parameters():
        weight.data.normal_(std=0.3)
    return [Classifier(network, tokenizer, segments, 100) for segments in (False, True)]


@pytest.mark.parametrize("family", FAMILIES)
def test_segment_ids_change_the_output(bench, family):
    plain, segmented = classifiers(bench, family)
    rows = plain.encode(["<current_entity> is faster than <other_entity> is", "<current_entity> is faster"])
    assert [int(segmented.segment_ids(torch.tensor(row)).sum()) for row in rows] == [1, 0]
    change = (plain(rows) - segmented(rows)).abs().amax(1).tolist()
    assert change[0] > 1e-4
    # XLNet's segments are relative: even one segment throughout differs from none.
    assert change[1] < 1e-6 or family == "xlnet"


@pytest.mark.parametrize("family", FAMILIES)
def test_padding_changes_nothing(bench, family):
    _, classifier = classifiers(bench, family)
    rows = classifier.encode(["<other_entity> plays", "it has better sound than <other_entity>"])
    assert torch.allclose(classifier(rows)[0], classifier(rows[:1])[0], atol=1e-4)


def test_xlnet_hears_which_token_is_in_the_second_segment(bench, monkeypatch):
    _, classifier = classifiers(bench, "xlnet")
    rows = classifier.encode(["it is faster than <other_entity>"])
    marked = classifier(rows)
    monkeypatch.setattr(classifier, "segment_ids", torch.zeros_like)
    assert (marked - classifier(rows)).abs().max() > 1e-4


@pytest.mark.parametrize("size", [0, 3, 9])
def test_oversampling_balances_the_classes(size):
    labels = [Preferred.CURRENT] * 5 + [Preferred.OTHER] * 2 + [Preferred.NONE]
    drawn = oversampled([Question(at, "", label, None) for at, label in enumerate(labels)], Random(0), size)
    assert Counter(each.preferred for each in drawn) == dict.fromkeys(Preferred, size or 5)
    assert len(set(drawn)) == (6 if size == 3 else 8)


@pytest.mark.parametrize("system", ["adaboost", "random-forest", "svm"])
def test_the_stored_classifier_answers_as_scikit_learn_does(system, tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(400, 8)).astype("float32")
    labels = (vectors[:, :3] + random.normal(size=(400, 3))).argmax(1)
    recipe = classical.Recipe(system=system, dataset="", model="", trees=21, depth=2)
    fitted = classical.estimator(recipe).fit(vectors[:200], labels[:200])
    classical.write_classifier(tmp_path, fitted, vectors)
    monkeypatch.setattr(classical, "sentence_vectors", lambda encoder, sentences: vectors[200:])
    judged = classical._classifier(tmp_path, None, system).prefer(["x"])
    assert [each.preferred for each in judged] == [classical.CLASSES[at] for at in fitted.predict(vectors[200:])]


def test_this_stands_in_front_of_an_implicit_comparison():
    assert converted("beats <other_entity>") == "[THIS] beats <other_entity>"
    assert converted("<other_entity> beats <current_entity>") == "<other_entity> beats <current_entity>"


def graphs(bench, parser, *sentences):
    return graphs_of(sentences, open_parser(parser, "en"), Frozen(*open_pretrained(AutoModel, bench / "bert")))


def test_each_entity_is_one_node_of_an_undirected_graph(bench):
    repeated = "<other_entity> plays, <other_entity> is faster than <current_entity>"
    explicit, implicit = graphs(bench, bench / "parser", repeated, "nice as <other_entity>")
    assert (len(explicit.nodes), explicit.current_first) == (7, False)
    assert (len(implicit.nodes), implicit.current_first) == (4, True)
    assert torch.equal(explicit.edges, explicit.edges.T)
    assert explicit.edges.diagonal().all()
    assert explicit.edges.float().matrix_power(7).all()


@pytest.mark.skipif(not spacy.util.is_package("en_core_web_sm"), reason="needs spaCy's en_core_web_sm")
def test_the_edges_are_the_dependencies(bench):
    [graph] = graphs(bench, "", "<other_entity> is faster than <current_entity>")
    # other, current, is, faster, than
    assert graph.edges.triu(1).nonzero().tolist() == [[0, 2], [1, 4], [2, 3], [3, 4]]


def test_attention_reaches_only_neighbours():
    layer, nodes = edgat.Attention(2, 4), torch.randn(1, 3, 8)
    edges = torch.tensor([[[1, 1, 0], [1, 1, 1], [0, 1, 1]]], dtype=torch.bool)
    changed = nodes + torch.tensor([0, 0, 1.0])[:, None]
    assert (layer(nodes, edges) != layer(changed, edges)).any(2).tolist() == [[False, True, True]]
