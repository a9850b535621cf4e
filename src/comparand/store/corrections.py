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
# A spreadsheet may write thousands separators, or decimals.
_ROW = re.compile(r"([1-9][0-9]{0,2}(?:[.,'’\s][0-9]{3}){1,4}|[0-9]{1,15})(?:[.,]0*)?")
_MOST_NOTES = 20

_REVIEWS = """(
    SELECT review, r.source, r."row", s.digest, r.product, r.skip_reason
    FROM resolved.records r JOIN stored.reviews s USING (review)
)"""
_BY_PLACE = f"""
SELECT number, review, digest, product, skip_reason FROM wanted JOIN {_REVIEWS} USING (source, "row")
WHERE anchor IS NULL OR (anchor = digest AND skip_reason IS NULL)
QUALIFY row_number() OVER (PARTITION BY number ORDER BY skip_reason IS NOT NULL, review) = 1
"""
_BY_TEXT = f"""
SELECT source, review, digest, product, skip_reason FROM {_REVIEWS}
WHERE digest IN (SELECT anchor FROM wanted) ORDER BY review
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


class _Found(NamedTuple):
    review: int
    digest: str
    product: str | None
    skip_reason: str | None


@dataclass(frozen=True)
class Matches:
    """For each correction, its target and its review's digest, or why it cannot be applied."""

    targets: dict[Correction, Target]
    digests: dict[Correction, str]
    problems: dict[Correction, str]

    def notes(self) -> list[str]:
        notes = [
            f"The correction for row {each.row:.20} of {file_name(each.source) or 'the input':.200} is not applied: "
            + problem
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
    found = _find(connection, sources, corrections, anchors)
    for each in corrections:
        if each not in found:
            names = list(dict.fromkeys(source.source for source in manifest.sources))
            if each.key in anchors:
                matches.problems[each] = "the review that it was made for is no longer in the input."
            elif each.source in sources:
                matches.problems[each] = "it matches no review that this run kept."
            elif sum(file_name(name) == each.source or not each.source for name in names) > 1:
                matches.problems[each] = "it could mean several files. Name one as verdicts.csv does."
            else:
                matches.problems[each] = f"the run has no such file under that path. It has {quoted(names)}."
        else:
            review, matches.digests[each], product, skip_reason = found[each]
            target = _target(each, review, product, edit)
            if skip_reason:
                matches.problems[each] = f"that review was skipped ({skip_reason.replace('_', ' ')})."
            elif isinstance(target, str):
                matches.problems[each] = target
            else:
                matches.targets[each] = target
    return matches


def _find(
    connection: Connection, sources: Mapping[str, str], corrections: Sequence[Correction], anchors: Mapping[str, str]
) -> dict[Correction, _Found]:
    """Each correction's review. An anchored one whose row now has another text follows its own, to any file."""
    places = {each: (sources.get(each.source), _row_number(each.row)) for each in corrections}
    columns = {"number": "INTEGER", "source": "VARCHAR", "row": "BIGINT", "anchor": "VARCHAR"}
    wanted = ((number, *places[each], anchors.get(each.key)) for number, each in enumerate(corrections))
    create(connection, "wanted", columns, wanted)
    found = {corrections[number]: _Found(*review) for number, *review in tuples(connection, _BY_PLACE)}
    if not (moved := [each for each in places if each not in found and each.key in anchors]):
        return found
    by_text: defaultdict[str, dict[_Found, str]] = defaultdict(dict)
    for source, review, digest, product, skip_reason in tuples(connection, _BY_TEXT):
        by_text[digest][_Found(review, digest, product, skip_reason)] = source
    # Several reviewers may have written the same words, so corrections of different rows go to different reviews.
    taken, followed = set(found.values()), dict[object, _Found]()
    for each in sorted(moved, key=lambda each: places[each][1] or 0):
        (source, row), same = places[each], by_text[anchors[each.key]]
        origin = (file_name(each.source), row, anchors[each.key])
        if same:
            best = min(same, key=lambda one: (one.skip_reason is not None, one in taken, same[one] != source))
            found[each] = followed.setdefault(origin, best)
            taken.add(found[each])
    return found


def _row_number(written: str) -> int | None:
    return int(re.sub("[^0-9]", "", row[1])) if (row := _ROW.fullmatch(written)) else None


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
