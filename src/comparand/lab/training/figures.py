"""The error rates that a model folder carries, and that the report shows its reader."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from comparand.lab.training.review_tuning import Outcome
from comparand.lab.training.sources import Split
from comparand.lab.training.tuning import dev_questions
from comparand.model.model import Model
from comparand.records import Against, Preferred

# A rate of fewer cases says nothing.
_FEWEST = 20


def sentence_outcomes(model: Model, splits: Sequence[Split]) -> Iterator[Outcome]:
    """On the fully labelled dev sentences."""
    asked, likely = dev_questions(model, splits)
    decisions = model.decide([question for question, _ in asked])
    for (_, verdicts), found, chance in zip(asked, decisions, likely, strict=True):
        for against, verdict in verdicts.items():
            decision = found.get(against) if chance >= model.thresholds.counterpart else None
            given, confidence = (decision.preferred, decision.confidence) if decision else (None, 0.0)
            yield Outcome(against, verdict.preferred, given, confidence)


def dev_figures(outcomes: Iterable[Outcome]) -> list[dict[str, Any]]:
    """Rates of right and wrong verdicts."""
    cases: dict[str, list[bool]] = {}

    def note(name: str, outcome: bool) -> None:
        cases.setdefault(name, []).append(outcome)

    for against, wanted, given, confidence in outcomes:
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
