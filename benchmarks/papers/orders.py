"""UniCOQE's Figure 5: a sentence's loss with its tuples in the corpus's order, and in the assigned order.

python benchmarks/papers/orders.py MODEL camera-coqe "some words of the sentence" [--split train] [--data DIR]
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from comparand.corpora.examples import Example
from comparand.corpora.loading import load
from comparand.errors import InputError
from comparand.lab.papers import systems
from comparand.lab.papers.unicoqe.generator import Generator
from comparand.lab.papers.unicoqe.system import order_losses
from comparand.model.manifest import Manifest
from comparand.model.runtime import Hardware


def losses(folder: Path, examples: Sequence[Example], device: str = "auto") -> list[dict[str, float]]:
    generator = systems.load(folder, Manifest.read(folder), Hardware(device))
    if not isinstance(generator, Generator):
        raise InputError(f"{folder} is not a generative model. Expected a unicoqe or a vanilla.")
    return order_losses(generator, examples)


def with_several_tuples(dataset: str, split: str, data: Path | None) -> list[Example]:
    return [example for example in load(dataset, split, data) if len(example.quintuples or ()) > 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("dataset", help="a corpus or a labelled file")
    parser.add_argument("words")
    parser.add_argument("--split", default="train")
    parser.add_argument("--data", type=Path)
    args = parser.parse_args()
    try:
        several = with_several_tuples(args.dataset, args.split, args.data)
        if not (chosen := [example for example in several if args.words in example.sentence_text]):
            raise InputError(f"No sentence of {args.dataset} with several tuples holds {args.words!r}. Try --split.")
        for example, loss in zip(chosen, losses(args.model, chosen), strict=True):
            print(json.dumps({"sentence": example.sentence_text, **loss}, ensure_ascii=False))
    except InputError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
