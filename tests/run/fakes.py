"""A stand-in for the model that reads only "better than X" and "worse than X", and files for it to read."""

import csv
import json
import os
import re
import signal
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder
from comparand.catalog.products import InferredProduct, Products
from comparand.errors import InputError
from comparand.judging.results import JudgedReview
from comparand.judging.votes import votes_of
from comparand.records import Against, Comparison, Preference, Preferred, Review, Skipped, SkipReason, Span
from comparand.run.analysis import Analysis, Judge, Names
from comparand.run.folder import OUTPUTS
from comparand.run.run import Run

_COMPARISON = re.compile(r"(?:(\w+) is )?(better|worse) than (\w+)")


@dataclass(frozen=True, kw_only=True)
class FakeAnalysis(Analysis):
    """If $FAKE_TRAPS is a folder, it logs there, and dies once for each file `kill-ROW` on reaching that row."""

    traps: str | None = field(default_factory=lambda: os.environ.get("FAKE_TRAPS"))

    def describe_model(self) -> dict[str, Any]:
        return {"name": self.model, "fingerprint": self.model + os.environ.get("FAKE_RELEASE", ""), "figures": {}}

    def discover(self, reviews: Iterator[Review], known: Names | str | None, threads: int | None) -> Names:
        """A file named `app-X` is taken to be about X."""
        self._log("discover", 1)
        read = list(reviews)
        stems = {review.source: Path(review.source).stem for review in read if review.product is None}
        inferred = [
            InferredProduct(source=source, product=stem.removeprefix("app-"), basis="file name")
            for source, stem in stems.items()
            if stem.startswith("app-")
        ]
        if isinstance(known, Names):
            return Names(catalog=known.catalog, products=Products(inferred=(*known.products.inferred, *inferred)))
        catalog = Catalog().including(match[3] for review in read for match in _COMPARISON.finditer(review.text))
        return Names(catalog=catalog, products=Products(inferred=inferred))

    def start(self, catalog: Catalog, threads: int | None) -> Judge:
        if self.model == "damaged":
            raise InputError("The model is damaged.")
        self._log("start", os.getpid())
        self._log(f"device-{self.device}", 1)
        names = NameFinder(catalog)

        def run(reviews: Sequence[Review]) -> list[JudgedReview | Skipped]:
            self._log("judged", len(reviews))
            for review in reviews:
                self._spring_trap(review)
            named = (replace(each, product=names.canonical(each.product)) for each in reviews)
            return [_outcome(review, names, round(1 - len(review.text) / 1000, 3)) for review in named]

        return run

    def finder(self, catalog: Catalog) -> NameFinder:
        return NameFinder(catalog)

    def topics(self) -> list[str]:
        return ["price"]

    def _log(self, event: str, number: int) -> None:
        if self.traps:
            with Path(self.traps, "log").open("a") as log:
                log.write(f"{event} {number}\n")

    def _spring_trap(self, review: Review) -> None:
        if self.traps and (trap := Path(self.traps, f"kill-{review.row}")).exists():
            trap.unlink()
            os.kill(os.getpid(), signal.SIGKILL)


def _outcome(review: Review, names: NameFinder, confidence: float) -> JudgedReview | Skipped:
    if review.text.startswith("Bonjour"):
        return Skipped(review.source, review.row, SkipReason.UNSUPPORTED_LANGUAGE, "fr")
    lines = [
        Comparison(
            source=review.source,
            row=review.row,
            review_id=review.review_id,
            product=review.product,
            date=review.date,
            rating=review.rating,
            field="text",
            sentence=Span.of(review.text, 0, len(review.text)),
            subject=None,
            object=Span.of(review.text, *match.span(3)),
            aspect=Span.of(review.text, *match.span(1)) if match[1] else None,
            opinion=Span.of(review.text, *match.span(2)),
            preference=Preference(match[2].upper()),
            against=Against.RIVAL,
            rival=mention.product,
            mention=Span.of(review.text, *match.span(3)),
            preferred=Preferred.CURRENT if match[2] == "better" else Preferred.OTHER,
            explicit=False,
            topic=None,
            switch=None,
            confidence=confidence,
        )
        for match in _COMPARISON.finditer(review.text)
        for mention in names.find(match[3])
    ]
    language = "es" if review.text.startswith("Hola") else "en"
    return JudgedReview(review, tuple(lines), tuple(votes_of(lines)), language=language)


def analyze(files: Any, folder: Path, **options: Any) -> Run:
    return Run.create(files, folder, **{"product": "Tunely", "rivals": ["Lumo", "Brill"], **options})


def standings(run: Run, **filter: Any) -> dict[str, tuple[int, int, int]]:
    rows = run.summary(**filter)["views"][0]["rivals"]
    return {row["rival"]: (row["wins"], row["losses"], row["neither"]) for row in rows}


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *rows])
    return path


def write_reviews(path: Path, count: int) -> Path:
    """Of every hundred reviews, one prefers Tunely to Lumo and one prefers Brill."""
    texts = {0: "The sound is better than Lumo", 50: "The price is worse than Brill"}
    rows = ((f"r{n}", f"{texts.get(n % 100, 'I use it daily')} on day {n}.", n % 5 + 1) for n in range(count))
    return write_csv(path, ("review_id", "text", "rating"), rows)


def outputs(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in OUTPUTS}


def lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def logged(traps: Path, event: str) -> list[int]:
    """The number logged with each such event: a process id, or a count of reviews."""
    return [int(number) for name, number in map(str.split, (traps / "log").read_text().splitlines()) if name == event]
