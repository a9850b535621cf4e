"""Text to the network's input. Training and inference share it, so they cannot drift apart."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from comparand.text.markup import Plain, plain
from comparand.text.masking import Entity, Question

Ints = NDArray[np.int64]

MOST_TOKENS = 400
CONTEXT_BEFORE, CONTEXT_AFTER = 24, 14
_TOKENISED_AT_ONCE = 256
# A tokenizer drops line breaks, so one that ends a title or a list item becomes a full stop.
_UNSTOPPED_LINE = re.compile(r"(?<=\w)[\r\n]")


class Role(IntEnum):
    """What a token is, beyond its spelling. A token of a neighbouring sentence has `len(Role)` added."""

    WORD = 0
    CAPITALISED = 1
    CURRENT = 2
    ASKED = 3
    THIRD = 4


# A masked name is an ordinary word plus a learned role, so any encoder serves without a change of vocabulary.
_PLACEHOLDERS = {
    Entity.CURRENT: ("this", Role.CURRENT),
    Entity.ASKED: ("x", Role.ASKED),
    Entity.THIRD: ("y", Role.THIRD),
}


@dataclass(frozen=True, slots=True)
class Tokens:
    """One input of the encoder. `offsets` index the text as given, and are empty for a question on a sentence."""

    ids: Sequence[int]
    roles: Sequence[int]
    offsets: Sequence[tuple[int, int]] = ()


def _tokenised(encode: Callable[[list[str]], list[Encoding]], texts: list[str]) -> Iterator[Encoding]:
    """Encode in chunks: an `Encoding` is large, and the tokenizer's threads never release their peak memory."""
    for start in range(0, len(texts), _TOKENISED_AT_ONCE):
        yield from encode(texts[start : start + _TOKENISED_AT_ONCE])


def encode_ids(tokenizer: Tokenizer, sentences: Sequence[str]) -> list[list[int]]:
    """The gate's input. It sees every sentence, so it does without offsets."""
    return [
        encoding.ids for encoding in _tokenised(tokenizer.encode_batch_fast, [plain(text).text for text in sentences])
    ]


def encode_sentences(tokenizer: Tokenizer, sentences: Sequence[str]) -> list[Tokens]:
    views = [plain(sentence) for sentence in sentences]
    encodings = _tokenised(tokenizer.encode_batch, [view.text for view in views])
    return [_sentence(view, encoding.ids, encoding.offsets) for view, encoding in zip(views, encodings, strict=True)]


def _sentence(view: Plain, ids: list[int], offsets: list[tuple[int, int]]) -> Tokens:
    roles = [int(view.text[start:end][:1].isupper()) for start, end in offsets]
    if view.origins is not None:
        offsets = [(view.origin(start), view.origin(end)) for start, end in offsets]
    return Tokens(ids, roles, offsets)


def encode_questions(tokenizer: Tokenizer, questions: Sequence[Question]) -> list[Tokens]:
    """Each review, or each sentence with a few tokens of its neighbours, with placeholders for masked names."""
    masked = [_masked(question) for question in questions]
    encodings = _tokenised(tokenizer.encode_batch, [shown.text for shown in masked])
    encoded = []
    for question, shown, encoding in zip(questions, masked, encodings, strict=True):
        first, *ids, last = encoding.ids
        offsets = encoding.offsets[1:-1]
        roles = [shown.roles[max(end - 1, 0)] for _, end in offsets]
        inside = [index for index, role in enumerate(roles) if role < len(Role)] or [0]
        start, end = max(inside[0] - CONTEXT_BEFORE, 0), inside[-1] + 1 + CONTEXT_AFTER
        if end - start > MOST_TOKENS and Role.ASKED in roles:
            start = max(start, roles.index(Role.ASKED) - MOST_TOKENS // 2)
        kept = slice(start, min(end, start + MOST_TOKENS))
        places = [(0, 0), *((shown.origins[a], shown.origins[b]) for a, b in offsets[kept]), (0, 0)]
        roles = [Role.WORD, *roles[kept], Role.WORD]
        encoded.append(Tokens([first, *ids[kept], last], roles, places if question.whole else ()))
    return encoded


@dataclass(frozen=True, slots=True)
class _Masked:
    """A question as the encoder sees it, with the role of each character and its offset in the question's text."""

    text: str
    roles: list[int]
    origins: list[int]


def _masked(question: Question) -> _Masked:
    if question.whole:
        question = replace(question, text=_UNSTOPPED_LINE.sub(".", question.text))
    pieces: list[str] = []
    roles: list[int] = []
    origins: list[int] = []
    start, end = question.sentence
    for at, last, shift in ((0, start, len(Role)), (start, end, 0), (end, len(question.text), len(Role))):
        for piece, entity in question.pieces(at, last):
            if entity is None:
                view = plain(piece)
                shown, role, places = view.text, Role.WORD, [at + view.origin(i) for i in range(len(view.text))]
            else:
                shown, role = _PLACEHOLDERS[entity]
                places = [at] * len(shown)
            if pieces and pieces[-1][-1:].isalnum() and shown[:1].isalnum():
                shown, places = f" {shown}", [at, *places]
            if shown:
                pieces.append(shown)
                roles += [role + shift] * len(shown)
                origins += places
            at += len(piece)
    return _Masked("".join(pieces), roles, [*origins, len(question.text)])


def batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices in groups of like length, each of at most `budget` tokens with its padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded_ids(rows: Sequence[Sequence[int]], multiple: int = 1) -> dict[str, Ints]:
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(-(-lengths.max() // multiple) * multiple) < lengths[:, None]
    ids = np.zeros(mask.shape, dtype=np.int64)
    ids[mask] = np.fromiter(chain.from_iterable(rows), dtype=np.int64)
    return {"ids": ids, "mask": mask.astype(np.int64)}


def padded(inputs: Sequence[Tokens], multiple: int = 1) -> dict[str, Ints]:
    """The encoder's `ids`, `roles` and `mask` for a batch."""
    roles = padded_ids([tokens.roles for tokens in inputs], multiple)["ids"]
    return {**padded_ids([tokens.ids for tokens in inputs], multiple), "roles": roles}
