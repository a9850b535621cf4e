"""Proposing names: cheap statistics and the gate choose the sentences, and the model tags the names in them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from comparand.catalog.catalog import Catalog
from comparand.catalog.folding import name_key
from comparand.catalog.homonyms import common_words, dictionary, is_everyday
from comparand.catalog.names import NameFinder, is_ordinary
from comparand.catalog.sample import Place, Sample, tokens_in
from comparand.catalog.spellings import abbreviates, is_misspelling

# Tokens for the gate and for the encoder. They bound the time whatever the size of the input.
_GATE_TOKENS, _TAGGER_TOKENS = 300_000, 20_000
# The share of the tagger's tokens for sentences around name-like words. The rest go by the gate alone.
_SHARE_FOR_TERMS = 0.8
_MOST_TERMS, _PLACES_OF_A_TERM = 1500, 40
_TERM = re.compile(r"[A-Za-zÀ-ɏ][A-Za-zÀ-ɏ\d&]+")
_MID_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z\d&]+")
# A word that the model takes for a name in fewer of its occurrences is an ordinary word.
_LEAST_TAGGED_SHARE = 0.4
_LONGEST_NAME, _MOST_DIGITS = 30, 6
# A name is completed by the words that follow this share of its mentions.
_LEAST_CONTINUED_SHARE = 0.6
_CONTINUATION = re.compile(r" ?(?:(?:&|(?i:and|of)) ?)?[- ]?([^\W\d_]{2,})")
_NAME_BEFORE, _NAME_AFTER = re.compile(r"(?:[a-z,] [A-Z]\w+|[A-Z]\w{4,}|[A-Z]{2})\s+$"), re.compile(r" [A-Z]\w")
_LEAST_ALONE_SHARE = 0.25


@dataclass(eq=False)
class Candidate:
    """A name with its mentions in the sample, which include those of its misspellings and short forms, `variants`.

    Of the few mentions that the model read, it `tagged` some as a name, and some of those as `compared`.
    """

    name: str
    places: list[Place] = field(default_factory=list)
    tagged: int = 0
    compared: int = 0
    variants: list[str] = field(default_factory=list)

    @cached_property
    def key(self) -> str:
        return name_key(self.name)


def propose(sample: Sample, known: Iterable[str] = ()) -> list[Candidate]:
    """The names in the sample, most mentioned first. `known` names are counted even if the model never tags them."""
    read = _worth_tagging(sample)
    found: dict[str, Candidate] = {}
    for names in sample.tagged(read):
        for each in names:
            name = " ".join(each.text.split()).strip("@#")
            if _may_be_name(name):
                candidate = found.setdefault(name_key(name), Candidate(name))
                candidate.tagged += 1
                candidate.compared += each.compared
    finder = NameFinder(Catalog({candidate.name: () for candidate in found.values()}))
    seen = Counter(mention.product for sentence in read for mention in finder.find(sentence))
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
    some = list({place.review: place for place in places}.values())[:sentences]
    return sum(any(tag.own for tag in tags) for tags in sample.tags_of(some)) / max(len(some), 1)


def _worth_tagging(sample: Sample) -> list[str]:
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
    chosen: dict[str, None] = {}
    spent = 0
    for queue, limit in ((by_term, share * _TAGGER_TOKENS), (by_gate, _TAGGER_TOKENS)):
        for text, place in queue:
            if spent < limit and text not in chosen and sample.is_readable(place):
                chosen[text] = None
                spent += tokens_in(text)
    return list(chosen)


def _terms(sample: Sample) -> dict[str, tuple[float, list[Place]]]:
    """Words that no dictionary has or that reviewers capitalise: how many uses of each are likely names, and a few."""
    used, capitalised = Counter[str](), Counter[str]()
    for review in sample.reviews:
        used.update(set(_TERM.findall(review.text.lower())))
        capitalised.update({word.lower() for word in _MID_SENTENCE.findall(review.text)})
    likeness = {
        word: capitalised[word] / count + (0.3 if word not in dictionary() else 0.1 * (word not in common_words()))
        for word, count in used.items()
    }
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


def _completions(sample: Sample, found: dict[str, Candidate]) -> Iterator[Candidate]:
    """Whole names for those that the model cut short or in two: "Halo" and "Top" are Halo Top."""
    for candidate in found.values():
        endings: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
        for place in candidate.places:
            if match := _CONTINUATION.match(sample.reviews[place.review].text, place.end):
                endings[name_key(match[1])].append(match)
        for word, matches in endings.items():
            usual = len(matches) >= max(3, _LEAST_CONTINUED_SHARE * len(candidate.places))
            capitalised = [match for match in matches if match[1][0].isupper()]
            if usual and (word in found or 3 * len(capitalised) >= len(matches)):
                name = candidate.name + (capitalised or matches)[0][0]
                if _may_be_name(name) and name_key(name) not in found:
                    yield Candidate(name, tagged=candidate.tagged, compared=candidate.compared)


def _usual_spelling(sample: Sample, candidate: Candidate) -> str:
    """The commonest spelling, weighted in favour of careful ones."""
    written = Counter(" ".join(sample.written(place).split()) for place in candidate.places)
    forms = sorted(form for form in written if name_key(form) == candidate.key)
    best = max(forms, key=lambda form: written[form] * _spelling_weight(form), default=candidate.name)
    return best.title() if best.islower() else best


def _spelling_weight(form: str) -> int:
    """A name has a capital in every word, but a long word in capitals is shouted."""
    words = [word for word in form.split() if word.lower() not in ("of", "and", "the")]
    careful = [not word.islower() and not (word.isupper() and len(word) > 4) for word in words]
    return 20 if all(careful) else 3 if any(careful) else 1


def _stands_alone(sample: Sample, candidate: Candidate) -> bool:
    """Whether the name is mentioned outside addresses, and is neither an ordinary word nor a piece of other names."""
    some = candidate.places[:_PLACES_OF_A_TERM]
    if not some or 2 * sum(map(sample.is_private, some[:5])) >= len(some[:5]):
        return False
    if len(some) < 5 or not (is_everyday(candidate.name) or candidate.name.lower() in dictionary()):
        return True
    # "Air" is in "Air Zenta", in "Bopbox Air" and in "fresh air", but is seldom a name by itself.
    alone = 0
    for review, start, end in some:
        text = sample.reviews[review].text
        joined = _NAME_AFTER.match(text, end) or _NAME_BEFORE.search(text, max(start - _LONGEST_NAME, 0), start)
        alone += not joined and not (is_everyday(candidate.name) and text[start:end].islower())
    return alone >= _LEAST_ALONE_SHARE * len(some)


def _without_variants(sample: Sample, candidates: list[Candidate], known: set[str]) -> list[Candidate]:
    """Give the mentions of a plural, a short form or a rare misspelling to the commoner name that it stands for."""
    kept: defaultdict[str, list[Candidate]] = defaultdict(list)
    merged = set()
    for each in candidates:
        may_be_typo = not is_ordinary(each.name.lower(), sample.model.words) and not is_everyday(each.name)
        for other in kept[each.key[0]] if each.key not in known else ():
            if abbreviates(each.name, other.name):
                other.variants.append(each.name)
            elif may_be_typo and len(other.places) >= 3 * len(each.places) and is_misspelling(each.key, other.key):
                other.variants += [each.name.lower()] if each.key != f"{other.key}s" else []
            elif each.key != f"{other.key}s":
                continue
            other.places = sorted(other.places + each.places)
            other.compared += each.compared
            merged.add(each)
            break
        else:
            kept[each.key[0]].append(each)
    return [each for each in candidates if each not in merged]
