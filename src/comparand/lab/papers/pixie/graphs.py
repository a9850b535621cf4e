"""A masked sentence as ED-GAT takes it: in CompSent-19's form, as a dependency graph of word vectors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from spacy.language import Language
from spacy.tokens import Doc
from torch import Tensor

from comparand.corpora.examples import CURRENT_TAG, OTHER_TAG, Offsets
from comparand.lab.papers.vectors import Frozen, Vectors, writable

THIS = "[THIS]"
# The parser and the frozen encoder were not trained on mask tags, so each tag is replaced by an invented name.
_STAND_INS = {CURRENT_TAG: "Alpha", OTHER_TAG: "Delta", THIS: "This"}
_ENTITY = re.compile(f"({'|'.join(map(re.escape, _STAND_INS))})")


@dataclass(frozen=True)
class Graph:
    """Node 0 is the entity that is mentioned first, and node 1 the other."""

    nodes: Tensor
    edges: Tensor
    current_first: bool


def converted(masked: str) -> str:
    """With both entities present: `[THIS]` is prepended if the sentence omits the reviewed product."""
    masked = masked if CURRENT_TAG in masked else f"{THIS} {masked}"
    return masked if OTHER_TAG in masked else f"{masked} {OTHER_TAG}"


def graphs_of(sentences: Sequence[str], parser: Language, encoder: Frozen) -> list[Graph]:
    named = [_named(converted(writable(sentence))) for sentence in sentences]
    texts = [text for text, _ in named]
    read = zip(parser.pipe(texts), encoder.read(texts), named, strict=True)
    return [_graph(doc, vectors, mentions) for doc, vectors, (_, mentions) in read]


def _named(sentence: str) -> tuple[str, dict[int, bool]]:
    """The text with stand-ins, and where each starts: True for the reviewed product."""
    text, mentions = "", {}
    for piece in filter(None, map(str.strip, _ENTITY.split(sentence))):
        if piece in _STAND_INS:
            mentions[len(text)] = piece != OTHER_TAG
        text += f"{_STAND_INS.get(piece, piece)} "
    return text.rstrip(), mentions


def _graph(doc: Doc, vectors: Vectors, mentions: dict[int, bool]) -> Graph:
    current_first = mentions[min(mentions)]
    members: list[list[Offsets]] = [[], []]
    node_of = []
    for token in doc:
        node_of.append(int(mentions[token.idx] != current_first) if token.idx in mentions else len(members))
        if token.idx not in mentions:
            members.append([])
        members[node_of[-1]].append((token.idx, token.idx + len(token)))
    # The parser may see several sentences, and `[THIS]` as one of its own. Linking the roots keeps the graph whole.
    roots = [token.i for token in doc if token.head.i == token.i]
    edges = torch.eye(len(members), dtype=torch.bool)
    for one, other in [*((token.i, token.head.i) for token in doc), *pairwise(roots)]:
        edges[node_of[one], node_of[other]] = edges[node_of[other], node_of[one]] = True
    nodes = torch.stack([torch.stack([vectors.of(at) for at in some or (None,)]).mean(0) for some in members])
    return Graph(nodes, edges, current_first)
