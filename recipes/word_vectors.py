"""Make the word vectors that group aspects into topics.

    pip install ".[train]" jieba
    python recipes/word_vectors.py REVIEWS src/comparand/models/words

REVIEWS is a folder of `*.csv.gz` exports with a `text` column; the Chinese ones end in `_zh.csv.gz`. It takes about
two minutes on one core.

A sentence encoder knows that "adverts" are "commercials", but reads a lone "backup" or 续航 in its dictionary sense.
So a word that reviewers use often is moved towards the words that they use around it.
"""

import argparse
import csv
import gzip
import itertools
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import jieba
import numpy as np
import torch
from scipy import sparse
from transformers import AutoModel, AutoTokenizer

DIMENSIONS = 96
# Six bits a number compress better than eight, and barely move a cosine.
LEVELS = 31
WINDOW = 8
SENTENCE_END = re.compile("[.!?\\n。！？；]+")
# A word seen this often gets half of the full pull of its neighbours.
HALF_TRUST = 30
MOST_REVIEWS = 25_000


@dataclass(frozen=True)
class Language:
    encoder: str
    word: re.Pattern[str]
    from_reviews: int
    words: int
    pull: float


LANGUAGES = {
    "en": Language("sentence-transformers/all-MiniLM-L6-v2", re.compile("[a-z]{2,20}"), 11_000, 26_000, 0.8),
    "zh": Language(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        re.compile("[\u4e00-\u9fff]{1,4}"),
        10_000,
        13_000,
        1.3,
    ),
}


def read_words(folder: Path, code: str) -> list[list[str]]:
    """The words of each sentence of the reviews in one language."""
    csv.field_size_limit(2**24)
    texts: list[str] = []
    for path in sorted(folder.glob("*.csv.gz")):
        if path.name.endswith("_zh.csv.gz") == (code == "zh"):
            with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
                rows = [row["text"].lower() for row in csv.DictReader(file)]
            texts += rows[:: len(rows) // MOST_REVIEWS + 1]
    split = jieba.lcut if code == "zh" else re.compile("[a-z]+").findall
    return [split(sentence) for text in dict.fromkeys(texts) for sentence in SENTENCE_END.split(text)]


def vocabulary(sentences: list[list[str]], language: Language) -> list[str]:
    """The reviews' frequent words, then the encoder's own, which it lists by frequency."""
    counts = Counter(word for sentence in sentences for word in dict.fromkeys(sentence))
    frequent = [word for word, _ in counts.most_common() if language.word.fullmatch(word)][: language.from_reviews]
    pieces = AutoTokenizer.from_pretrained(language.encoder).get_vocab()
    general = [piece for piece in sorted(pieces, key=pieces.__getitem__) if language.word.fullmatch(piece)]
    # The multilingual encoder also lists pieces such as 的照片, which are no words.
    general = [piece for piece in general if piece.isascii() or jieba.get_FREQ(piece)]
    return list(dict.fromkeys(frequent + general))[: language.words]


def encode(words: list[str], encoder: str) -> np.ndarray:
    tokenizer, network = AutoTokenizer.from_pretrained(encoder), AutoModel.from_pretrained(encoder).eval()
    tokens = tokenizer(words)["input_ids"]
    vectors = np.zeros((len(words), network.config.hidden_size), np.float32)
    by_length = sorted(range(len(words)), key=lambda index: len(tokens[index]))
    for _, group in itertools.groupby(by_length, key=lambda index: len(tokens[index])):
        alike = list(group)
        for start in range(0, len(alike), 256):
            batch = alike[start : start + 256]
            with torch.inference_mode():
                states = network(torch.tensor([tokens[index] for index in batch])).last_hidden_state
            vectors[batch] = states.mean(1).numpy()
    return vectors


def neighbours(sentences: list[list[str]], words: list[str]) -> tuple[sparse.csr_array, np.ndarray]:
    """Positive pointwise mutual information between words that stand close together, and each word's count."""
    index = {word: number for number, word in enumerate(words)}
    gap = [-1] * WINDOW
    stream = np.array([n for sentence in sentences for n in [index[word] for word in sentence if word in index] + gap])
    pairs = sparse.csr_array((len(words), len(words)), dtype=np.float32)
    for distance in range(1, WINDOW + 1):
        left, right = stream[:-distance], stream[distance:]
        kept = (left >= 0) & (right >= 0) & (left != right)
        pairs += sparse.csr_array((np.ones(kept.sum(), np.float32), (left[kept], right[kept])), shape=pairs.shape)
    cells = (pairs + pairs.T).tocoo()
    totals = cells.sum(axis=1)
    information = np.log(cells.data * totals.sum() / (totals[cells.row] * totals[cells.col]))
    # One chance meeting of two rare words would otherwise outweigh a habit of two common ones.
    weights = np.maximum(information, 0) * np.log(cells.data)
    counts = np.bincount(stream[stream >= 0], minlength=len(words))
    return sparse.csr_array((weights, (cells.row, cells.col)), shape=pairs.shape), counts


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def blend(encoded: np.ndarray, near: sparse.csr_array, counts: np.ndarray, pull: float) -> np.ndarray:
    """Add each word's neighbours to it, and keep the principal components."""
    trust = (counts / (counts + HALF_TRUST))[:, None]
    own = unit(encoded - np.average(encoded, axis=0, weights=trust[:, 0] + 0.1))
    around = unit(near @ own)
    around = unit(around - np.average(around, axis=0, weights=trust[:, 0]))
    blended = unit(own + pull * trust * around)
    weighted = blended * np.sqrt(trust + 0.1)
    _, axes = np.linalg.eigh(weighted.T @ weighted)
    return unit(blended @ axes[:, ::-1][:, :DIMENSIONS])


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the word vectors that group aspects into topics.")
    parser.add_argument("reviews", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for code, language in LANGUAGES.items():
        sentences = read_words(arguments.reviews, code)
        words = vocabulary(sentences, language)
        vectors = blend(encode(words, language.encoder), *neighbours(sentences, words), language.pull)
        np.savez_compressed(
            arguments.out / f"{code}.npz",
            words=np.frombuffer("\n".join(words).encode(), np.uint8),
            vectors=np.round(LEVELS * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8),
        )


if __name__ == "__main__":
    main()
