"""Choose whole reviews and lay them out as sheets to label (see GUIDE.md).

python labels/review_sheets.py REVIEWS OUT spotify=500 phones=700 --exclude FILE...
"""

import argparse
import csv
import gzip
import json
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder

HERE = Path(__file__).parent
Item = dict[str, Any]

# These words only steer the sample towards reviews worth reading. They label nothing.
CUES = re.compile(
    r"\b(than|compar\w+|unlike|switch\w*|instead|prefer\w*|superior|inferior|elsewhere|competit\w+|alternative\w*"
    r"|(other|another|different) (\w+ )?(apps?|brands?|ones?|provider|network|company|\w+s)|previous\w*|used to"
    r"|old(er)?|(up|down)grade\w*|(last|new|latest|recent) (update|version)|(best|worst) \w+ (\w+ )?(in|of|out|on|i)"
    r"|(going|go|bring|went) back|mov(ed|ing) to"
    r"|(mejor|peor|más|menos|melhor|pior|mais|plus|moins|mieux|meilleure?|pire) (\w+ ){0,2}(do )?qu\w*|antes|avant"
    r"|otr[oa]s|outr[oa]s|autres?|ancien\w*|anterior\w*|cambi\w+|concurr\w+|concorr\w+|prefi\w+|chez"
    r"|\w+er als|andere\w*|früher|\w*wechsel\w*|vergl\w+|vorgänger\w*|vorher\w*)\b"
    r"|(?<!性价)比(?!较)|不如|不及|不输|一样|差不多|之前|以前|原来|上一|其他|其它|别的|同价|换|没有.{1,8}[好快大高]",
    re.I,
)
_INNER_CAPITAL = re.compile(r"[a-z,] [A-Z][a-z]{2}")
SHARES = {"mention": 0.54, "capital": 0.05, "cue": 0.30, "plain": 0.11}
LONGEST, LONGEST_CHINESE, SHEET_CHARACTERS = 1500, 300, 45_000


def reviews_of(reviews: Path, domain: str) -> Iterator[Item]:
    """Each review as its title and text on two lines, with the names that the domain's catalog finds."""
    catalog = HERE / "catalogs" / f"{domain}.toml"
    finder = NameFinder(Catalog.load(catalog) if catalog.exists() else Catalog())
    canonical = cache(finder.canonical)
    with gzip.open(reviews / f"{domain}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        for row, record in enumerate(csv.DictReader(file), 1):
            fields = [name for name in ("title", "text") if record.get(name, "").strip()]
            text, product = "\n".join(record[name] for name in fields), canonical(record.get("product"))
            mentions = [(mention.start, mention.end, mention.product) for mention in finder.find(text)]
            yield {
                **{"file": domain, "row": row, "field": fields, "text": text, "body": record["text"]},
                "product": record.get("product") or "?",
                "current": [[start, end] for start, end, name in mentions if name == product],
                "found": [[start, end] for start, end, name in mentions if name != product],
            }


def kind_of(item: Item) -> str:
    if item["found"]:
        return "mention"
    return "cue" if CUES.search(item["text"]) else "capital" if _INNER_CAPITAL.search(item["text"]) else "plain"


def choose(reviews: Path, domain: str, count: int, barred: set[str]) -> list[Item]:
    """Reviews that are not labelled yet, by `SHARES`. A kind that runs short is made up by the next."""
    paths = HERE.glob(f"reviews/real/*/{domain}.jsonl")
    done = {json.loads(line).get("row") for path in paths for line in path.read_text(encoding="utf-8").splitlines()}
    longest = LONGEST_CHINESE if domain.endswith("_zh") else LONGEST
    distinct = {
        item["text"].lower(): item
        for item in reviews_of(reviews, domain)
        if 0 < len(item["text"]) <= longest and item["row"] not in done and item["body"].strip() not in barred
    }
    draw = random.Random(domain)
    # Shorter reviews are likelier, since they cost less to read and to train on.
    pool = sorted(distinct.values(), key=lambda item: draw.random() * (1 + 3 * len(item["text"]) / longest) ** 2)
    chosen: list[Item] = []
    wanted = 0.0
    for kind, share in SHARES.items():
        wanted += share * count
        chosen += [item for item in pool if kind_of(item) == kind][: round(wanted) - len(chosen)]
    draw.shuffle(chosen)
    return chosen


def line_of(number: int, item: Item) -> str:
    names = dict.fromkeys(item["text"][start:end].lower() for start, end in item["found"])
    text = item["text"].replace("\n", " ¶ ")
    return " ".join(f"{number} [{item['product'][:40]}] {text} {'{' + ', '.join(names) + '}' if names else ''}".split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("out", type=Path, help="the folder for the sheets")
    parser.add_argument("counts", nargs="+", metavar="DOMAIN=N")
    parser.add_argument("--exclude", type=Path, nargs="*", default=[], help="JSON Lines whose `text` is never chosen")
    args = parser.parse_args()

    barred = {json.loads(line)["text"].strip() for path in args.exclude for line in path.open(encoding="utf-8")}
    args.out.mkdir(parents=True, exist_ok=True)
    for domain, count in (each.split("=") for each in args.counts):
        chosen = choose(args.reviews, domain, int(count), barred)
        characters = sum(len(item["text"].encode()) + 100 for item in chosen)
        sheets = -(-characters // SHEET_CHARACTERS)
        for sheet in range(sheets):
            part, prefix = chosen[sheet::sheets], args.out / f"{domain}-{sheet + 1}"
            prefix.with_suffix(".items").write_text(json.dumps(part))
            lines = [line_of(number, item) for number, item in enumerate(part, 1)]
            prefix.with_suffix(".sheet").write_text("\n".join(lines) + "\n", encoding="utf-8")
        named = sum(bool(item["found"]) for item in chosen)
        print(f"{domain}: {len(chosen)} reviews, {named} with a listed name, {characters} bytes, {sheets} sheets")


if __name__ == "__main__":
    main()
