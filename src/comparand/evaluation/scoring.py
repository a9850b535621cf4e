"""Running a system on labelled examples, and reporting its scores as plain data that `json.dumps` takes."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any, NamedTuple

from comparand.corpora.examples import OTHER_TAG, Example
from comparand.errors import InputError
from comparand.evaluation.bootstrap import CONFIDENCE, Bootstrap, Statistics
from comparand.evaluation.preference import confusion, preference_statistics
from comparand.evaluation.quintuples import quintuple_statistics
from comparand.protocols import Extractor, Judge
from comparand.records import Preferred, Quintuple, Span

log = logging.getLogger(__name__)

Report = dict[str, Any]

_BOOTSTRAP = Bootstrap()


class Question(NamedTuple):
    """What a judge is asked about one rival of one example, and the right answer."""

    example: int
    masked: str
    preferred: Preferred
    explicit: bool | None


def score(
    system: Extractor | Judge,
    examples: Sequence[Example],
    *,
    baseline: Extractor | Judge | None = None,
    bootstrap: Bootstrap = _BOOTSTRAP,
) -> Report:
    """A report under `quintuples`, `preference` or both: for each task that the systems do and the examples label.

    Both tasks are about single sentences, so whole reviews are left out, with a warning.
    """
    check_scorable(examples, "The data")
    if reviews := sum(example.whole for example in examples):
        log.warning("Whole reviews are not scored: %d of the %d examples are left out.", reviews, len(examples))
    report = {}
    labelled = any(map(_labels_quintuples, examples))
    if labelled and isinstance(system, Extractor) and (baseline is None or isinstance(baseline, Extractor)):
        report["quintuples"] = score_extractor(system, examples, baseline=baseline, bootstrap=bootstrap)
    if questions(examples) and isinstance(system, Judge) and (baseline is None or isinstance(baseline, Judge)):
        report["preference"] = score_judge(system, examples, baseline=baseline, bootstrap=bootstrap)
    if not report:
        raise InputError("Nothing to score: extraction needs examples with quintuples, and preference needs verdicts.")
    return report


def check_scorable(examples: Sequence[Example], name: str) -> None:
    """Raise `InputError` unless a sentence has quintuples or a verdict on a named rival. `name` starts the message."""
    if any(map(_labels_quintuples, examples)) or questions(examples):
        return
    if any(example.whole for example in examples):
        raise InputError(f'{name} labels whole reviews, and only sentences are scored. Give lines without "whole".')
    raise InputError(f"{name} has nothing to score: neither quintuples nor verdicts on named rivals.")


def _labels_quintuples(example: Example) -> bool:
    return example.quintuples is not None and not example.whole


def score_extractor(
    extractor: Extractor,
    examples: Sequence[Example],
    *,
    baseline: Extractor | None = None,
    bootstrap: Bootstrap = _BOOTSTRAP,
) -> Report:
    """Scores on `all` the examples labelled for quintuples, and on the `multi_tuple` ones if there are any."""
    labelled = [example for example in examples if _labels_quintuples(example)]
    if not labelled:
        raise InputError("Nothing to score: no example is labelled for quintuples.")
    sentences = [example.sentence_text for example in labelled]
    gold = [gold_quintuples(example) for example in labelled]
    comparative = [
        bool(example.quintuples) if example.comparative is None else example.comparative for example in labelled
    ]
    answers = [system.extract(sentences) for system in (extractor, baseline) if system is not None]
    by_system = [quintuple_statistics(sentences, gold, predicted, comparative) for predicted in answers]

    labels = [sentences, comparative, [[asdict(quintuple) for quintuple in tuples] for tuples in gold]]
    report: Report = {"signature": _signature("quintuples|match:position|pairing:optimal", labels, bootstrap)}
    for name, chosen in {"all": [True] * len(gold), "multi_tuple": [len(tuples) > 1 for tuples in gold]}.items():
        if any(chosen):
            report[name] = {
                "sentences": sum(chosen),
                "gold": sum(len(tuples) for tuples, kept in zip(gold, chosen, strict=True) if kept),
                "predicted": sum(len(tuples) for tuples, kept in zip(answers[0], chosen, strict=True) if kept),
                **_estimates([statistics.where(chosen) for statistics in by_system], bootstrap),
            }
    return report


def score_judge(
    judge: Judge,
    examples: Sequence[Example],
    *,
    baseline: Judge | None = None,
    bootstrap: Bootstrap = _BOOTSTRAP,
) -> Report:
    """Scores on `all` the compared rivals, and on the `implicit` and the `explicit` comparisons if there are any."""
    asked = questions(examples)
    if not asked:
        raise InputError("Nothing to score: no example has a verdict on a rival that its sentence names.")
    masked = [question.masked for question in asked]
    answers = [
        [judgement.preferred for _, judgement in zip(masked, system.prefer(masked), strict=True)]
        for system in (judge, baseline)
        if system is not None
    ]

    report: Report = {"signature": _signature("preference|average:weighted", asked, bootstrap)}
    for name, kinds in {"all": (False, True, None), "implicit": (False,), "explicit": (True,)}.items():
        if chosen := [index for index, question in enumerate(asked) if question.explicit in kinds]:
            gold, sentences = [asked[i].preferred for i in chosen], [asked[i].example for i in chosen]
            by_system = [preference_statistics(gold, [given[i] for i in chosen], sentences) for given in answers]
            report[name] = {
                "sentences": len(by_system[0]),
                "verdicts": len(chosen),
                "confusion": confusion(by_system[0]),
                **_estimates(by_system, bootstrap),
            }
    return report


def gold_quintuples(example: Example) -> list[Quintuple]:
    """The example's quintuples with spans that index its sentence, as an `Extractor`'s do, and not its passage."""
    shift = example.sentence[0]

    def moved(span: Span | None) -> Span | None:
        if span is None:
            return None
        parts = tuple((start - shift, end - shift) for start, end in span.parts)
        return Span(span.text, span.start - shift, span.end - shift, parts)

    return [
        replace(q, subject=moved(q.subject), object=moved(q.object), aspect=moved(q.aspect), opinion=moved(q.opinion))
        for q in example.quintuples or ()
    ]


def questions(examples: Sequence[Example]) -> list[Question]:
    """One for each rival that its sentence both names and compares with.

    A `Judge` has no answer for other rivals, nor for a whole review.
    """
    asked = []
    for index, example in enumerate(examples):
        for rival in () if example.whole else example.rivals or ():
            masked = example.masked_for(rival)
            if rival.verdict.preferred and (example.masked is not None or OTHER_TAG in masked):
                asked.append(Question(index, masked, rival.verdict.preferred, rival.verdict.explicit))
    return asked


def _estimates(by_system: Sequence[Statistics], bootstrap: Bootstrap) -> Report:
    """The first system's `scores` and, given a second, the `differences` from it."""
    report = {"scores": {name: asdict(estimate) for name, estimate in bootstrap.estimate(by_system[0]).items()}}
    for baseline in by_system[1:]:
        report["differences"] = {name: asdict(gap) for name, gap in bootstrap.compare(by_system[0], baseline).items()}
    return report


def _signature(rules: str, labels: object, bootstrap: Bootstrap) -> str:
    """Two scores are comparable if their signatures agree. `gold` is a hash of the sentences and their labels."""
    digest = hashlib.sha256(json.dumps(labels).encode()).hexdigest()[:8]
    interval = f"ci:{CONFIDENCE}|bs:{bootstrap.resamples}|seed:{bootstrap.seed}"
    return f"task:{rules}|gold:{digest}|{interval}|version:{version('comparand')}"
