"""The error rates that a model folder carries, and that the report shows its reader."""

from collections.abc import Sequence
from typing import Any

from comparand.lab.training.sources import Split
from comparand.lab.training.tuning import dev_questions
from comparand.model.model import Model
from comparand.records import Against, Preferred

# A rate of fewer cases says nothing.
_FEWEST = 20


def dev_figures(model: Model, splits: Sequence[Split]) -> list[dict[str, Any]]:
    """Rates of right and wrong verdicts on the fully labelled dev sentences."""
    asked, likely = dev_questions(model, splits)
    rulings = model.rule([question for question, _ in asked])
    cases: dict[str, list[bool]] = {}

    def note(name: str, outcome: bool) -> None:
        cases.setdefault(name, []).append(outcome)

    for (_, verdicts), found, chance in zip(asked, rulings, likely, strict=True):
        for against, verdict in verdicts.items():
            kind = "a named rival" if against is Against.RIVAL else "an earlier version or unnamed competitors"
            ruling = found.get(against) if chance >= model.thresholds.counterpart else None
            if verdict.preferred:
                note(f"Comparisons with {kind} that are missed", ruling is None)
            if ruling:
                note(f"Verdicts on {kind} that are wrong", ruling.preferred is not verdict.preferred)
            if ruling and against is Against.RIVAL:
                opposite = {ruling.preferred, verdict.preferred} == {Preferred.CURRENT, Preferred.OTHER}
                note("Verdicts on a named rival with the winner reversed", opposite)
            if ruling and 0.85 <= ruling.confidence <= 0.95:
                note("Verdicts of confidence about 0.9 that are right", ruling.preferred is verdict.preferred)
    return [
        {"name": name, "value": round(100 * sum(outcomes) / len(outcomes), 1), "on": f"{len(outcomes)} dev cases"}
        for name, outcomes in sorted(cases.items())
        if len(outcomes) >= _FEWEST
    ]
