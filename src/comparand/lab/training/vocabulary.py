"""Trimming a SentencePiece vocabulary to the languages that a model is for."""

import json
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from comparand.corpora.examples import Example
from comparand.errors import InputError
from comparand.lab.training.network import Network

_WORD_START = "▁"
# A piece goes if a labelled span begins or ends inside it in this share of its occurrences.
_CUT_SHARE = 0.02
# The pieces that take the place of a dropped one can be cut in their turn.
_ROUNDS = 4


def trim_vocabulary(
    network: Network, tokenizer: Tokenizer, size: int, examples: Sequence[Example], texts: Sequence[str]
) -> Tokenizer:
    """Keep `size` pieces and their vectors: single letters, then those that `texts` use, then the commonest."""
    if not isinstance(tokenizer.model, Unigram):
        raise InputError("vocabulary can only trim a SentencePiece encoder, such as those of the XLM-R family.")
    content = json.loads(tokenizer.to_str())
    pieces = [piece for piece, _ in content["model"]["vocab"]]
    # The first special pieces keep their ids, which the tokenizer's template holds.
    special = [each["id"] for place, each in enumerate(content["added_tokens"]) if each["id"] == place]
    alphabet = {_WORD_START, *"".join(texts)}
    usable = [
        index
        for index, piece in enumerate(pieces)
        if index not in special and not _has_emoji(piece) and (len(piece) == 1 or alphabet.issuperset(piece))
    ]
    for _ in range(_ROUNDS):
        cut = _cut_pieces(_with_pieces(content, special, usable), examples)
        usable = [index for index in usable if pieces[index] not in cut]
    encodings = _with_pieces(content, special, usable).encode_batch(texts)
    used = Counter(piece for encoding in encodings for piece in encoding.tokens)

    def need(index: int) -> tuple[bool, int]:
        piece = pieces[index]
        return len(piece) == 1 and (piece in alphabet or "CJK" in unicodedata.name(piece, "")), used[piece]

    kept = sorted(sorted(usable, key=need, reverse=True)[: size - len(special)])
    transformer = network.encoder.transformer
    table = transformer.get_input_embeddings().weight.detach()[special + kept]
    transformer.set_input_embeddings(torch.nn.Embedding.from_pretrained(table))  # type: ignore[no-untyped-call]
    transformer.config.vocab_size = len(table)
    return _with_pieces(content, special, kept)


def _has_emoji(piece: str) -> bool:
    """`add_emoji` gives emoji better vectors than the encoder has."""
    return any(each >= "☀" and unicodedata.category(each) == "So" for each in piece)


def _with_pieces(content: dict[str, Any], special: list[int], others: list[int]) -> Tokenizer:
    model = content["model"] | {"vocab": [content["model"]["vocab"][index] for index in special + others]}
    added = content["added_tokens"][: len(special)]
    tokenizer: Tokenizer = Tokenizer.from_str(json.dumps(content | {"model": model, "added_tokens": added}))
    tokenizer.encode_special_tokens = True
    return tokenizer


def _cut_pieces(tokenizer: Tokenizer, examples: Sequence[Example]) -> Collection[str]:
    """Chinese has no spaces, so a piece can straddle the edge of a span, which could then never be found."""
    labelled = [each for each in examples if each.quintuples]
    seen: Counter[str] = Counter()
    cut: Counter[str] = Counter()
    for example, encoding in zip(labelled, tokenizer.encode_batch([e.sentence_text for e in labelled]), strict=True):
        edges = {edge - example.sentence[0] for edge in _edges(example)}
        seen.update(encoding.tokens)
        placed = zip(encoding.tokens, encoding.offsets, strict=True)
        cut.update(piece for piece, (start, end) in placed if not edges.isdisjoint(range(start + 1, end)))
    return {piece for piece, count in cut.items() if count >= _CUT_SHARE * seen[piece] and len(piece) > 1}


def _edges(example: Example) -> Iterator[int]:
    for each in example.quintuples or ():
        for span in filter(None, (each.subject, each.object, each.aspect, each.opinion)):
            for part in span.parts or [(span.start, span.end)]:
                yield from part
