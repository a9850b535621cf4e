"""A report of `scoring.score`, laid out for a terminal."""

from collections.abc import Iterator

from rich import box
from rich.table import Table

from comparand.evaluation.preference import CLASSES
from comparand.evaluation.scoring import Report

_MATCHES = {
    "exact": "Exact",
    "proportional": "Proportional",
    "binary": "Binary",
    "exact_string": "Exact, by string",
    "proportional_gold": "Proportional, of gold",
}
_AVERAGES = {label.lower(): label.value for label in CLASSES} | {"weighted": "Weighted average"}
_MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


def tables(task: str, report: Report) -> Iterator[Table]:
    """The tables of one task, `quintuples` or `preference`. Each score is followed by its 95% interval."""
    everything = report["all"]
    if task == "quintuples":
        rows = [(label, everything, match) for match, label in _MATCHES.items()]
        if "multi_tuple" in report:
            headline = ("exact", "proportional", "binary")
            rows += [(f"Multi-tuple {match}", report["multi_tuple"], match) for match in headline]
        title = "Quintuples: {sentences:,} sentences, {gold:,} gold tuples, {predicted:,} predicted"
        accuracy = ("Sentence accuracy", "sentence_accuracy")
    else:
        rows = [(label, everything, average) for average, label in _AVERAGES.items()]
        kinds = [kind for kind in ("implicit", "explicit") if kind in report]
        rows += [(f"Weighted, {kind}", report[kind], "weighted") for kind in kinds]
        title = "Preference: {sentences:,} sentences, {verdicts:,} verdicts"
        accuracy = ("Accuracy", "accuracy")

    table = _table(title.format(**everything), "", *_MEASURES.values())
    table.caption = f"{accuracy[0]}: {_cell(everything['scores'][accuracy[1]])}"
    for label, subset, prefix in rows:
        table.add_row(label, *(_cell(subset["scores"][f"{prefix}_{measure}"]) for measure in _MEASURES))
    yield table
    if "confusion" in everything:
        yield _confusion(everything["confusion"])
    if "differences" in everything:
        gaps = [(f"{label} F1", subset["differences"][f"{prefix}_f1"]) for label, subset, prefix in rows]
        table = _table("Against the baseline", "", "Difference", "p")
        for label, gap in (*gaps, (accuracy[0], everything["differences"][accuracy[1]])):
            table.add_row(label, "{value:+.2f} ({low:+.1f} to {high:+.1f})".format(**gap), f"{gap['p']:.3f}")
        yield table


def _confusion(counts: dict[str, dict[str, int]]) -> Table:
    table = _table("Confusion", "Gold \\ predicted", *counts)
    for gold, row in counts.items():
        table.add_row(gold, *(f"{count:,}" for count in row.values()))
    return table


def _table(title: str, first: str, *numbers: str) -> Table:
    table = Table(title=title, box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    table.title_justify = table.caption_justify = "left"
    table.caption_style = "none"
    table.add_column(first)
    for heading in numbers:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def _cell(estimate: dict[str, float]) -> str:
    """At most 17 characters, so that a table fits 80 columns."""
    low, high = (f"{estimate[end]:.1f}".replace("100.0", "100") for end in ("low", "high"))
    return f"{estimate['value']:.2f} ({low}-{high})"
