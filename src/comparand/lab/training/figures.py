"""The error rates that a model folder carries, and that the report shows its reader."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from comparand.lab.training.review_tuning import Outcome
from comparand.lab.training.sources import Split
from comparand.lab.training.tuning import dev_questions
from comparand.model.model import Model
from comparand.records import Against, Preferred
from comparand.text.language import review_language

# A rate of fewer cases says nothing.
_FEWEST = 20


def sentence_outcomes(model: Model, splits: Sequence[Split]) -> Iterator[Outcome]:
    """On the fully labelled dev sentences."""
    asked, likely = dev_questions(model, splits)
    decisions = model.decide([question for question, _ in asked])
    for (question, verdicts), found, chance in zip(asked, decisions, likely, strict=True):
        for against, verdict in verdicts.items():
            decision = found.get(against) if chance >= model.thresholds.counterpart else None
            given, confidence = (decision.preferred, decision.confidence) if decision else (None, 0.0)
            yield Outcome(against, verdict.preferred, given, confidence, question.text)


def dev_figures(outcomes: Iterable[Outcome], languages: Sequence[str]) -> list[dict[str, Any]]:
    """Rates of right and wrong verdicts. A model of several languages gets them for each."""
    if len(languages) == 1:
        return _rates(outcomes)
    spoken: defaultdict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        spoken[review_language(outcome.text, taught=languages)].append(outcome)
    return [rate | {"languages": [language]} for language in languages for rate in _rates(spoken[language])]


def _rates(outcomes: Iterable[Outcome]) -> list[dict[str, Any]]:
    cases: dict[str, list[bool]] = {}

    def note(name: str, outcome: bool) -> None:
        cases.setdefault(name, []).append(outcome)

    for against, wanted, given, confidence, _ in outcomes:
        kind = "a named rival" if against is Against.RIVAL else "an earlier version or unnamed competitors"
        if wanted:
            note(f"Comparisons with {kind} that are missed", given is None)
        if given:
            note(f"Verdicts on {kind} that are wrong", given is not wanted)
        if given and against is Against.RIVAL:
            opposite = {given, wanted} == {Preferred.CURRENT, Preferred.OTHER}
            note("Verdicts on a named rival with the winner reversed", opposite)
        if given and 0.85 <= confidence <= 0.95:
            note("Verdicts of confidence about 0.9 that are right", given is wanted)
    return [
        {"name": name, "value": round(100 * sum(flags) / len(flags), 1), "on": f"{len(flags)} dev cases"}
        for name, flags in sorted(cases.items())
        if len(flags) >= _FEWEST
    ]
