"""Score the verdicts on named rivals in each language, on the category that its training lacks.

    python benchmarks/languages.py DATA [--model DIR] [--languages es,pt]

DATA holds `reviews/` (see docs/model-card.md). Each labelled review goes through `Analyzer.verdicts`, so one that is
taken for another language counts as missed. Its catalog has those of its names that some review of the set compares.
Prints JSON. A language that the model does not list scores zero; docs/model-card.md says how to list it.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from comparand import Analyzer, Catalog, Preferred
from comparand.catalog.folding import name_key
from comparand.corpora.examples import Example
from comparand.corpora.loading import load

LABELS = Path(__file__).parent.parent / "labels" / "reviews"
HELD_OUT = {
    "en": ["hair_dryers", "fitness_trackers"],
    "zh": ["store_app_zh"],
    "es": ["banks_es", "music_apps", "spotify", "social", "messengers", "dating"],
    "pt": ["shopping_pt"],
    "fr": ["hotels_fr"],
    "de": ["pc_games_de"],
}
PRODUCT = "The reviewed product"
COUNTS = ("labelled", "wins", "losses", "found", "right", "paired", "reversed")


def spellings(review: Example, places: Iterable[tuple[int, int]]) -> dict[str, str]:
    return {key: name for start, end in places if (key := name_key(name := review.text[start:end]))}


def counts(analyzer: Analyzer, review: Example, compared: set[str]) -> list[int]:
    taken = spellings(review, review.current)
    products, labels = {PRODUCT: [*taken.values()]}, {}
    for rival in review.rivals or ():
        own = {key: name for key, name in spellings(review, rival.mentions).items() if key not in taken}
        if own.keys() & compared:
            name, *aliases = own.values()
            products[name], labels[name] = aliases, rival.verdict.preferred
            taken |= own
    verdicts = analyzer.verdicts([review.text], PRODUCT, catalog=Catalog(products)) if labels else ()
    found = {verdict.rival: verdict.preferred for verdict in verdicts if verdict.rival}
    wanted = [each for each in labels.values() if each]
    pairs = [(labels[name], given) for name, given in found.items() if labels.get(name)]
    opposite = sum(set(pair) == {Preferred.CURRENT, Preferred.OTHER} for pair in pairs)
    sides = wanted.count(Preferred.CURRENT), wanted.count(Preferred.OTHER)
    return [len(wanted), *sides, len(found), sum(label is given for label, given in pairs), len(pairs), opposite]


def figures(rows: Sequence[list[int]]) -> dict[str, object]:
    """Each rate as its value and its 95% interval, from resampling the reviews."""
    table = np.array(rows)
    samples = table[np.random.default_rng(0).integers(len(table), size=(1000, len(table)))].sum(1)
    total = dict(zip(COUNTS, np.vstack([table.sum(0), samples]).T, strict=True))
    rates = {
        "verdict_f1": 200 * total["right"] / np.maximum(total["labelled"] + total["found"], 1),
        "reversed": 100 * total["reversed"] / np.maximum(total["paired"], 1),
    }
    sizes = {name: int(total[name][0]) for name in COUNTS[:3]}
    return sizes | {
        name: np.round([x[0], *np.quantile(x[1:], [0.025, 0.975])], 1).tolist() for name, x in rates.items()
    }


def score(analyzer: Analyzer, language: str, data: Path) -> dict[str, object]:
    paths = {
        "real": [LABELS / "real" / language / f"{name}.jsonl" for name in HELD_OUT[language]],
        "written": sorted((LABELS / "written" / language).glob("dev-*.jsonl")),
    }
    sets = {kind: [each for path in some for each in load(str(path), data=data)] for kind, some in paths.items()}
    rivals = ((review, rival) for reviews in sets.values() for review in reviews for rival in review.rivals or ())
    compared = {key for review, rival in rivals if rival.verdict.preferred for key in spellings(review, rival.mentions)}
    rows = {kind: [counts(analyzer, each, compared) for each in reviews] for kind, reviews in sets.items() if reviews}
    rows["all"] = [row for some in rows.values() for row in some]
    return {kind: figures(some) for kind, some in rows.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--languages", default=",".join(HELD_OUT))
    args = parser.parse_args()
    analyzer = Analyzer(args.model)
    print(json.dumps({each: score(analyzer, each, args.data) for each in args.languages.split(",")}, indent=1))


if __name__ == "__main__":
    main()
