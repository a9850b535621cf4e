"""Time the store on invented reviews with synthetic verdicts, on an otherwise idle machine.

    python benchmarks/store.py [--reviews 1000000] [--folder DIR]

One review in ten compares, with one or two reasons. Prints the time of each step of the analysis but the model, of
`comparand report` with a filter and its peak memory, and of filters on an open `Run`. Needs Linux or macOS.
With --folder, the run is kept there and used again.
"""

import argparse
import csv
import datetime
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from comparand import Against, Catalog, Comparison, Preferred, Reason, Review, Run, Span, Verdict
from comparand.judging.results import JudgedReview
from comparand.run.analysis import Analysis

RIVALS = ["Bopbox", "Hummr", "Jamjar", "Lumo", "Brill", "Wavelet"]
TOPICS = ["ads", "price", "sound", "search", "playlists", "battery", "support", "downloads"]
WORDS = "it the app song when my phone really keeps every day love using never opens slow nice since year music".split()  # noqa: SIM905
COMPARISON = re.compile(r"(\w+) is (better|worse)\.((?: The \w+ \w+ \w+\.)*)")
FILTERS: list[dict[str, Any]] = [
    {"stars": [1, 2]},
    {"since": "2024-07", "until": "2024-12"},
    {"where": {"country": "DE"}},
    {"since": "2024-02", "stars": [1, 2, 3, 4, 5]},
]


class SyntheticAnalysis(Analysis):
    def describe_model(self) -> dict[str, Any]:
        return {"name": "synthetic", "fingerprint": "synthetic", "figures": {}}

    def start(self, catalog: Catalog, threads: int | None) -> Callable[[Sequence[Review]], list[JudgedReview]]:
        return lambda reviews: [judged(review) for review in reviews]


def judged(review: Review) -> JudgedReview:
    if not (found := COMPARISON.search(review.text)):
        return JudgedReview(review)
    shared = {name: getattr(review, name) for name in ("source", "row", "product", "date", "rating")}
    preferred = Preferred.OTHER if found[2] == "better" else Preferred.CURRENT
    shared |= {"against": Against.RIVAL, "rival": found[1], "preferred": preferred, "switch": None, "confidence": 0.9}
    name, opinion = (Span.of(review.text, *found.span(group)) for group in (1, 2))
    line = Comparison(
        **shared,
        **dict.fromkeys(("object", "aspect", "preference", "topic")),
        review_id=review.review_id,
        field="text",
        sentence=Span.of(review.text, found.start(), found.end(2) + 1),
        subject=name,
        mention=name,
        opinion=opinion,
        explicit=False,
    )
    grounds = re.compile(r"The ((\w+) \w+ \w+)").finditer(review.text, *found.span(3))
    reasons = tuple(Reason("text", each[1], *each.span(1), each[2]) for each in grounds)
    vectors = {each.text: tuple(random.Random(each.text).random() for _ in range(32)) for each in reasons}
    return JudgedReview(review, (line,), (Verdict(**shared, reasons=reasons),), vectors=vectors)


def write_reviews(path: Path, count: int) -> None:
    chance, first_day = random.Random(0), datetime.date(2024, 1, 1)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["review_id", "date", "rating", "version", "country", "text"])
        for row in range(count):
            text = " ".join(chance.choices(WORDS, k=chance.randint(4, 36))).capitalize() + "."
            if row % 10 == 0:
                text += f" {chance.choice(RIVALS)} is {chance.choice(['better', 'worse'])}."
                for topic in chance.sample(TOPICS, chance.choice([0, 1, 1, 2])):
                    text += f" The {topic} {chance.choice(WORDS)} {chance.choice(WORDS)}{chance.randrange(30)}."
            day, country = chance.randrange(540), chance.choice(["US", "US", "GB", "DE", "IN"])
            date = first_day + datetime.timedelta(day)
            writer.writerow([f"r{row}", date, chance.randint(1, 5), f"3.{day // 30}", country, text])


def analyse(folder: Path, count: int) -> None:
    write_reviews(folder / "reviews.csv", count)
    seconds, last = Counter[str](), ("Starting", time.process_time())

    def progress(step: str, done: int, total: int | None) -> None:
        nonlocal last
        seconds[last[0]] += time.process_time() - last[1]
        last = (step, time.process_time())

    with patch("comparand.run.analysis.Analysis", SyntheticAnalysis):
        Run.create(
            folder / "reviews.csv", folder / "run", product="Tunely", rivals=RIVALS, workers=1, progress=progress
        )
    progress("", 0, None)
    for step, spent in seconds.items():
        print(f"{step}: {spent:.1f} s of CPU, {1e6 * spent / count:.0f} µs a review")
    size = sum(path.stat().st_size for path in (folder / "run" / ".comparand").rglob("*"))
    print(f"Store: {size / count:.0f} bytes a review")


def report(folder: Path, *flags: str) -> None:
    start, command = time.perf_counter(), [sys.executable, "-m", "comparand", "report", str(folder), *flags]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    seconds, peak = time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"report {' '.join(flags)}: {seconds:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {peak:.0f} MB")


def timed(name: str, work: Callable[[], object]) -> None:
    start, cpu = time.perf_counter(), time.process_time()
    work()
    print(f"{name}: {time.perf_counter() - start:.2f} s, {time.process_time() - cpu:.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--analyse-only", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.analyse_only:
        return analyse(arguments.folder, arguments.reviews)
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "run" / "summary.json").exists():
            # In a process of its own, since a child's peak memory starts from its parent's.
            flags = ["--analyse-only", "--folder", str(folder), "--reviews", str(arguments.reviews)]
            subprocess.run([sys.executable, __file__, *flags], check=True)
        report(folder / "run", "--since", "2024-02", "--stars", "1,2,3", "--where", "country=US")
        run = Run.open(folder / "run")
        timed("First page of the open run", run.html)
        for chosen in FILTERS:
            timed(f"html({chosen})", lambda chosen=chosen: run.html(**chosen))
        timed("page(order='confidence', stars=1)", lambda: run.page(order="confidence", stars=1))


if __name__ == "__main__":
    main()
