"""Let a teacher label unlabelled review sentences, stand-off, for a small model to learn from.

python labels/teach.py REVIEWS OUT.jsonl phones=2000 --teacher DIR
python labels/teach.py REVIEWS OUT.jsonl --teacher DIR --agreeing FILE     (only what another teacher's FILE says too)
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from answers import stand_off
from sheets import Item, by_kind, items, place_of, question_of, rivals_in, sentence_of, unlabelled

from comparand.backends import open_models
from comparand.model.decoding import decisions_of, softmax
from comparand.model.manifest import OWN_SYSTEM, Manifest
from comparand.model.model import Model
from comparand.model.outputs import COUNTERPARTS, WINNER_COLUMNS, WINNERS, Decision, Reading, Thresholds
from comparand.model.runtime import Hardware, open_model
from comparand.records import Against, Quintuple, Span

# The probabilities from which a teacher is believed: on a whole quintuple, and on any one choice.
SURE_QUINTUPLE, SURE = 0.4, 0.75
LONGEST = 140


def written(quintuples: Sequence[Quintuple], item: Item) -> list[Item]:
    def offsets(span: Span | None) -> object:
        return span and ([*map(list, span.parts)] or [span.start, span.end])

    moved = [each.moved(item["sentence"][0]) for each in quintuples]
    roles = ("subject", "object", "aspect", "opinion")
    return [{role: offsets(getattr(each, role)) for role in roles} | {"preference": each.preference} for each in moved]


def sure_quintuples(reading: Reading, thresholds: Thresholds) -> list[Quintuple] | None:
    found = reading.quintuples(thresholds)
    if found:
        return found if reading.comparative >= SURE and min(q.confidence for q in found) >= SURE_QUINTUPLE else None
    return found if reading.comparative <= 1 - SURE else None


def verdict(decision: Decision | None) -> Item:
    if decision is None:
        return {"preferred": None}
    return {"preferred": decision.preferred, "switch": decision.switch, "explicit": decision.explicit}


def names_agree(item: Item, reading: Reading) -> bool:
    """Whether teacher and catalog see the same names. Verdict labels also teach which words are names."""
    start, end = item["sentence"]
    listed = [(first - start, last - start) for first, last, _ in item["mentions"] if start <= first < end]
    met = [[span.start < last and first < span.end for first, last in listed] for span, _ in reading.names]
    return all(map(any, met)) and all(any(row[index] for row in met) for index in range(len(listed)))


def verdicts(model: Model, pool: Sequence[Item]) -> list[Item]:
    """For each sentence, the labels on all its counterparts, or none if the teacher doubts any of them."""
    asked = [list[str | None](rivals_in(item)) or [None] for item in pool]
    scores = iter(model.verdict_scores([question_of(i, r) for i, some in zip(pool, asked, strict=True) for r in some]))
    labelled = []
    for item, rivals in zip(pool, asked, strict=True):
        answers, sure = {}, True
        for rival, row in zip(rivals, scores, strict=False):
            answers[rival] = decisions_of(row, model.thresholds)
            chances = softmax(row[:, WINNER_COLUMNS] / model.thresholds.temperature)
            for against, each in list(zip(COUNTERPARTS, chances, strict=True))[rival is None :]:
                sure &= bool(each[WINNERS.index(verdict(answers[rival].get(against))["preferred"])] >= SURE)
        labelled.append(verdict_labels(item, answers) if sure else {})
    return labelled


def verdict_labels(item: Item, answers: dict[str | None, dict[Against, Decision]]) -> Item:
    mentions: dict[str, list[list[int]]] = {}
    for first, last, product in item["mentions"]:
        mentions.setdefault(product, []).append([first, last])
    labels: Item = {"current": mentions.pop(item["product"], [])}
    labels["rivals"] = [
        {"mentions": at, **verdict(answers.get(name, {}).get(Against.RIVAL))} for name, at in mentions.items()
    ]
    unnamed = next(iter(answers.values()))
    return labels | {kind.value: verdict(decision) for kind, decision in unnamed.items() if kind is not Against.RIVAL}


def taught(teacher: Path, pool: Sequence[Item], agreeing: bool) -> list[Item]:
    """A paper's system gives quintuples alone, and no measure of doubt. Agreement stands in for being sure."""
    sentences, manifest = [*map(sentence_of, pool)], Manifest.read(teacher)
    if manifest.system != OWN_SYSTEM:
        found = open_models(teacher).extract(sentences)
        return [{"quintuples": written(each, item)} for each, item in zip(found, pool, strict=True)]
    model = open_model(teacher, manifest, Hardware())
    readings = model.read(sentences)
    # Verdicts cost a second pass, and are worth it where a rival is compared.
    compared = [i for i, item in enumerate(pool) if rivals_in(item) and readings[i].comparative >= SURE]
    plain = [index for index in compared if names_agree(pool[index], readings[index])]
    ruled = dict(zip(plain, verdicts(model, [pool[index] for index in plain]), strict=True))
    labelled = []
    for index, (item, reading) in enumerate(zip(pool, readings, strict=True)):
        some = reading.quintuples(model.thresholds) if agreeing else sure_quintuples(reading, model.thresholds)
        labelled.append(ruled.get(index, {}) | ({} if some is None else {"quintuples": written(some, item)}))
    return labelled


def same(these: list[Item], those: list[Item]) -> bool:
    return {*map(json.dumps, these)} == {*map(json.dumps, those)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("counts", nargs="*", metavar="DOMAIN=N")
    parser.add_argument("--teacher", type=Path, required=True, help="a folder that `comparand train` wrote")
    parser.add_argument("--agreeing", type=Path, help="label this file's sentences, and keep the quintuples it shares")
    parser.add_argument("--exclude", type=Path, nargs="*", default=[], help="JSON Lines whose `text` is never chosen")
    args = parser.parse_args()
    if bool(args.counts) == bool(args.agreeing):
        parser.error("give either DOMAIN=N or --agreeing")

    others = {place_of(line): line for line in map(json.loads, args.agreeing.open())} if args.agreeing else {}
    domains = dict.fromkeys(line["file"] for line in others.values())
    pool = [item for domain in domains for item in items(args.reviews, domain) if place_of(item) in others]
    for domain, count in (each.split("=") for each in args.counts):
        short = [item for item in unlabelled(args.reviews, domain, args.exclude) if len(sentence_of(item)) <= LONGEST]
        pool += by_kind(short, int(count))
    lines = []
    for item, labels in zip(pool, taught(args.teacher, pool, bool(others)), strict=True):
        if others and not same(labels["quintuples"], others[place_of(item)].get("quintuples", [{}])):
            del labels["quintuples"]
        if labels:
            lines.append(json.dumps(stand_off(item) | {"sentence": item["sentence"]} | labels, separators=(",", ":")))
    args.out.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    print(f"{len(lines)} of {len(pool)} sentences labelled")


if __name__ == "__main__":
    main()
