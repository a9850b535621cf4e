"""The reviewed products, with their short forms, their initials and their makers' other models."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from comparand.catalog.candidates import Candidate, is_often_compared, own_share
from comparand.catalog.folding import name_key
from comparand.catalog.homonyms import common_words, dictionary
from comparand.catalog.names import opening
from comparand.catalog.sample import Place, Sample
from comparand.catalog.spellings import abbreviates, ends_with, is_initials, starts_with
from comparand.text.language import language_of

_MOST_PRODUCTS, _LONGEST_PRODUCT_NAME = 200, 4
# The share of a name's mentions in a product's reviews that must mean that product, to be its alias or its sibling.
_OWN_SHARE_OF_ALIAS, _OWN_SHARE_OF_SIBLING = 0.75, 0.55
# A word of the product's own name needs less.
_OWN_SHARE_OF_PART = 0.25
_LEAST_MENTIONS, _NAMES_TRIED = 8, 14
_LEADING_NOISE = re.compile(r"^(?:\W*[【(\[].*?[】)\]])?\W*(?:(?:19|20)\d\d )?")


@dataclass(eq=False)
class Group:
    """The spellings of one product. `name` is fixed for a reviewed product, and chosen from the members otherwise."""

    members: list[Candidate]
    reviewed: bool = False
    siblings: list["Group"] = field(default_factory=list)

    @property
    def places(self) -> list[Place]:
        return sorted(place for member in self.members for place in member.places)

    @property
    def name(self) -> str:
        first, *others = self.members
        if self.reviewed:
            return first.name
        best = max(self.members, key=lambda member: len(member.places))
        # The full name, unless hardly anyone writes it; but the maker, if it is written with several models.
        fuller = [each for each in self.members if is_initials(best.name, each.name) and len(each.places) > 1]
        fuller += [e for e in self.members if starts_with(e.name, best.name) and 2 * len(e.places) > len(best.places)]
        if fuller:
            return max(fuller, key=lambda member: len(member.places)).name
        model_is_known = 3 * len(first.places) < len(best.places) and len(others) < 3
        return best.name if model_is_known or starts_with(best.name, first.name) else first.name

    @property
    def aliases(self) -> list[str]:
        """The other spellings, without those that a shorter one finds anyway ("Bopbox Pro" beside "Bopbox")."""
        name, names = self.name, [member.name for member in self.members]
        needed = [each for each in names if each != name and not any(_opens(each, other) for other in names)]
        return needed + [variant for member in self.members for variant in member.variants]


def _opens(name: str, part: str) -> bool:
    return starts_with(name, part) and not name[len(part) : len(part) + 1].isalpha()


def names_in_values(values: Iterable[str]) -> list[str]:
    """What to count in the text for these values of a product column: the short ones, and each one's first word."""
    cleaned = [_LEADING_NOISE.sub("", value) for value in values]
    brands = [word for value in cleaned for word in value.split()[:1] if _looks_like_name(word, strict=True)]
    return [*brands, *(value for value in values if len(value.split()) <= _LONGEST_PRODUCT_NAME)]


def commonest_values(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda value: (-counts[value], value))[:_MOST_PRODUCTS]


def _looks_like_name(value: str, *, strict: bool = False) -> bool:
    """Not an id or a category, by its form alone. `strict` does not trust a capital on an everyday word."""
    if not re.fullmatch(r"[A-Za-zÀ-ɏ][A-Za-zÀ-ɏ&'’.+ -]*\d{0,3}", value):
        return False
    return value.lower() not in dictionary() or (value[0].isupper() and not strict)


def reviewed_products(values: Sequence[str | None], candidates: Sequence[Candidate], given: set[str]) -> list[Group]:
    """A group for each product value that serves as a name. A title ("Zenta Z4 earbuds") goes by its brand instead.

    `values` has the product of each sampled review. Those in `given` are the user's own or inferred, and always serve.
    """
    by_key = {candidate.key: candidate for candidate in candidates}
    names = [each for each in candidates if each.tagged or (_is_name(each) and not each.ordinary)]
    brands: dict[str, Candidate | None] = {}
    for value in commonest_values(Counter(filter(None, values))):
        cleaned = _LEADING_NOISE.sub("", value)
        parts = [each for each in names if name_key(cleaned).startswith(each.key) and starts_with(cleaned, each.name)]
        if not parts and len(value.split()) > 1:
            # Titles in Spanish, Portuguese and French open with the kind of product: "Cafeteira Zenta Z4".
            words = set(map(name_key, opening(cleaned).split()))
            parts = [each for each in names if each.key in words and each.is_product and not each.ordinary]
        brands[value] = max(parts, key=lambda each: len(each.places), default=None)
    shared = Counter(brands.values())

    def goes_by_brand(value: str, whole: Candidate, brand: Candidate) -> bool:
        if brand.places and 2 * len(whole.places) >= len(brand.places):
            return False
        at_home = {
            each: sum(values[place.review] == value for place in each.places)
            for each in names
            if each is brand or ends_with(value, each.name)
        }
        # What other products' reviews say of a brand is not about its one product here, unless that is called by name.
        called_by_name = max(at_home.values()) > max(at_home[brand], _LEAST_MENTIONS)
        return shared[brand] > 1 or (len(brand.places) - at_home[brand] >= _LEAST_MENTIONS and not called_by_name)

    heads: dict[Candidate, None] = {}
    for value, brand in brands.items():
        whole = by_key.get(name_key(value))
        if whole and (value in given or (not goes_by_brand(value, whole, brand) if brand else _is_name(whole))):
            heads[whole] = None
        elif brand:
            heads[brand] = None
    return [Group([head], reviewed=True) for head in heads]


def _is_name(candidate: Candidate) -> bool:
    return bool(candidate.tagged) or _looks_like_name(candidate.name)


def attach_own_names(
    sample: Sample,
    products: list[Group],
    candidates: Sequence[Candidate],
    owners: Sequence[Group | None],
    makers: Mapping[Candidate, Candidate],
) -> list[Group]:
    """Give the reviewed products their other spellings and their siblings. Returns a group for each other name.

    `owners` is the product of each sampled review.
    """
    heads = {group.members[0] for group in products}
    free = {each: Group([each]) for each in candidates if each not in heads and each.places and _is_name(each)}
    at_home = {each: Counter(owners[place.review] for place in each.places) for each in (*heads, *free)}
    titles: dict[Group | None, set[str]] = {}
    for review, owner in zip(sample.reviews, owners, strict=True):
        titles.setdefault(owner, set()).add(review.product or "")

    for product in products:
        name = product.name
        parts = [each for each in free if starts_with(name, each.name) or ends_with(name, each.name)]
        parts = [each for each in parts if sum(_is_part(each.name, other.name) for other in products) == 1]
        # Of "Zenta Chat", reviewers use one word for the product. The other is its maker or its kind.
        for rank, each in enumerate(sorted(parts, key=lambda each: -at_home[each][product])):
            home = [place for place in each.places if owners[place.review] is product]
            meant = len(home) < _LEAST_MENTIONS or own_share(sample, home) >= _OWN_SHARE_OF_PART
            if rank == 0 and meant and (each.tagged or not each.ordinary):
                product.members.append(free.pop(each).members[0])
            elif each.tagged and starts_with(name, each.name):
                product.siblings.append(free[each])
    for each in list(free):
        forms = [group for group in products if _is_form(each.name, group)]
        titled = [g for g in products if any(_in_opening(each, title) for title in titles.get(g, ()))]
        # A title also lists parts and features, and a lone letter is found in too much else.
        forms = forms or (titled if len(each.key) > 1 and (each.is_product or not each.tagged) else [])
        if len(forms) == 1 and (each.tagged or not each.ordinary):
            forms[0].members.append(free.pop(each).members[0])

    pairs = [(count, each, owner) for each, counts in at_home.items() for owner, count in counts.items() if owner]
    pairs = [pair for pair in pairs if pair[1] not in pair[2].members and (pair[1] in free or pair[1] in heads)]
    for count, each, owner in sorted(pairs, key=lambda pair: (-pair[0], pair[1].name, pair[2].name))[:_NAMES_TRIED]:
        group = free.get(each) or next(group for group in products if each in group.members)
        if count < _LEAST_MENTIONS or group is owner:
            continue
        share = own_share(sample, [place for place in each.places if owners[place.review] is owner])
        # Among several products, a name that is mostly in one product's reviews needs less proof.
        concentrated = len(products) > 1 and 2 * count > len(each.places)
        away = [place for place in each.places if owners[place.review] not in (owner, group, None)]
        # What other products' reviewers name without comparing is a flavour or a feature that those have too.
        if share >= _OWN_SHARE_OF_SIBLING and len(away) >= _LEAST_MENTIONS / 2 and not is_often_compared(sample, away):
            continue
        # A brand that a shop writes in Latin letters nearly always has another name in Chinese.
        translated = all(language_of(member.name) != language_of(each.name) for member in owner.members)
        enough = _OWN_SHARE_OF_PART if translated else _OWN_SHARE_OF_SIBLING
        if each in free and share >= (enough if concentrated else _OWN_SHARE_OF_ALIAS):
            owner.members.append(free.pop(each).members[0])
        elif share >= _OWN_SHARE_OF_SIBLING:
            owner.siblings.append(group)

    for each in list(free):
        if maker := next((group for group in products if makers.get(each) in group.members), None):
            # Alone in its export, a product's other models are compared with it. Among others, they share its brand.
            if len(products) == 1 or each.key in common_words() or not each.is_product:
                maker.siblings.append(free[each])
            else:
                maker.members.append(free.pop(each).members[0])
    for product in products:
        models = [group.members[0] for group in product.siblings if group.members[0] in makers]
        product.siblings += [free[each] for each in free if any(starts_with(each.name, one.name) for one in models)]
        # A sibling of one product may since have proved to be a name of another.
        product.siblings = [group for group in product.siblings if group.reviewed or group.members[0] in free]
    return list(free.values())


def _is_part(part: str, name: str) -> bool:
    return starts_with(name, part) or ends_with(name, part)


def _is_form(name: str, product: Group) -> bool:
    if abbreviates(name, product.name) or abbreviates(product.name, name):
        return True
    return any(starts_with(name, member.name) for member in product.members)


def _in_opening(candidate: Candidate, title: str) -> bool:
    """Whether the name is among the words of a long title that say what the product is."""
    words = opening(title).split()
    return len(title.split()) > _LONGEST_PRODUCT_NAME and any(
        name_key(word) == candidate.key or starts_with(word, candidate.name) for word in words
    )
