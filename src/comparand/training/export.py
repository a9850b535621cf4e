"""Writing a trained network into a model folder."""

import json
from pathlib import Path

from tokenizers import Tokenizer

from comparand.files import write_whole
from comparand.inference.runtime import CONFIG, ELEMENTS, ENCODER, FLOAT_ENCODER, TOKENIZER, WEIGHTS
from comparand.training.graphs import elements_graph, encoder_graph
from comparand.training.network import Network
from comparand.training.quantisation import references, write_weights


def export(network: Network, tokenizer: Tokenizer, folder: Path) -> list[str]:
    """Write all but the gate and the manifest, and give the files' names."""
    network = network.cpu().eval()
    write_weights(folder / WEIGHTS, network.state_dict())
    weights = references(folder / WEIGHTS)
    config = network.encoder.transformer.config.to_diff_dict()
    files: dict[str, str | bytes] = {
        ENCODER: encoder_graph(network, weights, integers=True).SerializeToString(),
        FLOAT_ENCODER: encoder_graph(network, weights, integers=False).SerializeToString(),
        ELEMENTS: elements_graph(network, weights).SerializeToString(),
        TOKENIZER: tokenizer.to_str(),
        CONFIG: json.dumps({key: value for key, value in config.items() if not key.startswith("_")}, indent=1) + "\n",
    }
    for name, content in files.items():
        write_whole(folder / name, content)
    return [WEIGHTS, *files]
