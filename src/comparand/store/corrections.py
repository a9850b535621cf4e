"""Matching a user's corrections to stored reviews and counterparts."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple

from comparand.records import Against, Preferred
from comparand.store.database import Connection, create, tuples
from comparand.store.edits import CatalogEdit, quoted
from comparand.store.manifest import Manifest
from comparand.text.redaction import redact_addresses

NOT_A_COMPARISON = "NO"
_ANSWERS = (*Preferred, NOT_A_COMPARISON)
_ROW = re.compile(r"([0-9]{1,15})(?:[.,]0*)?")
_MOST_NOTES = 20

# An anchored correction follows its review to whichever row now has that text, its own row first.
_FIND_REVIEWS = """
WITH found AS (
    SELECT number, review, 0 AS moved, digest FROM wanted JOIN stored.reviews USING (source, "row")
    WHERE anchor IS NULL OR anchor = digest
    UNION ALL
    SELECT number, review, 1, digest FROM wanted w JOIN stored.reviews r ON r.source = w.source AND r.digest = w.anchor
)
SELECT number, review, digest, product, skip_reason FROM found JOIN resolved.records USING (review)
QUALIFY row_number() OVER (PARTITION BY number ORDER BY skip_reason IS NOT NULL, moved, review) = 1
"""


@dataclass(frozen=True, slots=True)
class Correction:
    """A row of `corrections.csv`, as written.

    `counterpart` is a rival's name, `earlier` or `others`. `preferred` is CURRENT, OTHER, NONE, or NO for "not a
    comparison".
    """

    source: str
    row: str
    counterpart: str
    preferred: str

    @property
    def key(self) -> str:
        return json.dumps(astuple(self))

    @property
    def place(self) -> tuple[str, str, str]:
        return self.source, self.row, self.counterpart


class Target(NamedTuple):
    """The verdict that a correction is about."""

    review: int
    against: Against
    rival: str | None


@dataclass(frozen=True)
class Matches:
    """For each correction, its target and its review's digest, or why it cannot be applied."""

    targets: dict[Correction, Target]
    digests: dict[Correction, str]
    problems: dict[Correction, str]

    def notes(self) -> list[str]:
        notes = [
            f"The correction for row {each.row:.20} of {each.source or 'the input':.200} is not applied: {problem}"
            for each, problem in self.problems.items()
        ]
        more = len(notes) - _MOST_NOTES
        return notes[:_MOST_NOTES] + [f"{more:,} more corrections are not applied."] * (more > 0)


def match(
    connection: Connection,
    manifest: Manifest,
    edit: CatalogEdit,
    corrections: Sequence[Correction],
    anchors: Mapping[str, str],
) -> Matches:
    matches = Matches({}, {}, {})
    if not corrections:
        return matches
    sources = _sources_by_name(manifest)
    wanted = [
        (number, sources[each.source], int(row[1]), anchors.get(each.key))
        for number, each in enumerate(corrections)
        if each.source in sources and (row := _ROW.fullmatch(each.row))
    ]
    columns = {"number": "INTEGER", "source": "VARCHAR", "row": "BIGINT", "anchor": "VARCHAR"}
    create(connection, "wanted", columns, wanted)
    found = {number: review for number, *review in tuples(connection, _FIND_REVIEWS)}
    for number, each in enumerate(corrections):
        if each.source not in sources:
            names = list(dict.fromkeys(source.source for source in manifest.sources))
            matches.problems[each] = f"the run has no such file. It has {quoted(names)}."
        elif number not in found:
            matches.problems[each] = (
                "the review that it was made for is no longer in that file."
                if each.key in anchors
                else "it matches no review that this run kept."
            )
        else:
            review, matches.digests[each], product, skip_reason = found[number]
            target = _target(each, review, product, edit)
            if skip_reason:
                matches.problems[each] = f"that review was skipped ({skip_reason.replace('_', ' ')})."
            elif isinstance(target, str):
                matches.problems[each] = target
            else:
                matches.targets[each] = target
    return matches


def _target(correction: Correction, review: int, product: str | None, edit: CatalogEdit) -> Target | str:
    """What the correction is about, or what is wrong with it."""
    if correction.preferred.upper() not in _ANSWERS:
        return f"preferred is “{correction.preferred:.80}”. Expected CURRENT, OTHER, NONE or NO."
    if (kind := correction.counterpart.lower()) in (Against.EARLIER, Against.OTHERS):
        return Target(review, Against(kind), None)
    rival = edit.listed(correction.counterpart)
    if rival is None or rival == product:
        rivals = [name for name in edit.catalog.products if name != product]
        return f"the counterpart is “{correction.counterpart:.80}”. Expected {quoted(['earlier', 'others', *rivals])}."
    if edit.catalog.siblings(product, rival):
        return Target(review, Against.EARLIER, None)
    return Target(review, Against.RIVAL, rival)


def file_name(source: str) -> str:
    return re.split(r"[/\\]", source)[-1]


def _sources_by_name(manifest: Manifest) -> dict[str, str]:
    """A source may be named in full or redacted, by a file name that no other has, or not at all if it is alone."""
    names = dict.fromkeys(source.source for source in manifest.sources)
    short: defaultdict[str, list[str]] = defaultdict(list)
    for name in names:
        for form in {file_name(name), redact_addresses(name), ""}:
            short[form].append(name)
    return {form: only for form, (only, *more) in short.items() if not more} | {name: name for name in names}
