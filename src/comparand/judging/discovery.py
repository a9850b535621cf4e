"""Finding the rivals from how reviews use names, with no list of brands."""

import heapq
import math
import re
import zlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from rapidfuzz import process
from rapidfuzz.distance import OSA

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import name_key
from comparand.catalog.names import NameFinder, is_ordinary
from comparand.catalog.spellings import same_product
from comparand.model.models import Models
from comparand.model.outputs import NameUse, Reading
from comparand.records import Review
from comparand.text.language import LANGUAGES, review_language
from comparand.text.markup import plain
from comparand.text.sentences import split_sentences

SAMPLED_REVIEWS = 12_000
_SAMPLED_CHARACTERS = 2_000
_MOST_RIVALS, _MOST_PRODUCTS = 25, 200
# A word that the model takes for a name in fewer of its occurrences is an ordinary word.
_LEAST_NAMED_SHARE = 0.4
_LONGEST_NAME, _COMMON, _LEAST_OWN_SHARE = 30, 8, 0.75
# The model's slips grow with the sample, so a rival also needs this share of the top rival's comparisons.
_LEAST_OF_TOP = 0.04


@dataclass
class _Name:
    """How the sample uses one spelling, counted in reviews. `uses` leaves out the reviews of a product so named."""

    forms: Counter[str] = field(default_factory=Counter)
    uses: Counter[NameUse] = field(default_factory=Counter)
    by_product: Counter[tuple[str, NameUse]] = field(default_factory=Counter)
    at_home: int = 0
    listed: str | None = None
    """The spelling in the product column or `product`, if it is one of those."""

    @property
    def written(self) -> str:
        """The commonest spelling, though one with capitals needs only a quarter of the votes."""
        best = max(self.forms, key=lambda form: self.forms[form] * (1 if form.islower() else 3), default="")
        return self.listed or (best.title() if best.islower() else best)

    @property
    def count(self) -> int:
        return self.uses.total() + self.at_home


def discover(models: Models, reviews: Iterable[Review], product: str | None = None) -> Catalog:
    """A catalog of the reviewed products and their rivals, from a sample that is the same on every run."""
    sample = heapq.nsmallest(SAMPLED_REVIEWS, (_excerpt(review, product) for review in reviews))
    sentences = [
        (index, text[start:end])
        for index, (_, text, _) in enumerate(sample)
        if review_language(text) in LANGUAGES
        for start, end in split_sentences(text)
    ]
    passed = models.worth_reading([text for _, text in sentences])
    sentences = [each for each, passes in zip(sentences, passed, strict=True) if passes]
    readings = [reading for reading, _, _ in models.read([text for _, text in sentences])]
    names = _names(sentences, readings, [owner for _, _, owner in sample])
    for owner in [product] if product else _column_products(Counter(owner for _, _, owner in sample), names):
        names.setdefault(name_key(owner), _Name()).listed = owner.strip()
    names.pop("", None)

    least = 1 if len(sample) < 100 else 2 if len(sample) < 3000 else 3
    groups = _grouped(names.values(), models.words)
    own = [group for group in groups if group[0].listed or sum(name.at_home for name in group) >= least]
    least = max(least, round(_LEAST_OF_TOP * max((_used(group, NameUse.COMPARED) for group in groups), default=0)))
    rivals = [group for group in groups if group not in own and _is_rival(group, least)]
    chosen = sorted([*own, *rivals[:_MOST_RIVALS]], key=lambda group: -_used(group, NameUse.COMPARED))
    catalog = Catalog({group[0].written: _aliases(group) for group in chosen})
    finder = NameFinder(catalog, models.words)
    return Catalog(_with_typos(catalog, finder, (text for _, text, _ in sample)), _families(chosen, finder))


def _excerpt(review: Review, product: str | None) -> tuple[int, str, str]:
    """A repeatable lot, the text (both ends of a very long one), and the product."""
    text, half = "\n".join(review.fields().values()), _SAMPLED_CHARACTERS // 2
    if len(text) > _SAMPLED_CHARACTERS:
        text = f"{text[:half]}\n{text[-half:]}"
    return zlib.crc32(text.encode(errors="replace"), review.row), plain(text).text, product or review.product or ""


def _names(sentences: list[tuple[int, str]], readings: list[Reading], owners: list[str]) -> dict[str, _Name]:
    names: dict[str, _Name] = {}
    counted: set[tuple[int, str, NameUse]] = set()
    for (review, _), reading in zip(sentences, readings, strict=True):
        for span, use in reading.names:
            key = name_key(span.text)
            if len(key) < 2 or key.isdigit() or len(span.text) > _LONGEST_NAME:
                continue
            name = names.setdefault(key, _Name())
            name.forms[" ".join(span.text.split())] += 1
            if (review, key, use) not in counted:
                counted.add((review, key, use))
                if name_key(owners[review]).startswith(key):
                    name.at_home += 1
                else:
                    name.uses[use] += 1
                    name.by_product[owners[review], use] += 1
    finder = NameFinder(Catalog({name.written: () for name in names.values()}))
    seen = Counter(name_key(text[each.start : each.end]) for _, text in sentences for each in finder.find(text))
    names = {key: name for key, name in names.items() if name.forms.total() >= _LEAST_NAMED_SHARE * seen[key]}
    words = Counter(word for _, text in sentences for word in re.findall("[a-z]{5,}", text.lower()))
    common = [word for word, count in words.items() if count >= _COMMON and word not in names]

    def misspelt_word(key: str) -> bool:
        near = process.extract(key, common, scorer=OSA.distance, score_cutoff=1)
        return any(word[0] == key[0] and words[word] > 5 * seen[key] for word, _, _ in near)

    return {key: name for key, name in names.items() if not misspelt_word(key)}


def _column_products(owners: Counter[str], names: dict[str, _Name]) -> Iterator[str]:
    """The product column's values that serve as names. A title ("Sony MDR-XB50 earbuds") goes by its brand instead."""
    for owner, _ in owners.most_common(_MOST_PRODUCTS):
        key = name_key(owner)
        whole = names[key].count if key in names else 0
        brand = max((name.at_home for part, name in names.items() if part != key and key.startswith(part)), default=0)
        looks_like_name = owner[:1].isupper() and len(owner.split()) == 1 and len(owner) <= _LONGEST_NAME
        if (whole or looks_like_name) and 2 * whole >= brand:
            yield owner


def _grouped(names: Iterable[_Name], words: Container[str]) -> list[list[_Name]]:
    """Spellings of one product together, the one that names it first. Two reviewed products are never joined."""
    groups: list[list[_Name]] = []
    for name in sorted(names, key=lambda name: (not name.listed, -name.count, name.written)):
        heads = [] if name.listed else [group for group in groups if group[0].listed or group[0].count > 1]
        written = name.written
        least_common = math.inf if is_ordinary(written.lower(), words) else 3 * name.count
        matches = (each for each in heads if same_product(each[0].written, written, each[0].count >= least_common))
        if group := next(matches, None):
            group.append(name)
        else:
            groups.append([name])
    return sorted(groups, key=lambda group: -_used(group, NameUse.COMPARED))


def _used(group: list[_Name], use: NameUse) -> int:
    return sum(name.uses[use] for name in group)


def _is_rival(group: list[_Name], least: int) -> bool:
    """Not the product under another name, nor a host device or shop that is mostly just mentioned."""
    compared = _used(group, NameUse.COMPARED)
    return compared >= least and compared > _used(group, NameUse.OWN) and 3 * compared > _used(group, NameUse.MENTIONED)


def _aliases(group: list[_Name]) -> list[str]:
    """A rare spelling that holds the name ("Bose QC") is found by the name anyway."""
    head = name_key(group[0].written)
    return [name.written for name in group[1:] if name.count > 2 or not name_key(name.written).startswith(head)]


def _with_typos(catalog: Catalog, finder: NameFinder, texts: Iterable[str]) -> dict[str, list[str]]:
    """List the misspellings that the finder accepts, so that the user sees them."""
    products = {name: list(aliases) for name, aliases in catalog.products.items()}
    known = {name_key(spelling) for name, aliases in products.items() for spelling in (name, *aliases)}
    for text in texts:
        for mention in finder.find(text):
            written = text[mention.start : mention.end].lower()
            if not {name_key(written), name_key(written).removesuffix("s")} & known:
                known.add(name_key(written))
                products[mention.product].append(written)
    return products


def _families(groups: list[list[_Name]], finder: NameFinder) -> dict[str, list[str]]:
    """A name that a product's reviewers nearly always use for that product, such as its maker's, is no rival of it."""
    families: dict[str, list[str]] = {}
    for group in groups:
        uses: dict[str | None, Counter[NameUse]] = {}
        for (owner, use), count in sum((name.by_product for name in group), Counter()).items():
            uses.setdefault(finder.canonical(owner), Counter())[use] += count
        for other in groups:
            product, counts = other[0].written, uses.get(other[0].written, Counter())
            if other is not group and counts[NameUse.OWN] >= max(_COMMON, _LEAST_OWN_SHARE * counts.total()):
                families.setdefault(product, [product]).append(group[0].written)
    return families
