"""Comparative keywords, and the class sequential rules around them (Jindal and Liu, 2006)."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import combinations

from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC
from spacy.tokens import Doc, Token

_GRADED = ("JJR", "RBR", "JJS", "RBS")
_MOST_NEIGHBOURS = 3


def mine_keywords(docs: Sequence[Doc], comparative: Sequence[bool], support: int, confidence: float) -> list[str]:
    """The words that mostly occur in comparative sentences. Mining them avoids a keyword list for each language."""
    return sorted(_confident([{token.lower_ for token in doc} for doc in docs], comparative, support, confidence))


def is_keyword(token: Token, keywords: Container[str]) -> bool:
    return token.lower_ in keywords or token.tag_ in _GRADED


def patterns(doc: Doc, keywords: Container[str], radius: int) -> set[str]:
    """Each keyword with every short subsequence of the parts of speech around it."""
    found = set()
    for token in (token for token in doc if is_keyword(token, keywords)):
        window = {near.i: near.tag_ for near in doc[max(token.i - radius, 0) : token.i + radius + 1]}
        window[token.i] = f"<{token.tag_ if token.tag_ in _GRADED else token.lower_}>"
        for size in range(_MOST_NEIGHBOURS + 1):
            for chosen in combinations(window.keys() - {token.i}, size):
                found.add(" ".join(window[at] for at in sorted([*chosen, token.i])))
    return found


@dataclass(frozen=True)
class Rules:
    """A linear SVM whose features are the rules that a sentence matches."""

    weights: dict[str, float]
    bias: float

    @classmethod
    def fit(cls, matched: Sequence[set[str]], comparative: Sequence[bool], support: int, confidence: float) -> "Rules":
        opposite = [not label for label in comparative]
        rules = {rule for side in (comparative, opposite) for rule in _confident(matched, side, support, confidence)}
        if not rules or all(comparative):
            return cls({}, 1.0)
        columns = DictVectorizer()
        features = columns.fit_transform([dict.fromkeys(sorted(items & rules), 1) for items in matched])
        features.indices, features.indptr = features.indices.astype("int32"), features.indptr.astype("int32")
        # There are many more rules than sentences, so the margin must be soft.
        svm = LinearSVC(C=min(1.0, 20 / len(matched)), random_state=0).fit(features, comparative)
        return cls(dict(zip(columns.feature_names_, svm.coef_[0].tolist(), strict=True)), float(svm.intercept_[0]))

    def accept(self, matched: set[str]) -> bool:
        return self.bias + sum(self.weights.get(rule, 0.0) for rule in sorted(matched)) > 0


def _confident(items: Sequence[set[str]], labels: Sequence[bool], support: int, confidence: float) -> set[str]:
    """The items that at least `support` labelled sentences have, if those are `confidence` of all that have them."""
    seen = Counter(item for some in items for item in some)
    hits = Counter(item for some, label in zip(items, labels, strict=True) if label for item in some)
    return {item for item, count in hits.items() if count >= max(support, confidence * seen[item])}
