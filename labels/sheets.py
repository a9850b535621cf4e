"""Choose sentences of the review files and lay them out as sheets to label (see SENTENCES.md).

python labels/sheets.py REVIEWS OUT spotify=500 phones=700 --sheets 4
python labels/sheets.py REVIEWS OUT spotify=500 --model DIR      (the sentences that a model is least sure of)
"""

import argparse
import csv
import gzip
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from comparand.backends import open_models
from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder
from comparand.model.models import Models
from comparand.records import Against
from comparand.text.language import language_of, review_language
from comparand.text.masking import Entity, Question
from comparand.text.sentences import split_sentences

HERE = Path(__file__).parent
Item = dict[str, Any]

# These words only steer the sample towards sentences worth reading. They label nothing.
CUES = re.compile(
    r"\b(than|better|worse|compar\w+|unlike|switch\w*|instead|prefer\w*|superior|inferior|similar|same as|as \w+ as"
    r"|other (\w+ )?(apps?|brands?|phones?|ones|services?|platforms?|\w+s)|another|competit\w+|alternative\w*"
    r"|previous\w*|used to|old(er)?|earlier|(up|down)grade\w*|(last|new|latest|recent) (update|version)"
    r"|(best|worst) \w+ (\w+ )?(in|of|out|on|i|among)|going back|mov(ed|ing) to)\b"
    r"|(?<!性价)比(?!较)|不如|不及|不输|一样|差不多|之前|以前|原来|上一|其他|其它|别的|同价|换|更|没有.{1,8}[好快大高]",
    re.I,
)
SHARES = {"mention": 0.52, "cue": 0.40, "plain": 0.08}
UNNAMED_PRODUCT = {"cars_zh": "斯巴鲁"}


def items(reviews: Path, domain: str) -> Iterator[Item]:
    """Every sentence of a domain in its language, with its neighbours and the catalog's names in it."""
    finder = NameFinder(Catalog.load(HERE / "catalogs" / f"{domain}.toml"))
    language = "zh" if domain.endswith("_zh") else "en"
    with gzip.open(reviews / f"{domain}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        for row, record in enumerate(csv.DictReader(file), 1):
            product = finder.canonical(record.get("product") or UNNAMED_PRODUCT.get(domain))
            for field in ("title", "text"):
                text = record.get(field) or ""
                spans = split_sentences(text) if review_language(text) == language else []
                for index, (start, end) in enumerate(spans):
                    if language_of(text[start:end]) != language:
                        continue
                    first, last = spans[max(index - 1, 0)][0], spans[min(index + 1, len(spans) - 1)][1]
                    passage = text[first:last]
                    yield {
                        **{"file": domain, "row": row, "field": field, "passage": [first, last], "product": product},
                        **{"text": passage, "sentence": [start - first, end - first], "review": text},
                        "mentions": [[each.start, each.end, each.product] for each in finder.find(passage)],
                    }


def sentence_of(item: Item) -> str:
    return str(item["text"][slice(*item["sentence"])])


def place_of(item: Item) -> tuple[str, int, str, int]:
    return item["file"], item["row"], item["field"], item["passage"][0] + item["sentence"][0]


def unlabelled(reviews: Path, domain: str, exclude: list[Path]) -> list[Item]:
    """The distinct sentences of a domain that `sentences/real/` lacks, shuffled."""
    barred = {json.loads(line)["text"].strip() for path in exclude for line in path.open(encoding="utf-8")}
    done = {place_of(json.loads(line)) for path in HERE.glob("sentences/real/*/*.jsonl") for line in path.open()}
    found = list(items(reviews, domain))
    known = {sentence_of(item).lower() for item in found if place_of(item) in done or item["review"].strip() in barred}
    pool = list({text: item for item in found if (text := sentence_of(item).lower()) not in known}.values())
    random.Random(domain).shuffle(pool)
    return pool


def rivals_in(item: Item) -> dict[str, str]:
    """The first spelling of each listed rival in the sentence."""
    start, end = item["sentence"]
    inside = [each for each in item["mentions"] if start <= each[0] < end and each[2] != item["product"]]
    return {product: item["text"][first:last] for first, last, product in reversed(inside)}


def kind_of(item: Item) -> str:
    return "mention" if rivals_in(item) else "cue" if CUES.search(sentence_of(item)) else "plain"


def by_kind(pool: list[Item], count: int) -> list[Item]:
    chosen: list[Item] = []
    wanted = 0.0
    # Most mentions of a name compare nothing, so those with a cue go first.
    pool = sorted(pool, key=lambda item: not CUES.search(sentence_of(item)))
    for kind, share in SHARES.items():
        wanted += share * count
        chosen += [item for item in pool if kind_of(item) == kind][: round(wanted) - len(chosen)]
    return chosen


def by_doubt(pool: list[Item], count: int, models: Models) -> list[Item]:
    """Of some more than are wanted, those whose verdict or whose being comparative is closest to a toss-up."""
    named = [item for item in pool if kind_of(item) == "mention"][: count * 3 // 2]
    unnamed = [item for item in pool if kind_of(item) == "cue"][: count * 3 // 2]
    unnamed += [item for item in pool if kind_of(item) == "plain"][:count]
    questions = [question_of(item) for item in named]
    decided = models.decide([(language_of(question.text), question) for question in questions])
    sureness = [each.get(Against.RIVAL) for each in decided]
    doubts = [1 - decision.confidence if decision else 0.35 for decision in sureness]
    chosen = [named[index] for index in sorted(range(len(named)), key=lambda index: -doubts[index])][: count * 3 // 5]
    readings = [reading for reading, _, _ in models.read([sentence_of(item) for item in unnamed])]
    doubts = [0.6 - abs(each.counterpart - 0.6) + (0.5 - abs(each.comparative - 0.5)) / 3 for each in readings]
    ranked = sorted(range(len(unnamed)), key=lambda index: -doubts[index])
    return chosen + [unnamed[index] for index in ranked[: count - len(chosen)]]


def question_of(item: Item, rival: str | None = None) -> Question:
    """About that rival, or else the first."""
    entities = {rival or next(iter(rivals_in(item)), ""): Entity.ASKED, item["product"]: Entity.CURRENT}
    masks = tuple((start, end, entities.get(product, Entity.THIRD)) for start, end, product in item["mentions"])
    return Question(item["text"], tuple(item["sentence"]), masks)


def line_of(number: int, item: Item) -> str:
    start, end = item["sentence"]
    text, reach = item["text"], 50 if item["file"].endswith("_zh") else 130
    shown = f"{text[max(start - reach, 0) : start]}⟦{text[start:end]}⟧{text[end : end + reach * 2 // 3]}"
    names = f" {{{', '.join(rivals_in(item).values())}}}" if rivals_in(item) else ""
    product = "? music gear" if item["file"] == "music_gear" else item["product"][:30]
    return " ".join(f"{number} [{product}] {shown}{names}".split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("out", type=Path, help="prefix of the files to write")
    parser.add_argument("counts", nargs="+", metavar="DOMAIN=N")
    parser.add_argument("--sheets", type=int, default=1)
    parser.add_argument("--model", help="choose where this model is unsure")
    parser.add_argument("--exclude", type=Path, nargs="*", default=[], help="JSON Lines whose `text` is never chosen")
    args = parser.parse_args()

    chosen: list[Item] = []
    for domain, count in (each.split("=") for each in args.counts):
        pool = unlabelled(args.reviews, domain, args.exclude)
        chosen += (
            by_doubt(pool, int(count), open_models(args.model, threads=1)) if args.model else by_kind(pool, int(count))
        )
    size = -(-len(chosen) // args.sheets)
    for sheet in range(args.sheets):
        part = chosen[sheet * size : (sheet + 1) * size]
        prefix = f"{args.out}-{sheet + 1}"
        Path(f"{prefix}.items.json").write_text(json.dumps(part))
        lines = [line_of(number, item) for number, item in enumerate(part, 1)]
        Path(f"{prefix}.sheet").write_text("\n".join(lines) + "\n", encoding="utf-8")
        print(f"{prefix}.sheet: {len(part)} sentences")


if __name__ == "__main__":
    main()
