"""Score discovery against the model-labelled rivals in labels/rivals/.

    python benchmarks/discovery.py FOLDER [--split dev|test] [--only NAME ...] [--no-product-column]

FOLDER holds NAME.csv.gz for each labelled file. Precision is the share of the first five proposed rivals that are true
rivals, each counted once. Recall is the share of the labelled top five that are among those five.
"""

import argparse
import time
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from comparand import read_reviews
from comparand.catalog.discovery import Discovery, NameEvidence, discover
from comparand.catalog.folding import name_key
from comparand.judging.discovering import ModelAdvisor
from comparand.model.models import Models

LABELS = Path(__file__).parent.parent / "labels" / "rivals"
TOP = 5


@dataclass(frozen=True)
class Score:
    proposed: int
    true: int
    labelled: int
    recalled: int
    leader: bool | None
    product: bool | None


def labelled_as(rival: NameEvidence, rivals: Mapping[str, Sequence[str]]) -> str | None:
    """The label that has the name under which the report would show `rival`."""
    key = name_key(rival.name)
    return next((name for name, others in rivals.items() if key in map(name_key, (name, *others))), None)


def score(found: Discovery, labels: Mapping[str, Any]) -> Score:
    matched = [labelled_as(rival, labels["top"] | labels.get("also", {})) for rival in found.rivals[:TOP]]
    inferred = {name_key(each.product) for each in found.products.inferred}
    return Score(
        proposed=len(matched),
        true=len(set(matched) - {None}),
        labelled=len(labels["top"]),
        recalled=len(set(matched) & set(labels["top"])),
        leader=matched[:1] == [labels["leader"]] if "leader" in labels else None,
        product=bool(inferred & set(map(name_key, labels["product"]))) if "product" in labels else None,
    )


def main(advisor: ModelAdvisor) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--no-product-column", action="store_true", help="one-product files only; infer the product")
    args = parser.parse_args()

    scores = []
    for name, labels in tomllib.loads((LABELS / f"{args.split}.toml").read_text(encoding="utf-8")).items():
        if (args.only and name not in args.only) or (args.no_product_column and "product" not in labels):
            continue
        started = time.perf_counter()
        column = "none" if args.no_product_column else None
        found = discover(advisor, advisor, read_reviews(args.folder / f"{name}.csv.gz", product_column=column))
        scores.append(each := score(found, labels))
        top = ", ".join(f"{rival.name} {rival.comparing}" for rival in found.rivals[:TOP])
        figures = f"true {each.true}/{each.proposed}, recalled {each.recalled}/{each.labelled}, leader {each.leader}"
        print(f"{name}: {figures}, {time.perf_counter() - started:.1f} s: {top}", *found.products.notes, flush=True)

    print(f"precision {sum(s.true for s in scores) / max(sum(s.proposed for s in scores), 1):.1%}")
    print(f"recall {sum(s.recalled for s in scores) / max(sum(s.labelled for s in scores), 1):.1%}")
    print(f"right leader in {sum(bool(s.leader) for s in scores)} of {sum(s.leader is not None for s in scores)} files")
    if args.no_product_column:
        print(f"right product in {sum(bool(s.product) for s in scores)} of {len(scores)} files")


if __name__ == "__main__":
    main(ModelAdvisor(Models()))
