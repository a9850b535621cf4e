"""Check a sheet's answers (see SENTENCES.md) and, if none is faulty, add them to sentences/KIND/LANGUAGE/NAME.jsonl.

python labels/answers.py work/en-spotify                 reads en-spotify.items.json and en-spotify.*.answers
python labels/answers.py work/en-banks --written         reads en-banks.*.answers, which hold invented sentences
python labels/answers.py work/en-cameras --corpus        the same with quintuples alone
"""

import argparse
import hashlib
import json
import re
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Item = dict[str, Any]
Offsets = list[int]

PREFERRED = {"C": "CURRENT", "O": "OTHER", "N": "NONE", "X": None}
PREFERENCE = {"B": "BETTER", "W": "WORSE", "E": "EQUAL", "D": "DIFFERENT"}
UNNAMED = {"@earlier": "earlier", "@others": "others"}


def occurrences(item: Item, words: str, within: Offsets) -> list[Offsets]:
    """Where `words` stands, as whole words if it does so anywhere."""
    body = r"\s+".join(map(re.escape, words.split()))
    edge = r"(?:(?<![A-Za-z])|(?![A-Za-z]))"
    for pattern, flags in ((edge + body + edge, re.NOFLAG), (edge + body + edge, re.I), (body, re.I)):
        if found := [list(match.span()) for match in re.compile(pattern, flags).finditer(item["text"], *within)]:
            return found
    raise ValueError(f"{words!r} is not in the sentence")


def element(item: Item, written: str, near: int | None) -> Any:
    """Offsets for `words`, `words#2` or `first ~ second`. Unnumbered words are the ones nearest to `near`."""
    if written in ("", "-"):
        return None
    start, end = item["sentence"]
    parts = []
    for piece in written.split(" ~ "):
        numbered = re.fullmatch(r"(.+)#(\d)", piece)
        found = occurrences(item, numbered[1] if numbered else piece, [start, end])
        if numbered and int(numbered[2]) > len(found):
            raise ValueError(f"{piece!r}: there are only {len(found)}")
        if near is None and not numbered and not parts and len(found) > 1:
            raise ValueError(f"the opinion {piece!r} stands {len(found)} times: add #1, #2, ...")
        parts.append(found[int(numbered[2]) - 1] if numbered else min(found, key=lambda at: abs(at[0] - (near or 0))))
        start = parts[-1][1]
    return parts[0] if len(parts) == 1 else parts


def quintuple(item: Item, written: str) -> Item:
    fields = [each.strip() for each in written.split(" ; ")]
    if len(fields) != 5 or fields[4] not in PREFERENCE or fields[3] in ("", "-"):
        raise ValueError(f"expected 'Q subject ; object ; aspect ; opinion ; B|W|E|D', got {written!r}")
    opinion = element(item, fields[3], None)
    near = opinion[0] if isinstance(opinion[0], int) else opinion[0][0]
    roles = zip(("subject", "object", "aspect"), fields, strict=False)
    found = {role: element(item, words, near) for role, words in roles}
    return {**found, "opinion": opinion, "preference": PREFERENCE[fields[4]]}


def verdict(letter: str, flags: list[str]) -> Item:
    if letter not in PREFERRED or set(flags) - {"to", "from", "e"}:
        raise ValueError(f"expected C, O, N, X, S or W, then any of to, from, e; got {letter} {flags}")
    switch = next((flag for flag in flags if flag != "e"), None)
    return {"preferred": PREFERRED[letter], "switch": switch, "explicit": "e" in flags}


def labels_of(item: Item, answer: str) -> Item:
    start, end = item["sentence"]
    owners = {(first, last): product for first, last, product in item["mentions"]}
    labels: Item = {"sentence": item["sentence"], "quintuples": []}
    answered: dict[str, list[str]] = {}
    stated: list[Offsets] = []
    for entry in [] if answer == "-" else [each.strip() for each in answer.split(" | ")]:
        if entry.startswith("Q "):
            labels["quintuples"].append(quintuple(item, entry[2:]))
            continue
        if entry.startswith("A ") and "=" not in entry:
            stated.append(occurrences(item, entry[2:], [start, end])[0])
            continue
        names, _, code = (each.strip() for each in entry.rpartition("="))
        if not names or not code:
            raise ValueError(f"cannot read {entry!r}")
        if names in UNNAMED:
            labels[UNNAMED[names]] = verdict(code.split()[0], code.split()[1:])
            continue
        spellings = names.split(" + ")
        occurrences(item, spellings[0], [start, end])
        spans = [tuple(at) for each in spellings for at in occurrences(item, each, [0, len(item["text"])])]
        touched = {at: [key for key in owners if key[0] < at[1] and at[0] < key[1]] for at in spans}
        product = next((owners[keys[0]] for keys in touched.values() if keys), spellings[0])
        owners |= {at: product for at, keys in touched.items() if not keys}
        if product == item["product"] and code[0] not in "SW":
            raise ValueError(f"{names!r} is the reviewed brand: use @earlier for its other models")
        answered[product] = code.split()
    listed = {product for (first, _), product in owners.items() if start <= first < end} - {item["product"]}
    if missing := listed - answered.keys():
        raise ValueError(f"no answer for {', '.join(sorted(missing))}")

    current = {item["product"], *(product for product, code in answered.items() if code[0] == "S")}
    labels["current"] = sorted(list(at) for at, product in owners.items() if product in current)
    labels["rivals"] = []
    for product in dict.fromkeys(product for product in owners.values() if product not in current):
        letter, *flags = answered.get(product, ["X"])
        rival = {"mentions": sorted(list(at) for at, owner in owners.items() if owner == product)}
        labels["rivals"].append(rival | ({"name": False} if letter == "W" else verdict(letter, flags)))
    if any(each.get("preferred") for each in (*labels["rivals"], *(labels.get(key, {}) for key in UNNAMED.values()))):
        stated += [each["aspect"] for each in labels["quintuples"] if each["aspect"]]
        labels["aspects"] = sorted(map(list, {tuple(at) for at in stated if isinstance(at[0], int)}))
    return labels


def real(items: list[Item], line: str) -> tuple[int, Item | None]:
    number, _, answer = line.partition(" ")
    if not number.isdigit() or not 0 < int(number) <= len(items):
        raise ValueError("the line does not start with a number of the sheet")
    item = items[int(number) - 1]
    if answer.strip() == "?":
        return int(number), None
    return int(number), stand_off(item) | labels_of(item, answer.strip())


def stand_off(item: Item) -> Item:
    where = {key: item[key] for key in ("file", "row", "field", "passage")}
    return {**where, "sha256": hashlib.sha256(item["text"].encode()).hexdigest()[:12]}


def written(line: str) -> Item:
    match = re.fullmatch(r"(?:(.*)⟦(.+)⟧(.*)|(.+)) => (.+)", line)
    if not match:
        raise ValueError("expected 'before ⟦sentence⟧ after => answer'")
    before, sentence, after = match[1] or "", match[2] or match[4], match[3] or ""
    text, offsets = before + sentence + after, [len(before), len(before) + len(sentence)]
    return {"text": text, **labels_of({"text": text, "sentence": offsets, "mentions": [], "product": None}, match[5])}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--written", action="store_true")
    parser.add_argument("--corpus", action="store_true")
    args = parser.parse_args()
    args.written |= args.corpus
    items = [] if args.written else json.loads(Path(f"{args.prefix}.items.json").read_text())
    records: dict[int, Item | None] = {}
    faults = 0
    for path in sorted(args.prefix.parent.glob(f"{args.prefix.name}.*.answers")):
        for line in filter(None, map(str.strip, path.read_text(encoding="utf-8").splitlines())):
            try:
                number, record = (len(records), written(line)) if args.written else real(items, line)
                records[number] = record
            except ValueError as error:
                faults += 1
                print(f"{path.name}: {line}\n    {error}")
    kept = [record for _, record in sorted(records.items()) if record]
    if args.corpus:
        kept = [{key: record[key] for key in ("text", "quintuples")} for record in kept]
    language, _, name = args.prefix.name.partition("-")
    kind = "quintuples" if args.corpus else "written" if args.written else "real"
    out = HERE / "sentences" / kind / language / f"{name}.jsonl"
    lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in kept)
    if not faults:
        with out.open("a", encoding="utf-8") as file:
            file.writelines(lines)
    unanswered = [number for number in range(1, len(items) + 1) if number not in records]
    print(f"{len(kept)} labelled, {faults} faulty, {len(unanswered)} unanswered {unanswered[:10] or ''}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
