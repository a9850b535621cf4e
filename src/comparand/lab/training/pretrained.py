"""The network that training starts from: a hub encoder with new heads, or one of our model folders."""

import json
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

from comparand.errors import InputError
from comparand.lab.training.network import Network
from comparand.lab.training.quantisation import read_weights
from comparand.model.manifest import Manifest
from comparand.model.runtime import CONFIG, JUDGE, WEIGHTS, read_tokenizer

# The families whose layers `graphs.py` knows how to write.
_FAMILIES = ("bert", "roberta", "xlm-roberta")


def quieten() -> None:
    """Keep transformers from printing its progress bars and loading reports."""
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]


def from_folder(folder: Path) -> tuple[Network, Tokenizer]:
    """One of our exported models, with its quantised weights as floats again."""
    manifest = Manifest.read(folder)
    manifest.verify(folder)
    config = AutoConfig.for_model(**json.loads((folder / CONFIG).read_text(encoding="utf-8")))
    network = _network(AutoModel.from_config(**_settings(config)))  # type: ignore[no-untyped-call]
    if JUDGE in manifest.files:
        network.add_judge(len(manifest.topics))
    network.load_state_dict(read_weights(folder / WEIGHTS))
    return network.eval(), read_tokenizer(folder)


def from_hub(name: str, layers: int = 0) -> tuple[Network, Tokenizer]:
    try:
        config = AutoConfig.from_pretrained(name)
        if config.model_type not in _FAMILIES or config.hidden_act != "gelu":
            raise ValueError(f"it is a {config.model_type} model. Expected one of: {', '.join(_FAMILIES)}.")
        config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
        transformer = AutoModel.from_pretrained(name, **_settings(config))
        tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the encoder {name}: {str(error).splitlines()[0]}") from error
    return _network(transformer), _for_reviews(tokenizer)


def _settings(config: Any) -> dict[str, Any]:
    # Dropout on the attention weights is slow on a CPU and the other dropout layers suffice.
    config.attention_probs_dropout_prob = 0.0
    return {"config": config, "attn_implementation": "eager"}


def _network(transformer: Any) -> Network:
    transformer.pooler = None
    return Network(transformer)


def _for_reviews(tokenizer: Tokenizer) -> Tokenizer:
    """Keep full-width letters, capitals in a Chinese vocabulary, and words that touch an emoji from being unknown."""
    tokenizer = Tokenizer.from_str(tokenizer.to_str())
    tokenizer.encode_special_tokens = True
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if isinstance(tokenizer.normalizer, normalizers.BertNormalizer):
        quotes = normalizers.Replace(Regex("[’‘`]"), "'"), normalizers.Replace(Regex("[“”]"), '"')
        tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), *quotes, normalizers.BertNormalizer()])
        symbols = pre_tokenizers.Split(Regex(r"[\p{So}\p{Sk}]+"), "isolated")
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.BertPreTokenizer(), symbols])
    return tokenizer
