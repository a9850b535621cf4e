"""Finding the reviewed products and their rivals from how reviews use names, with no list of brands."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from comparand.catalog.candidates import Candidate, is_often_compared, propose
from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import name_key
from comparand.catalog.grouping import (
    Group,
    attach_own_names,
    commonest_values,
    names_in_values,
    reviewed_products,
)
from comparand.catalog.homonyms import is_everyday
from comparand.catalog.joining import Pairings, join_rivals
from comparand.catalog.names import NameFinder
from comparand.catalog.products import Products, products_in
from comparand.catalog.sample import NameModel, Place, Sample
from comparand.catalog.spellings import abbreviates
from comparand.catalog.trial import RivalJudge, Trial, hold, trial_of
from comparand.records import Review

_MOST_TRIALS, _MOST_RIVALS, _QUOTES = 48, 25, 3
# A name is tied to one of several products if this many of its mentions, and this share, are in its reviews.
_LEAST_TIED, _TIED_SHARE = 10, 0.95
_SUSPICION = 0.2


@dataclass(frozen=True, slots=True)
class Quote:
    """The words around a name, with e-mail addresses and phone numbers redacted."""

    text: str
    source: str | None
    row: int


@dataclass(frozen=True, slots=True)
class NameEvidence:
    """Why a name is a rival, or is not. The counts are of sampled reviews of other products.

    Attributes:
        reviews: The reviews that name it.
        judged: How many of those the model read.
        compared: How many of the judged ones compare with it.
        comparing: The estimate of how many of `reviews` compare with it.
        quotes: For a rival, reviews that compare with it; for a rejected name, ones that do not.
    """

    name: str
    aliases: tuple[str, ...]
    reviews: int
    judged: int
    compared: int
    comparing: int
    quotes: tuple[Quote, ...]

    @property
    def share(self) -> float:
        """The estimated share of its reviews that compare with it."""
        return self.comparing / max(self.reviews, 1)


@dataclass(frozen=True, slots=True)
class Discovery:
    """A proposed catalog with its evidence.

    Attributes:
        catalog: The reviewed products and the rivals, the most compared first.
        products: Each review's product, where the export lacks it or spells it in several ways.
        rivals: The evidence for each rival, the most compared first. A reviewed product may be one.
        rejected: The names that were judged and are too seldom compared, the most mentioned first.
        reviews: The number of reviews in the input.
        sampled: How many of them the counts are taken from.
    """

    catalog: Catalog
    products: Products
    rivals: tuple[NameEvidence, ...]
    rejected: tuple[NameEvidence, ...]
    reviews: int
    sampled: int


def discover(model: NameModel, judge: RivalJudge, reviews: Iterable[Review], product: str | None = None) -> Discovery:
    """Propose names, and keep those that the judge finds compared. The same reviews always give the same result.

    `product` is the product of every review, in place of their own.
    """
    sample = Sample(model, reviews)
    given = [product.strip()] if product and product.strip() else []
    candidates = propose(sample, names_in_values(given or commonest_values(sample.product_values)[::-1]) + given)
    products = Products() if given else products_in(sample, candidates, NameFinder(Catalog()), Products())
    values = [given[0] if given else products.of(review.source, review.product) for review in sample.reviews]
    certain = {*given, *(each.product for each in products.inferred)}
    counted = {candidate.key for candidate in candidates}
    candidates += [Candidate(name) for name in sorted(certain) if name_key(name) not in {*counted, ""}]

    reviewed = reviewed_products(values, candidates, certain)
    by_name = {group.name: group for group in reviewed}
    heads = NameFinder(Catalog(dict.fromkeys(by_name, ())))
    names = {value: heads.canonical(value) for value in set(values)}
    owners = [by_name.get(names[value] or "") for value in values]
    pairings = Pairings(sample, candidates)
    makers = pairings.makers()
    others = attach_own_names(sample, reviewed, candidates, owners, makers)

    least = 1 if len(sample.reviews) < 100 else 2 if len(sample.reviews) < 3000 else 3
    siblings = [sibling for group in reviewed for sibling in group.siblings]
    compared = [group for group in others if group.members[0].compared]
    trials = _trials(sample, [*reviewed, *compared], owners, least)
    sizes = Counter(owners)
    for group, trial in trials.items():
        trial.suspicion = 0 if group.reviewed else _suspicion(group.members[0], owners, sizes, pairings)
    hold(sample, judge, list(trials.values()), _own_mentions(reviewed, owners), least)

    passed = [group for group, trial in trials.items() if trial.passed]
    # A full name may fall short by itself, where reviewers mostly compare with its short form.
    full = [group for group in trials if group not in passed and group.name[1:].islower()]
    passed += [group for group in full if any(abbreviates(short.name, group.name) for short in passed)]
    joined = join_rivals(passed, pairings, fixed={*reviewed, *siblings})
    by_member = {group.members[0]: trial for group, trial in trials.items()}
    evidence = {group: _evidence(sample, group, by_member, rival=True) for group in joined}
    ranked = sorted(joined, key=lambda group: (-evidence[group].comparing, -evidence[group].reviews, group.name))
    rivals = [group for group in ranked if evidence[group].comparing >= least][:_MOST_RIVALS]
    kept = {member for group in (*rivals, *reviewed, *siblings) for member in group.members}
    failed = [group for group, trial in trials.items() if trial.uses and group.members[0] not in kept]
    rejected = [_evidence(sample, group, by_member, rival=False) for group in failed]
    models = [group for group in siblings if group.members[0] in makers and _worth_listing(sample, group, least)]
    # The first word of a title ("IPX7 earbuds") is no brand if other products' reviewers use it as a word.
    words = {group for group, trial in trials.items() if trial.is_no_name and group.name not in names}
    catalog = _catalog([*rivals, *(group for group in reviewed if group not in words), *models], reviewed)
    unlisted = [group for group in (*failed, *siblings) if group.name not in catalog.products]
    no_rivals = [group for group in unlisted if group in siblings or not trials[group].passed]
    return Discovery(
        catalog=catalog,
        products=products.model_copy(update={"no_rivals": tuple(sorted({group.name for group in no_rivals}))}),
        rivals=tuple(evidence[group] for group in rivals),
        rejected=tuple(sorted(rejected, key=lambda each: (-each.reviews, each.name))),
        reviews=sample.total,
        sampled=len(sample.reviews),
    )


def _worth_listing(sample: Sample, sibling: Group, least: int) -> bool:
    """An everyday word would be found where it is no name."""
    name = sibling.members[0]
    frequent = name.compared > 0 and len(name.places) >= least
    return frequent and not is_everyday(name.name) and is_often_compared(sample, name.places)


def _suspicion(
    name: Candidate, owners: Sequence[Group | None], sizes: Counter[Group | None], pairings: Pairings
) -> float:
    """A variety is now and then written after its product's name, or only that product's reviewers know it.

    A genre or a part is written as a common noun.
    """
    [(owner, count)] = Counter(owners[place.review] for place in name.places).most_common(1)
    tied = count >= max(_LEAST_TIED, _TIED_SHARE * len(name.places)) and 2 * sizes[owner] <= len(owners)
    follows = owner is not None and any(pairings.follows(name, member) for member in owner.members)
    return _SUSPICION * (2 if follows else tied or name.common_noun)


def _own_mentions(reviewed: Sequence[Group], owners: Sequence[Group | None]) -> dict[int, list[Place]]:
    """Where each sampled review names its own product."""
    own: dict[int, list[Place]] = {}
    for group in reviewed:
        for place in group.places:
            if owners[place.review] is group:
                own.setdefault(place.review, []).append(place)
    return own


def _trials(sample: Sample, groups: Sequence[Group], owners: Sequence[Group | None], least: int) -> dict[Group, Trial]:
    """A trial for each of the most promising groups, of its mentions in the reviews of unrelated products."""
    trials: list[tuple[float, Group, Trial]] = []
    products = {owner for owner in owners if owner}
    for group in groups:
        related = {group, *group.siblings, *(product for product in products if group in product.siblings)}
        places = sample.unpasted(place for place in group.places if owners[place.review] not in related)
        if len(places) >= max(least - 1, 1):
            trial, expected = trial_of(sample, places)
            name = group.members[0]
            compared = 1 if group.reviewed else (name.compared + 1) / (name.tagged + 1)
            trials.append((expected * compared, group, trial))
    best = sorted(trials, key=lambda each: (-each[0], each[1].name))[:_MOST_TRIALS]
    return {group: trial for _, group, trial in best}


def _catalog(groups: Iterable[Group], reviewed: Sequence[Group]) -> Catalog:
    listed = dict.fromkeys(groups)
    families = {
        group.name: list(dict.fromkeys([group.name, *(each.name for each in group.siblings if each in listed)]))
        for group in reviewed
        if group in listed
    }
    return Catalog(
        {group.name: group.aliases for group in listed},
        {name: members for name, members in families.items() if len(members) > 1},
    )


def _evidence(sample: Sample, group: Group, by_member: Mapping[Candidate, Trial], *, rival: bool) -> NameEvidence:
    trials = [by_member[member] for member in group.members if member in by_member]
    # A review that has two of the names is in two trials.
    places = {place.review for member in group.members for place in member.places}
    total = sum(trial.reviews for trial in trials)
    reviews = min(total, len(places))
    answers = [pair for trial in trials for pair in trial.answers()]
    quoted = {sample.quote(place): sample.reviews[place.review] for place, yes in answers if yes == rival}
    return NameEvidence(
        name=group.name,
        aliases=tuple(group.aliases),
        reviews=reviews,
        judged=len(answers),
        compared=round(sum(trial.share * len(trial.uses) for trial in trials)),
        comparing=round(sum(trial.estimate for trial in trials) * reviews / total),
        quotes=tuple(Quote(text, review.source, review.row) for text, review in list(quoted.items())[:_QUOTES]),
    )
