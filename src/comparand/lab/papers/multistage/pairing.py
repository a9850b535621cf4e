"""Stages 2 and 3: filter the Cartesian product of a sentence's elements, and give each survivor a preference."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Protocol

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from comparand.corpora.examples import Example
from comparand.evaluation.scoring import gold_quintuples
from comparand.lab.papers.multistage.elements import ROLES, Candidate, Elements, candidate_of, gold_elements
from comparand.lab.papers.vectors import Frozen, Vectors
from comparand.model.outputs import PREFERENCES
from comparand.records import Quintuple, Span

PAIRING = "pairing.safetensors"
_MOST_OF_A_ROLE = 6


class Tagger(Protocol):
    def tag(self, sentences: Sequence[str]) -> list[Elements | None]:
        """Stage 1. None is a sentence that compares nothing."""


class Pairing(nn.Module):
    """Two linear classifiers on the four elements' span vectors."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.valid = nn.Linear(len(ROLES) * width, 2)
        self.preference = nn.Linear(len(ROLES) * width, len(PREFERENCES))

    def fit(self, examples: Sequence[Example], tagger: Tagger, encoder: Frozen) -> None:
        """Learn from the products of the gold elements, and of those that stage 1 finds in the same sentences."""
        examples = [example for example in examples if example.quintuples]
        sentences = [example.sentence_text for example in examples]
        rows, preferences = [], []
        for example, found, vectors in zip(examples, tagger.tag(sentences), encoder.read(sentences), strict=True):
            gold = {candidate_of(q): PREFERENCES.index(q.preference) for q in gold_quintuples(example)}
            candidates = list(dict.fromkeys([*gold, *_product(gold_elements(example)), *_product(found or ())]))
            candidates = [candidate for candidate in candidates if candidate]
            rows.append(_features(vectors, candidates))
            preferences += [gold.get(candidate, -1) for candidate in candidates]
        features, wanted = torch.cat(rows), torch.tensor(preferences)
        _fit(self.valid, features, (wanted >= 0).long(), balanced=True)
        _fit(self.preference, features[wanted >= 0], wanted[wanted >= 0], balanced=False)

    @torch.no_grad()
    def quintuples(self, sentence: str, vectors: Vectors, elements: Elements) -> list[Quintuple]:
        """The best candidate always stays, so that stage 1 alone decides whether the sentence is comparative."""
        candidates = _product(elements)
        features = _features(vectors, candidates)
        chances, preferences = self.valid(features).softmax(-1)[:, 1], self.preference(features).argmax(-1)
        found = []
        for candidate, chance, preference in zip(candidates, chances.tolist(), preferences.tolist(), strict=True):
            if chance >= min(0.5, float(chances.max())):
                subject, object_, aspect, opinion = (Span.of(sentence, *at) if at else None for at in candidate)
                found.append(Quintuple(subject, object_, aspect, opinion, PREFERENCES[preference], chance))
        return found


@dataclass(frozen=True)
class Stages:
    tagger: Tagger
    encoder: Frozen
    pairing: Pairing

    def extract(self, sentences: Sequence[str]) -> list[list[Quintuple]]:
        tagged = list(zip(sentences, self.tagger.tag(sentences), strict=True))
        vectors = iter(self.encoder.read([sentence for sentence, elements in tagged if elements]))
        return [self.pairing.quintuples(text, next(vectors), elements) if elements else [] for text, elements in tagged]


def _product(elements: Elements) -> list[Candidate]:
    return list(product(*(spans[:_MOST_OF_A_ROLE] or (None,) for spans in elements)))


def _features(vectors: Vectors, candidates: Sequence[Candidate]) -> Tensor:
    spans = {at: nn.functional.normalize(vectors.of(at), dim=0) for candidate in candidates for at in candidate}
    return torch.stack([torch.cat([spans[at] for at in candidate]) for candidate in candidates])


@torch.no_grad()
def _fit(layer: nn.Linear, features: Tensor, labels: Tensor, balanced: bool) -> None:
    """A class that the labels lack is never predicted."""
    seen = sorted(set(labels.tolist()))
    layer.weight.zero_()
    layer.bias.fill_(-1e4)[seen] = 0
    if len(seen) > 1:
        fitted = LogisticRegression(C=3, class_weight="balanced" if balanced else None, max_iter=300)
        fitted.fit(features.numpy(), labels.numpy())
        # For two classes scikit-learn gives the second's row only.
        rows = seen[-len(fitted.coef_) :]
        layer.weight[rows], layer.bias[rows] = (
            torch.tensor(array).float() for array in (fitted.coef_, fitted.intercept_)
        )
