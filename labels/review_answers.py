"""Check the answers on whole reviews (see GUIDE.md), and write them into reviews/real or reviews/written.

python labels/review_answers.py SHEETS/spotify-1.answers ...       (beside their .items)
python labels/review_answers.py --written LANGUAGE-NAME FILE...
"""

import argparse
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Line = dict[str, Any]
Places = list[list[int]]

_WINNERS = {"C": "CURRENT", "O": "OTHER", "N": "NONE"}
_VERDICT = re.compile(r"(?P<names>.+?)=(?P<winner>[CON])(?: (?P<switch>to|from))?(?:\s*:(?P<reasons>.*))?")
_LETTER = r"[^\W\d_\u2e80-\U0003ffff]"
_LONGEST_REASON, _MOST_REASONS = 6, 3


def places(words: str, text: str) -> Places:
    """Every place where `words` stand as whole words, in any case. `words#2` is the second one alone."""
    words, number = match.groups() if (match := re.fullmatch(r"(.+)#(\d)", words.strip())) else (words.strip(), None)
    pattern = r"\s+".join(map(re.escape, words.replace("’", "'").split())).replace("'", "['’]")
    edge = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    found = [[*each.span()] for each in re.finditer(edge + pattern + edge, text, re.I)] if words else []
    found = found[int(number) - 1 : int(number)] if number else found
    if not found:
        raise ValueError(f"{words!r} does not stand in the review as whole words")
    return found


def reason(written: str, text: str) -> Line:
    words, _, topic = written.rpartition(">")
    if not words.strip() or not re.fullmatch("[a-z][a-z -]+", topic.strip()):
        raise ValueError(f"{written.strip()!r} is not WORDS>topic")
    if len(re.findall(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+", words)) > _LONGEST_REASON:
        raise ValueError(f"the reason {words.strip()!r} is too long")
    return {"place": places(words, text)[0], "topic": topic.strip()}


def overlaps(place: list[int], others: Places) -> bool:
    return any(place[0] < end and start < place[1] for start, end in others)


def labels(answer: str, text: str, current: Places, found: Places) -> Line:
    """`current` and `found` are where a catalog saw the reviewed product and other names. Each of `found` is needed."""
    line: Line = {"whole": True, "current": [], "rivals": []}
    own = {"mentions": current}
    for entry in [] if answer == "-" else map(str.strip, answer.split(" | ")):
        if match := _VERDICT.fullmatch(entry):
            reasons = [reason(each, text) for each in (match["reasons"] or "").split(";") if each.strip()]
            verdict = {"preferred": _WINNERS[match["winner"]], "switch": match["switch"]}
            verdict["reasons"] = reasons[:_MOST_REASONS]
            if match["names"] in ("@earlier", "@others"):
                line[match["names"][1:]] = verdict
            else:
                mentions = [place for name in match["names"].split(" + ") for place in places(name, text)]
                line["rivals"].append({"mentions": mentions, **verdict})
        elif entry[:2] in ("X ", "W ", "S "):
            for names in entry[2:].split(","):
                mentions = [place for name in names.split(" + ") for place in places(name, text)]
                if entry[0] == "S":
                    own["mentions"] = own["mentions"] + mentions
                else:
                    kind = {"preferred": None} if entry[0] == "X" else {"name": False}
                    line["rivals"].append({"mentions": mentions, **kind})
        else:
            raise ValueError(f"cannot read the entry {entry!r}")

    # Of two mentions that overlap, the longer one stands.
    groups, taken = [*line["rivals"], own], []
    claims = [(place, group) for group in groups for place in group["mentions"]]
    for group in groups:
        group["mentions"] = []
    for place, group in sorted(claims, key=lambda claim: claim[0][0] - claim[0][1]):
        if not overlaps(place, taken):
            taken.append(place)
            group["mentions"] = sorted([*group["mentions"], place])
    if missing := {text[start:end] for start, end in found if not overlaps([start, end], taken)}:
        raise ValueError(f"no entry for {', '.join(sorted(missing))}")
    return line | {"current": own["mentions"], "rivals": [rival for rival in line["rivals"] if rival["mentions"]]}


def real(path: Path, faults: list[str]) -> Iterator[Line]:
    items = json.loads(path.with_suffix(".items").read_text())
    answers = dict(line.strip().split(" ", 1) for line in path.open(encoding="utf-8") if " " in line.strip())
    for number, item in enumerate(items, 1):
        try:
            if str(number) not in answers:
                raise ValueError("no answer")
            if answers[str(number)] != "?":
                digest = hashlib.sha256(item["text"].encode()).hexdigest()[:12]
                pointer = {key: item[key] for key in ("file", "row", "field")} | {"sha256": digest}
                yield pointer | labels(answers[str(number)], item["text"], item["current"], item["found"])
        except ValueError as error:
            faults.append(f"{path.name} {number}: {error}")


def written(path: Path, faults: list[str]) -> Iterator[Line]:
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            if line.strip():
                text, answer = line.rsplit(" => ", 1)
                text = text.strip().replace(" ¶ ", "\n")
                yield {"text": text} | labels(answer.strip(), text, [], [])
        except ValueError as error:
            faults.append(f"{path.name} line {number}: {error}")


def merge(path: Path, lines: list[Line], key: str) -> None:
    """A review that is labelled again replaces its earlier line."""
    earlier = [*map(json.loads, path.read_text(encoding="utf-8").splitlines())] if path.exists() else []
    merged = {line[key]: line for line in earlier + lines}.values()
    path.parent.mkdir(parents=True, exist_ok=True)
    content = "".join(json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in merged)
    path.write_text(content, encoding="utf-8")
    print(f"{path.relative_to(HERE)}: {len(merged)} reviews")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("answers", type=Path, nargs="+")
    parser.add_argument("--written", metavar="LANGUAGE-NAME", help="the files hold invented reviews with their answers")
    args = parser.parse_args()
    faults: list[str] = []
    for path in args.answers:
        if args.written:
            language, _, name = args.written.partition("-")
            merge(HERE / "reviews" / "written" / language / f"{name}.jsonl", [*written(path, faults)], "text")
        elif lines := [*real(path, faults)]:
            domain = lines[0]["file"]
            language = domain[-2:] if domain[-3] == "_" else "en"
            merge(HERE / "reviews" / "real" / language / f"{domain}.jsonl", lines, "row")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
