"""Scoring a model on dev, and choosing its thresholds there."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath
from statistics import fmean

import numpy as np

from comparand.evaluation.preference import weighted_f1
from comparand.evaluation.quintuples import exact_f1
from comparand.lab.training.review_tuning import FEWEST_TO_TUNE, DevReviews, best
from comparand.lab.training.sources import Split
from comparand.lab.training.targets import Verdicts, questions_of
from comparand.model.decoding import Floats, softmax
from comparand.model.model import Model
from comparand.model.outputs import COUNTERPARTS, WINNER_COLUMNS, WINNERS, Thresholds
from comparand.text.masking import Question

Scores = dict[str, float]
_COUNTERPART_GRID, _ABOUT_EQUAL = (0.03, 0.2, 0.5, 0.8, 0.9, 0.95, 0.98), 0.5
_NOT_COMPARED = WINNERS.index(None)


def tune(model: Model, splits: Sequence[Split], reviews: DevReviews | None = None) -> tuple[Thresholds, Scores]:
    """The best thresholds and the dev figures under them. `score` is the mean of the main figures."""
    dev = {_title(split): split for split in splits if split.dev}
    thresholds, main, others = _quintuples(model, dev)
    thresholds, verdicts = _verdicts(replace(model, thresholds=thresholds), dev)
    main |= verdicts
    if reviews:
        # Verdicts on sentences say little about the thresholds for whole reviews.
        kept = {name: getattr(model.thresholds, name) for name in ("counterpart", *COUNTERPARTS)}
        thresholds = reviews.tuned(replace(thresholds, **kept))
        main |= reviews.scores(thresholds)
    for title, split in dev.items():
        masked = [(each.masked, each.rivals[0].verdict.preferred) for each in split.dev if each.masked and each.rivals]
        if pairs := [(sentence, preferred) for sentence, preferred in masked if preferred]:
            judged = model.prefer([sentence for sentence, _ in pairs])
            main[f"{title} F1"] = weighted_f1([gold for _, gold in pairs], [each.preferred for each in judged])
    scores = {"score": fmean(main.values()) if main else 0.0, **main, **others}
    return thresholds, {name: round(value, 2) for name, value in scores.items()}


def dev_reviews(model: Model, splits: Sequence[Split]) -> DevReviews | None:
    """None for a model that judges sentences."""
    return DevReviews(model, [each for split in splits for each in split.dev if each.whole]) if model.judge else None


def _title(split: Split) -> str:
    return "/".join(PurePath(split.source.name).with_suffix("").parts[-2:])


def _quintuples(model: Model, dev: dict[str, Split]) -> tuple[Thresholds, Scores, Scores]:
    labelled = {title: [each for each in split.dev if each.quintuples is not None] for title, split in dev.items()}
    labelled = {title: examples for title, examples in labelled.items() if examples}
    grid = np.arange(0.2, 0.81, 0.1)
    eager = replace(model, thresholds=replace(model.thresholds, sentence=min(grid[0], model.thresholds.sentence)))
    readings = {title: eager.read([each.sentence_text for each in examples]) for title, examples in labelled.items()}
    gold = {
        title: [[quintuple.moved(-each.sentence[0]) for quintuple in each.quintuples or ()] for each in examples]
        for title, examples in labelled.items()
    }

    def exact(thresholds: Thresholds) -> Scores:
        found = {title: [reading.quintuples(thresholds) for reading in readings[title]] for title in labelled}
        return {f"{title} exact": exact_f1(gold[title], found[title]) for title in labelled}

    def accuracy(thresholds: Thresholds) -> Scores:
        return {
            f"{title} sentences": 100
            * fmean(
                (reading.comparative >= thresholds.sentence) == example.comparative
                for reading, example in zip(readings[title], examples, strict=True)
            )
            for title, examples in labelled.items()
        }

    def quality(thresholds: Thresholds) -> float:
        return sum(exact(thresholds).values()) + sum(accuracy(thresholds).values())

    thresholds = model.thresholds
    if sum(map(len, labelled.values())) >= FEWEST_TO_TUNE:
        thresholds = best(thresholds, "sentence", grid, quality)
        thresholds = best(thresholds, "quintuple", np.arange(0.05, 0.61, 0.05), quality)
    return thresholds, exact(thresholds), accuracy(thresholds)


def dev_questions(model: Model, splits: Iterable[Split]) -> tuple[list[tuple[Question, Verdicts]], Floats]:
    """The questions on dev, and for each the chance that decides whether `analyze` asks it: 1 if it names a rival."""
    asked = [
        pair
        for split in splits
        for each in split.dev
        if each.complete and not each.whole
        for pair in questions_of(each)
    ]
    unnamed = [question.text[slice(*question.sentence)] for question, _ in asked if not question.asks_about_rival]
    readings = iter(model.read(unnamed))
    chances = [1.0 if question.asks_about_rival else next(readings).counterpart for question, _ in asked]
    return asked, np.array(chances, dtype=np.float32)


def _verdicts(model: Model, dev: dict[str, Split]) -> tuple[Thresholds, Scores]:
    asked, likely = dev_questions(model, dev.values())
    logits = model.verdict_scores([question for question, _ in asked])[..., WINNER_COLUMNS]
    rows = [
        [WINNERS.index(known[kind].preferred) if kind in known else -1 for kind in COUNTERPARTS] for _, known in asked
    ]
    gold = np.array(rows, dtype=np.int64).reshape(-1, len(COUNTERPARTS))

    def chances(thresholds: Thresholds, column: int) -> Floats:
        return softmax(logits[gold[:, column] >= 0, column] / thresholds.temperature)

    def f1(thresholds: Thresholds, column: int) -> float:
        wanted, scores = gold[gold[:, column] >= 0, column], chances(thresholds, column)
        found = 1 - scores[:, _NOT_COMPARED] >= getattr(thresholds, COUNTERPARTS[column].value)
        found &= likely[gold[:, column] >= 0] >= thresholds.counterpart
        right = found & (scores[:, :_NOT_COMPARED].argmax(1) == wanted)
        return float(200 * right.sum() / (found.sum() + (wanted != _NOT_COMPARED).sum()))

    def likelihood(thresholds: Thresholds) -> float:
        wanted = gold[gold[:, 0] >= 0, 0]
        return float(np.log(chances(thresholds, 0)[np.arange(len(wanted)), wanted] + 1e-9).sum())

    thresholds = model.thresholds
    present = [column for column in range(len(COUNTERPARTS)) if np.isin(gold[:, column], range(_NOT_COMPARED)).any()]
    if (gold[:, 0] >= 0).sum() >= FEWEST_TO_TUNE // 2:
        thresholds = best(thresholds, "temperature", np.arange(0.7, 2.51, 0.05), likelihood)
    if (gold[:, 0] >= 0).sum() >= FEWEST_TO_TUNE:
        for column in present:
            # Dev is far denser in comparisons than an export, so a threshold under a half would flood real runs.
            name, grid = COUNTERPARTS[column].value, np.arange(0.5, 0.86, 0.05)
            thresholds = best(thresholds, name, grid, lambda each, column=column: f1(each, column))  # type: ignore[misc]
    if np.isin(gold[:, 1:], range(_NOT_COMPARED)).sum() >= FEWEST_TO_TUNE // 4:
        # Each question costs a second pass, so the strictest of the thresholds that do about equally well is taken.
        tried = [replace(thresholds, counterpart=least) for least in _COUNTERPART_GRID]
        qualities = [fmean(f1(each, column) for column in present if column) for each in tried]
        thresholds = [each for each, f in zip(tried, qualities, strict=True) if f >= max(qualities) - _ABOUT_EQUAL][-1]
    return thresholds, {f"{COUNTERPARTS[column].value} F1": f1(thresholds, column) for column in present}
