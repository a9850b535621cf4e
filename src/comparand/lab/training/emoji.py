"""Giving a WordPiece or SentencePiece vocabulary the emoji that it lacks."""

import json
import unicodedata
from itertools import chain

import torch
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from tokenizers.models import Unigram, WordPiece

from comparand.lab.training.network import Network

_BLOCKS = (range(0x2600, 0x27C0), range(0x2B50, 0x2B56), range(0x1F300, 0x1F700), range(0x1F900, 0x1FA00))
# Words of Unicode's names that describe the drawing and not the meaning.
_FILLERS = frozenset({"sign", "symbol", "mark", "face", "with", "and", "of", "heavy", "black", "white", "medium"})
_PIECE_SCORE = -12.0


def add_emoji(network: Network, tokenizer: Tokenizer) -> Tokenizer:
    """A token for each emoji, whose vector is the mean of those of the words in its Unicode name."""
    if not isinstance(tokenizer.model, WordPiece | Unigram) or tokenizer.token_to_id("👍") is not None:
        return tokenizer
    content, transformer = json.loads(tokenizer.to_str()), network.encoder.transformer
    vocabulary, table = content["model"]["vocab"], transformer.get_input_embeddings().weight.detach()
    vectors: list[torch.Tensor] = []
    for emoji in map(chr, chain(*_BLOCKS)):
        words = [word for word in unicodedata.name(emoji, "").lower().split() if word not in _FILLERS]
        if words and unicodedata.category(emoji) == "So" and tokenizer.token_to_id(emoji) is None:
            if isinstance(vocabulary, dict):
                vocabulary[emoji] = len(table) + len(vectors)
            else:
                vocabulary.append([emoji, _PIECE_SCORE])
            vectors.append(table[tokenizer.encode(" ".join(words), add_special_tokens=False).ids].mean(0))
    added = torch.nn.functional.normalize(torch.stack(vectors)) * table.norm(dim=1).median()
    transformer.set_input_embeddings(torch.nn.Embedding.from_pretrained(torch.cat([table, added])))  # type: ignore[no-untyped-call]
    transformer.config.vocab_size = len(table) + len(added)

    grown: Tokenizer = Tokenizer.from_str(json.dumps(content))
    grown.encode_special_tokens = True
    skin_tones = normalizers.Replace(Regex("[\U0001f3fb-\U0001f3ff]"), "")
    repeats = normalizers.Replace(Regex(r"(?<=(\p{So}))\1+"), "")
    grown.normalizer = normalizers.Sequence([grown.normalizer, skin_tones, repeats])
    if isinstance(grown.model, WordPiece):
        symbols = pre_tokenizers.Split(Regex(r"\p{So}"), "isolated")
        grown.pre_tokenizer = pre_tokenizers.Sequence([grown.pre_tokenizer, symbols])
    return grown
