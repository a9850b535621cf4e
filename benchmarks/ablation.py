"""What each lever of the English model is worth on dev. Writes benchmarks/results/ablation.json.

    python benchmarks/ablation.py --data DIR [VARIANT ...]

The trained variants are small: each starts from MiniLM, takes the same number of steps unless that is its point,
and is scored on the dev sentences of recipes/default-en.toml.
"""

import argparse
import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from comparand.evaluation.quintuples import exact_f1
from comparand.lab.training.hardware import keep_warm, pool_dropout
from comparand.lab.training.loop import Schedule, fit
from comparand.lab.training.pretrained import from_hub
from comparand.lab.training.recipe import Recipe, from_table, read_table
from comparand.lab.training.sources import Split, read_source
from comparand.lab.training.system import System
from comparand.model.manifest import Manifest
from comparand.model.models import SHIPPED
from comparand.model.outputs import Thresholds
from comparand.model.runtime import Hardware, open_model

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "benchmarks/results/ablation.json"
BATCH_TOKENS, RATE = 512, 2e-4


@dataclass(frozen=True)
class Variant:
    without: tuple[str, ...] = ()
    """Folders of labels that it does not train on."""
    steps: int = 800
    layers: int = 6
    averaging: float = 0.25


VARIANTS = {
    "corpora": Variant(without=("real", "written")),
    "corpora+real": Variant(without=("written",)),
    "all": Variant(),
    "no-averaging": Variant(averaging=0),
    "longer": Variant(steps=1600),
    "12-layers": Variant(layers=12),
}


def shown(splits: list[Split], variant: Variant, scale: float) -> list[Split]:
    def times(split: Split) -> float:
        left_out = any(f"/labels/{folder}/" in split.source.name for folder in variant.without)
        return 0 if left_out else split.source.repeat * scale

    return [replace(split, source=replace(split.source, repeat=times(split))) for split in splits]


def trained(recipe: Recipe, splits: list[Split], variant: Variant) -> dict[str, float]:
    torch.manual_seed(recipe.seed)
    network, tokenizer = from_hub(f"sentence-transformers/all-MiniLM-L{variant.layers}-v2")
    pool_dropout(network)
    recipe = replace(recipe, rate=RATE, head_rate=Recipe.head_rate, batch_tokens=BATCH_TOKENS, joined=0)
    steps = len(System(recipe, network, tokenizer, shown(splits, variant, 1)).batches(0))
    system = System(recipe, network, tokenizer, shown(splits, variant, variant.steps / steps))
    with tempfile.TemporaryDirectory() as scratch:
        history = fit(system, Schedule(1, recipe.seed, averaging=variant.averaging), Path(scratch, "checkpoint"))
    return history.curve[-1]


def decoding(splits: list[Split]) -> dict[str, dict[str, float]]:
    """The shipped model on Camera-COQE's dev: as it is, with its thresholds untuned, and without its sentence head."""
    model = open_model(SHIPPED / "en", Manifest.read(SHIPPED / "en"), Hardware())
    [dev] = [split.dev for split in splits if split.source.name == "camera-coqe"]
    tuned = model.thresholds
    readings = replace(model, thresholds=replace(tuned, sentence=0)).read([each.sentence_text for each in dev])
    answers = {
        "shipped": [each.quintuples(tuned) for each in readings],
        "untuned": [each.quintuples(Thresholds()) for each in readings],
        "no-sentence-head": [[q for q in each.candidates if q.confidence >= tuned.quintuple] for each in readings],
    }
    gold, scores = [each.quintuples or () for each in dev], {}
    for name, found in answers.items():
        right = sum(bool(some) == each.comparative for some, each in zip(found, dev, strict=True))
        scores[name] = {"exact": round(exact_f1(gold, found), 2), "sentences": round(100 * right / len(dev), 2)}
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("variants", nargs="*", help=f"by default all of: decoding, {', '.join(VARIANTS)}")
    parser.add_argument("--data", type=Path, required=True, help="the corpora and review files")
    args = parser.parse_args()
    if unknown := {*args.variants} - {"decoding", *VARIANTS}:
        parser.error(f"there is no variant {min(unknown)}")
    keep_warm()
    recipe = from_table(Recipe, read_table(ROOT / "recipes/default-en.toml"))
    splits = [read_source(source, ROOT / "recipes", args.data) for source in recipe.data]
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for name in args.variants or ["decoding", *VARIANTS]:
        results[name] = decoding(splits) if name == "decoding" else trained(recipe, splits, VARIANTS[name])
        RESULTS.write_text(json.dumps(results, indent=1) + "\n")
        print(name, results[name], flush=True)


if __name__ == "__main__":
    main()
