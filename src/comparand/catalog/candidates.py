"""Proposing names: cheap statistics and the gate choose the sentences, and the model tags the names in them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, islice

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import name_key
from comparand.catalog.homonyms import GERMAN_DETERMINER, common_words, dictionary, is_everyday, is_written_as_word
from comparand.catalog.names import NameFinder, is_ordinary
from comparand.catalog.sample import Place, Sample, TaggedName, tokens_in
from comparand.catalog.spellings import SMALL_WORDS, abbreviates, is_initials, is_misspelling, loose_key

# Tokens for the gate and for the encoder. They bound the time whatever the size of the input.
_GATE_TOKENS, _TAGGER_TOKENS = 200_000, 16_000
# The share of the tagger's tokens for sentences around name-like words. The rest go by the gate alone.
_SHARE_FOR_TERMS = 0.8
_MOST_TERMS, _PLACES_OF_A_TERM = 1500, 20
_PLACES_CHECKED = 40
_TERM = re.compile(r"[A-Za-zÀ-ɏ][A-Za-zÀ-ɏ\d&]+")
_CAPITALISED = r"[A-ZÀ-Þ][A-Za-zÀ-ɏ\d&]+"
_MID_SENTENCE = re.compile(rf"(?:(?<=[a-zß-ɏ,] )|(?<=[a-z]['’])){_CAPITALISED}")
_GERMAN_NOUN = re.compile(f"{GERMAN_DETERMINER}({_CAPITALISED})")
# A French article or preposition, which the model may tag with the name: "d'Orvane".
_ELISION = re.compile(r"^(?:qu|[dl])['’]")
# A word that the model takes for a name in fewer of its occurrences is an ordinary word.
_LEAST_TAGGED_SHARE = 0.4
_LONGEST_NAME, _MOST_DIGITS = 30, 6
# A name is completed by the words that follow this share of its mentions.
_LEAST_CONTINUED_SHARE = 0.6
_CONTINUATION = re.compile(rf"(?:['’]| ?(?:& ?|(?i:{'|'.join(SMALL_WORDS)}) )?[- ]?)([^\W\d_]{{2,}})")
_CHINESE_CONTINUATION = re.compile(r"(?<=[\u3400-\u9fff])[\u3400-\u9fff]{1,4}")
_NAME_BEFORE, _NAME_AFTER = re.compile(r"(?:[a-z,] [A-Z]\w+|[A-Z]\w{4,}|[A-Z]{2})\s+$"), re.compile(r" [A-Z]\w")
_LEAST_ALONE_SHARE = 0.25


@dataclass(eq=False)
class Candidate:
    """A name with its mentions in the sample, which include those of its misspellings and short forms, `variants`.

    Of the few mentions that the model read, it `tagged` some as a name, and some of those as `compared` or as the
    reviewed product's `own`. In a language with no dictionary, a `common_noun` is mostly written as one.
    """

    name: str
    places: list[Place] = field(default_factory=list)
    tagged: int = 0
    compared: int = 0
    own: int = 0
    common_noun: bool = False
    variants: list[str] = field(default_factory=list)

    @cached_property
    def key(self) -> str:
        return name_key(self.name)

    @property
    def ordinary(self) -> bool:
        """Whether it is also a word of the language."""
        return self.common_noun or self.key in dictionary()

    @property
    def is_product(self) -> bool:
        """Whether the model mostly takes it for a product, and not for a place, a person or a shop."""
        return 2 * (self.compared + self.own) > self.tagged


def propose(sample: Sample, known: Iterable[str] = ()) -> list[Candidate]:
    """The names in the sample, most mentioned first. `known` names are counted even if the model never tags them."""
    read = _worth_tagging(sample)
    found: dict[str, Candidate] = {}
    for names in sample.tagged(read):
        for each in names:
            name = _ELISION.sub("", " ".join(each.text.split()).strip("@#'’"))
            if _may_be_name(name):
                candidate = found.setdefault(name_key(name), Candidate(name))
                candidate.tagged += 1
                candidate.compared += each.compared
                candidate.own += each.own
    finder = NameFinder(Catalog({candidate.name: () for candidate in found.values()}))
    seen = Counter(mention.product for sentence, _ in read for mention in finder.find(sentence))
    found = {key: each for key, each in found.items() if each.tagged >= _LEAST_TAGGED_SHARE * seen[each.name]}
    spelt = {key: name for name in known if (key := name_key(name))}
    for key, name in spelt.items():
        found.setdefault(key, Candidate(name))
    _locate(sample, found.values())
    if completed := list(_completions(sample, found)):
        found = {each.key: each for each in completed} | found
        _locate(sample, found.values())
    for key, candidate in found.items():
        candidate.name = spelt.get(key) or _usual_spelling(sample, candidate)
    kept = [each for key, each in found.items() if key in spelt or _stands_alone(sample, each)]
    return _without_variants(sample, sorted(kept, key=lambda each: (-len(each.places), each.name)), set(spelt))


def own_share(sample: Sample, places: Sequence[Place], sentences: int = 16) -> float:
    """The share of a name's mentions in which the model takes it for the reviewed product, from a few of them."""
    read = _some_tags(sample, places, sentences)
    return sum(any(tag.own for tag in tags) for tags in read) / max(len(read), 1)


def is_often_compared(sample: Sample, places: Sequence[Place]) -> bool:
    """Whether the model takes a name for a compared product in a third of its mentions, from a few of them."""
    read = _some_tags(sample, places, 9)
    return 3 * sum(any(tag.compared for tag in tags) for tags in read) >= len(read)


def _some_tags(sample: Sample, places: Sequence[Place], sentences: int) -> list[list[TaggedName]]:
    one_a_review = {place.review: place for place in places}.values()
    return sample.tags_of(list(islice(filter(sample.is_readable, one_a_review), sentences)))


def _worth_tagging(sample: Sample) -> list[tuple[str, Place]]:
    """A few of the likeliest comparisons for each name-like word, then the likeliest of any kind."""
    terms = _terms(sample)
    snippets: dict[str, dict[str, Place]] = {}
    left = _GATE_TOKENS
    for term, (_, places) in terms.items():
        if left > _GATE_TOKENS / 3:
            snippets[term] = {sample.snippet(place): place for place in places}
            left -= sum(map(tokens_in, snippets[term]))
    others: dict[str, Place] = {}
    for review in range(len(sample.reviews)):
        for span in sample.sentences(review) if left > 0 else ():
            others[sentence := sample.written(Place(review, *span))] = Place(review, 0, 0)
            left -= tokens_in(sentence)
    texts = [*others, *(text for some in snippets.values() for text in some)]
    chance = dict(zip(texts, sample.chances(texts), strict=True))

    ranked: list[tuple[float, str, Place]] = []
    for term, some in snippets.items():
        # Squared, since a word that is often in likely comparisons counts for more than one always in unlikely ones.
        weight = terms[term][0] * sum(chance[text] ** 2 for text in some) / len(some)
        best = sorted(some, key=lambda text: -chance[text])[: 2 + int(math.log2(1 + weight))]
        ranked += [(weight / (1 + rank), text, some[text]) for rank, text in enumerate(best)]
    by_term = [(text, place) for _, text, place in sorted(ranked, key=lambda each: -each[0])]
    by_gate = sorted(others.items(), key=lambda each: -chance[each[0]] / tokens_in(each[0]) ** 0.2)
    # Chinese has neither capitals nor spaces, so its names are found by the gate's sentences.
    spaced = sum(sentence.count(" ") > 0 and tokens_in(sentence) < len(sentence) / 2 + 2 for sentence in others)
    share = _SHARE_FOR_TERMS * max(spaced / max(len(others), 1), 0.25)
    chosen: dict[str, Place] = {}
    spent = 0
    for queue, limit in ((by_term, share * _TAGGER_TOKENS), (by_gate, _TAGGER_TOKENS)):
        for text, place in queue:
            if spent < limit and text not in chosen and sample.is_readable(place):
                chosen[text] = place
                spent += tokens_in(text)
    return list(chosen.items())


def _terms(sample: Sample) -> dict[str, tuple[float, list[Place]]]:
    """Words that no dictionary has or that reviewers capitalise: how many uses of each are likely names, and a few."""
    used, capitalised, nouns = Counter[str](), Counter[str](), Counter[str]()
    for review in sample.reviews:
        used.update(set(_TERM.findall(review.text.lower())))
        capitalised.update({word.lower() for word in _MID_SENTENCE.findall(review.text)})
        nouns.update(() if sample.has_dictionary else {word.lower() for word in _GERMAN_NOUN.findall(review.text)})

    def rarity(word: str) -> float:
        return 0.1 * (word not in common_words()) if word in dictionary() or not sample.has_dictionary else 0.3

    likeness = {word: (capitalised[word] - 4 * nouns[word]) / count + rarity(word) for word, count in used.items()}
    ranked = sorted((word for word in used if likeness[word] > 0.2), key=lambda w: (-used[w] * likeness[w] ** 2, w))
    places: dict[str, list[Place]] = {word: [] for word in ranked[:_MOST_TERMS]}
    wanted = set(places)
    for index, review in enumerate(sample.reviews):
        if present := wanted.intersection(_TERM.findall(review.text.lower())):
            for match in _TERM.finditer(review.text):
                if (word := match[0].lower()) in present:
                    present.remove(word)
                    places[word].append(Place(index, *match.span()))
                    if len(places[word]) == _PLACES_OF_A_TERM:
                        wanted.remove(word)
    return {word: (likeness[word] * used[word], some) for word, some in places.items() if some}


def _may_be_name(name: str) -> bool:
    digits = sum(map(str.isdigit, name))
    short = len(name_key(name)) < 2 and not name.isupper()
    return not short and len(name) <= _LONGEST_NAME and digits <= _MOST_DIGITS and any(map(str.isalpha, name))


def _locate(sample: Sample, candidates: Iterable[Candidate]) -> None:
    candidates = list(candidates)
    places = sample.find(candidate.name for candidate in candidates)
    for candidate in candidates:
        candidate.places = places[candidate.name]
        candidate.common_noun = not sample.has_dictionary and _is_common_noun(sample, candidate)


def _completions(sample: Sample, found: dict[str, Candidate]) -> Iterator[Candidate]:
    """Whole names for those that the model cut short or in two: "Halo" and "Top" are Halo Top."""
    for candidate in (each for each in found.values() if each.tagged or not each.common_noun):
        endings: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
        characters = Counter[str]()
        for review, _, end in candidate.places:
            if match := _CHINESE_CONTINUATION.match(sample.reviews[review].text, end):
                characters.update(accumulate(match[0]))
            elif match := _CONTINUATION.match(sample.reviews[review].text, end):
                endings[name_key(match[1]).removesuffix("s")].append(match)
        least = max(3, _LEAST_CONTINUED_SHARE * len(candidate.places))
        usual = sorted((each for each, count in characters.items() if count >= least), key=len)[-1:]
        for word, matches in endings.items():
            capitalised = [match for match in matches if match[1][0].isupper()]
            named = (
                word in found or f"{word}s" in found or 3 * len(capitalised) >= len(matches) or matches[0][0][0] in "'’"
            )
            if len(matches) >= least and named:
                usual.append(Counter(match[0] for match in capitalised or matches).most_common(1)[0][0])
        for name in (candidate.name + ending for ending in usual):
            if _may_be_name(name) and name_key(name) not in found:
                yield replace(candidate, name=name, variants=[])


def _usual_spelling(sample: Sample, candidate: Candidate) -> str:
    """The commonest spelling, weighted in favour of careful ones."""
    written = Counter(" ".join(sample.written(place).split()) for place in candidate.places)
    forms = sorted(form for form in written if name_key(form) == candidate.key)
    best = max(forms, key=lambda form: written[form] * _spelling_weight(form), default=candidate.name)
    return best.title() if best.islower() else best


def _spelling_weight(form: str) -> int:
    """A name has a capital in every word, but a long word in capitals is shouted."""
    words = [word for word in form.split() if word.lower() not in SMALL_WORDS]
    careful = [not word.islower() and not (word.isupper() and len(word) > 4) for word in words]
    return 20 if all(careful) else 3 if any(careful) else 1


def _is_common_noun(sample: Sample, candidate: Candidate) -> bool:
    some = candidate.places[:_PLACES_CHECKED]
    return 3 * sum(is_written_as_word(sample.reviews[review].text, *span) for review, *span in some) >= 2 * len(some)


def _stands_alone(sample: Sample, candidate: Candidate) -> bool:
    """Whether the name is mentioned outside addresses, and is neither an ordinary word nor a piece of other names."""
    some = candidate.places[:_PLACES_CHECKED]
    if not some or 2 * sum(map(sample.is_private, some[:5])) >= len(some[:5]):
        return False
    if len(some) < 5 or not (is_everyday(candidate.name) or candidate.ordinary):
        return True
    # "Air" is in "Air Zenta", in "Bopbox Air" and in "fresh air", but is seldom a name by itself.
    alone = 0
    for review, start, end in some:
        text = sample.reviews[review].text
        joined = _NAME_AFTER.match(text, end) or _NAME_BEFORE.search(text, max(start - _LONGEST_NAME, 0), start)
        alone += not joined and not (candidate.key in common_words() and text[start:end].islower())
    return alone >= _LEAST_ALONE_SHARE * len(some)


def _without_variants(sample: Sample, candidates: list[Candidate], known: set[str]) -> list[Candidate]:
    """Give the mentions of a plural, a short form or a rare misspelling to the commoner name that it stands for."""
    kept: defaultdict[str, list[Candidate]] = defaultdict(list)
    same = {loose_key(each.name): each for each in reversed(candidates) if each.key in known}
    merged = set()
    for each in candidates:
        other = same.setdefault(loose_key(each.name), each)
        if other is each:
            other = next((other for other in kept[each.key[0]] if _is_variant(sample, each, other)), each)
        if other is each or each.key in known:
            kept[each.key[0]].append(each)
            continue
        same[loose_key(each.name)] = other
        if each.key != f"{other.key}s":
            other.variants.append(each.name.lower() if is_misspelling(each.key, other.key) else each.name)
        other.places = sorted(other.places + each.places)
        other.tagged += each.tagged
        other.compared += each.compared
        other.own += each.own
        merged.add(each)
    return sorted((each for each in candidates if each not in merged), key=lambda each: -len(each.places))


def _is_variant(sample: Sample, name: Candidate, other: Candidate) -> bool:
    if is_initials(name.name, other.name):
        return True
    if name.ordinary or abbreviates(name.name, other.name):
        # A name that is never a product is not short for one that is.
        return not name.ordinary and (name.tagged < 3 or name.is_product or not other.is_product)
    if len(other.places) < 3 * len(name.places) or not is_misspelling(name.key, other.key):
        return False
    return not is_ordinary(name.name.lower(), sample.model.words) and not is_everyday(name.name)
