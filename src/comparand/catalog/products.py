"""Which product each review is about, where the export does not say or says it in several ways."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Literal

from pydantic import BaseModel

from comparand.catalog.candidates import Candidate, is_often_compared, own_share, propose
from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import fold, name_key
from comparand.catalog.homonyms import dictionary
from comparand.catalog.names import NameFinder
from comparand.catalog.sample import NameModel, Place, Sample
from comparand.catalog.spellings import abbreviates, is_initials, starts_with
from comparand.records import Review

# The share of a name's mentions that must mean the reviewed product. A rival's name gets under a tenth. The product's
# own can get as little as this, if it is also a word or the name of the maker's earlier models.
_OWN_SHARE = 0.25
# Under this share, a name that is often compared may be one brand of many, unless this share of reviews mean it so.
_CLEAR_OWN_SHARE, _CLEAR_REVIEW_SHARE = 0.45, 0.1
# From the text alone, this many reviews and this share of them must name the product, twice as many as any other.
_LEAST_OWN_REVIEWS, _LEAST_OWN_REVIEW_SHARE, _LEAD = 3, 0.005, 2
_NAMES_TRIED, _MOST_SERIES, _SENTENCES_TO_CONFIRM = 4, 24, 48
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?"
    r"|enero|janeiro|janvier|januar|febrero|fevereiro|fevrier|februar|marzo|marco|mars|marz|a[bv]ril|mayo|maio?"
    r"|junio?|junho|juin|julio?|julho|juillet|agosto|aout|septiembre|setembro|septembre|octubre|outubro|octobre"
    r"|oktober|noviembre|novembr[eo]|diciembre|dezembro|decembre|dezember"
)
_SERIAL = re.compile(rf"\d+|(?<![a-z])(?:{_MONTH})(?![a-z])")
_EXTENSIONS = re.compile(r"(?:\.[A-Za-z\d]{2,7})?(?:\.(?:gz|bz2|xz|zst|zip))?$")


class InferredProduct(BaseModel, frozen=True):
    """The product of a source that has no product column, and what told it."""

    source: str | None
    product: str
    basis: Literal["file name", "text", "other files"]


class Products(BaseModel, frozen=True):
    """What completes the reviews' own `product`, and which other names discovery has ruled out.

    Attributes:
        inferred: The products of sources without a product column.
        spellings: The commonest spelling of each value of the product column, by its `name_key`.
        no_rivals: Names that were judged to be no rivals, so a report does not suggest adding them.
    """

    inferred: tuple[InferredProduct, ...] = ()
    spellings: dict[str, str] = {}
    no_rivals: tuple[str, ...] = ()

    def of(self, source: str | None, value: str | None) -> str | None:
        """The product of a review from `source` whose product column holds `value`."""
        if value and value.strip():
            return self.spellings.get(name_key(value), value)
        return next((each.product for each in self.inferred if each.source == source), None)

    def complete(self, review: Review) -> Review:
        product = self.of(review.source, review.product)
        return review if product == review.product else replace(review, product=product)

    @property
    def notes(self) -> list[str]:
        """A sentence for the user on each inference."""
        files: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for each in self.inferred:
            files[each.product, each.basis].append(PurePath(each.source or "the reviews").name)
        why = {"file name": "the file name", "text": "how the reviews use that name", "other files": "the other files"}
        return [
            f"The product of {names[0] if len(names) == 1 else f'{len(names)} files'} is taken to be {product}, "
            f"from {why[basis]}."
            for (product, basis), names in files.items()
        ]


def identify_products(
    model: NameModel, reviews: Iterable[Review], catalog: Catalog, earlier: Products | None = None
) -> Products:
    """The products of `reviews`, for an analysis with a given catalog. What `earlier` settled stays as it is."""
    sample = Sample(model, reviews)
    listed = [spelling for name, aliases in catalog.products.items() for spelling in (name, *aliases)]
    candidates = propose(sample, listed) if sample.unnamed_sources else []
    return products_in(sample, candidates, NameFinder(catalog), earlier or Products())


def products_in(sample: Sample, candidates: Sequence[Candidate], listed: NameFinder, earlier: Products) -> Products:
    spellings = dict(earlier.spellings)
    # Of spellings that are equally common, the one in mixed case.
    for value in sorted(sample.product_values, key=lambda v: (-sample.product_values[v], v.islower(), v.isupper(), v)):
        if key := name_key(value):
            spellings.setdefault(key, value)
    inferred = {each.source: each for each in earlier.inferred}
    new = [source for source in sample.unnamed_sources if source not in inferred]
    places = _places_by_source(sample, candidates, listed)

    for source, product in _by_file_name(sample, new, places).items():
        inferred[source] = InferredProduct(source=source, product=product, basis="file name")
    series: defaultdict[str, list[str | None]] = defaultdict(list)
    for source in new:
        if source not in inferred:
            series[_series(source)].append(source)
    settled = {_series(each.source): each.product for each in earlier.inferred}
    for name, sources in list(series.items())[:_MOST_SERIES]:
        if name not in settled and (found := _by_text(sample, sources, places)):
            inferred |= {source: InferredProduct(source=source, product=found, basis="text") for source in sources}
    rest = [source for source in new if source not in inferred]
    if rest and not inferred and len(series) > 1 and (found := _by_text(sample, rest, places)):
        inferred |= {source: InferredProduct(source=source, product=found, basis="text") for source in rest}

    products = {each.product for each in inferred.values()}
    for source in (source for source in rest if source not in inferred):
        # A file named after another product is not one of the rest, whatever its reviews fail to show.
        only = next(iter(products)) if len(products) == 1 and not _names_in(source, places) - products else None
        if found := settled.get(_series(source)) or only:
            inferred[source] = InferredProduct(source=source, product=found, basis="other files")
    return Products(inferred=tuple(inferred.values()), spellings=spellings, no_rivals=earlier.no_rivals)


_Places = Mapping[str, Mapping[str | None, list[Place]]]


def _places_by_source(sample: Sample, candidates: Sequence[Candidate], listed: NameFinder) -> _Places:
    """Each name's mentions in each source. Its longer and shorter forms count as the name."""
    places: dict[str, defaultdict[str | None, list[Place]]] = {}
    for candidate in candidates:
        name = listed.exactly(candidate.name)
        if name is None and not candidate.places:
            continue
        forms = (
            other
            for other in (places if name is None else ())
            if abbreviates(candidate.name, other) or abbreviates(other, candidate.name)
        )
        known = name or next(forms, candidate.name)
        if is_initials(known, candidate.name) and not listed.exactly(known):
            places[candidate.name], known = places.pop(known), candidate.name
        by_source = places.setdefault(known, defaultdict(list))
        for place in candidate.places:
            by_source[sample.reviews[place.review].source].append(place)
    return places


def _stem(source: str | None) -> str:
    return _EXTENSIONS.sub("", PurePath(source or "").name, count=1)


def _series(source: str | None) -> str:
    """What the monthly files and the pages of one export have in common: their path without dates and numbers."""
    return name_key(_SERIAL.sub("", fold(f"{PurePath(source or '').parent} {_stem(source)}")))


def _names_in(source: str | None, names: Iterable[str]) -> set[str]:
    """Those of `names` that the file's name holds, or else its folder's."""
    for part in (_stem(source), PurePath(source or "").parent.name):
        words = re.findall(r"[a-z]+|\d+|[^\W_]", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", part)))
        runs = {"".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
        if found := {name for name in names if name_key(name) in runs}:
            return {name for name in found if not any(starts_with(other, name) for other in found)}
    return set()


def _by_file_name(sample: Sample, sources: Sequence[str | None], places: _Places) -> dict[str | None, str]:
    """A name in the file's name is its product unless its reviews speak of that name as of another product."""
    named: defaultdict[frozenset[str], list[str | None]] = defaultdict(list)
    for source in sources:
        named[frozenset(_names_in(source, places))].append(source)
    found: dict[str | None, str] = {}
    unmentioned: dict[str | None, str] = {}
    for names, alike in named.items():
        mentions = {name: _within(places[name], alike) for name in sorted(names)}
        shares = {name: own_share(sample, some) for name, some in mentions.items()}
        best = max(shares, key=lambda name: shares[name] * len(mentions[name]), default=None)
        if best and shares[best] >= _OWN_SHARE:
            found |= dict.fromkeys(alike, best)
        elif best and len(names) == 1 and len(mentions[best]) < _LEAST_OWN_REVIEWS:
            unmentioned |= dict.fromkeys(alike, best)
    # With too few mentions to go by, a name still counts where the files are named after different products.
    if len({*found.values(), *unmentioned.values()}) > 1:
        found |= unmentioned
    # Beside "bopbox_reviews.csv", the file "wavora_reviews.csv" is Wavora's even if no review says so.
    patterns = {_series(source).replace(name_key(product), "([a-z]{4,})", 1) for source, product in found.items()}
    for source in named[frozenset()]:
        for pattern in sorted(pattern for pattern in patterns if "(" in pattern):
            match = re.fullmatch(pattern.replace("+", r"\+"), _series(source))
            if match and match[1] not in dictionary() and match[1] in re.findall("[a-z]+", fold(source or "")):
                found[source] = match[1].title()
    return found


def _by_text(sample: Sample, sources: Sequence[str | None], places: _Places) -> str | None:
    """The name that clearly most reviews of these sources use for the product that they review."""
    mentions = {name: _within(by_source, sources) for name, by_source in places.items()}
    counts = Counter({name: len({place.review for place in some}) for name, some in mentions.items()})
    wanted = set(sources)
    reviews = sum(each.source in wanted for each in sample.reviews)
    least = max(_LEAST_OWN_REVIEWS, _LEAST_OWN_REVIEW_SHARE * reviews)
    tried = [name for name, count in counts.most_common(_NAMES_TRIED) if count >= least]
    shares = {name: own_share(sample, mentions[name]) for name in tried}
    own = {name: share * counts[name] for name, share in shares.items()}
    best = max(own, key=own.__getitem__, default=None)
    if best is None or own[best] < least:
        return None
    # A wrong product reverses verdicts, so the winner is checked on more of its mentions.
    share = own_share(sample, mentions[best], _SENTENCES_TO_CONFIRM)
    clear = share >= _CLEAR_OWN_SHARE or share * counts[best] >= _CLEAR_REVIEW_SHARE * reviews
    if share < _OWN_SHARE or (not clear and is_often_compared(sample, mentions[best])):
        return None
    others = [own[name] for name in own if name != best and not (starts_with(name, best) or starts_with(best, name))]
    return best if own[best] >= _LEAD * max(others, default=0) else None


def _within(by_source: Mapping[str | None, list[Place]], sources: Iterable[str | None]) -> list[Place]:
    return sorted(place for source in sources for place in by_source.get(source, ()))
