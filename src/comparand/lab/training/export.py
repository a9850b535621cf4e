"""Writing a trained network into a model folder."""

import json
from pathlib import Path

from tokenizers import Tokenizer

from comparand.files import write_whole
from comparand.lab.training.graphs import elements_graph, encoder_graph, judge_graph
from comparand.lab.training.network import Network
from comparand.lab.training.quantisation import references, write_weights
from comparand.model.runtime import CONFIG, ELEMENTS, ENCODER, FLOAT_ENCODER, JUDGE, TOKENIZER, WEIGHTS


def export(network: Network, tokenizer: Tokenizer, folder: Path, unchanged_from: Path | None = None) -> list[str]:
    """Write the network and its tokenizer, and give the files' names. Weights that were not trained are copied."""
    network = network.cpu().eval()
    if unchanged_from:
        write_whole(folder / WEIGHTS, (unchanged_from / WEIGHTS).read_bytes())
    else:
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
    if network.judge:
        files[JUDGE] = judge_graph(network.judge, weights).SerializeToString()
    for name, content in files.items():
        write_whole(folder / name, content)
    return [WEIGHTS, *files]
