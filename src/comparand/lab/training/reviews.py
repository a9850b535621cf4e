"""Labelled whole reviews to what the network is shown and what it should answer."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from tokenizers import Tokenizer

from comparand.corpora.examples import Example, Rival
from comparand.lab.training.augmentation import mirrored
from comparand.lab.training.targets import NO_COMPARISON, Instance, Verdicts, covering, sentence_instance
from comparand.model.encoding import Tokens, encode_questions, encode_sentences
from comparand.records import Against
from comparand.text.masking import Entity, Question
from comparand.text.sentences import split_sentences

Asked = tuple[Question, Verdicts]

# A rare topic still shapes the reasons' vectors, but the head is not trusted to name it.
_FEWEST_TO_LEARN, _FEWEST_TO_NAME = 4, 25
_SHORT = 110
_POINTS_AT_PRODUCT = re.compile(
    r"\b(this|these|it|its|you|your|they|them|here|app|es[st]?[ea]s?|aqu[ií]|ustedes|vocês|vcs"
    r"|ce|cet|cette|ici|vous|ils|appli|diese[mnrs]?|hier|ihr|euch)\b|[这此本你它]",
    re.I,
)
_UPDATES = ("UPDATE: ", "Update: ", "EDIT: ", "Edit: ", "edit - ", "Update after a month: ", "[Updated] ", "**Edit** ")
# Per review shown: the share that also gives a sentence to the reading pass, and that gets an update made of another.
_SENTENCE_SHARE, _UPDATE_SHARE = 0.4, 0.02


@dataclass(frozen=True)
class Topics:
    """The classes of the topic head, in order, each with its number of training reasons."""

    counts: dict[str, int]

    @classmethod
    def of(cls, reviews: Iterable[Example], known: Mapping[str, int]) -> "Topics":
        """The `known` classes, then the topics that the reviews add."""
        seen = Counter(r.topic for each in reviews for verdict in each.verdicts for r in verdict.reasons or ())
        added = {topic: count for topic, count in seen.most_common() if topic and count >= _FEWEST_TO_LEARN}
        added.pop("other", None)
        counts = {topic: max(known.get(topic, 0), added.get(topic, 0)) for topic in {**known, **added}}
        return cls(counts or ({"other": 0} if seen else {}))

    @property
    def given_out(self) -> list[str | None]:
        return [topic if count >= _FEWEST_TO_NAME else None for topic, count in self.counts.items()]


def question_about(example: Example, asked: Rival | None, masked: Collection[Rival]) -> Asked:
    """The question on one rival, or on none. Of the other names, those in `masked` are masked."""
    masks = [(*mention, Entity.CURRENT) for mention in example.current]
    masks += [(*mention, Entity.THIRD) for rival in masked if rival is not asked for mention in rival.mentions]
    verdicts = {Against.EARLIER: example.earlier or NO_COMPARISON, Against.OTHERS: example.others or NO_COMPARISON}
    if asked:
        masks += [(*mention, Entity.ASKED) for mention in asked.mentions]
        verdicts[Against.RIVAL] = asked.verdict
    masks.sort(key=lambda mask: mask[:2])
    return Question(example.text, (0, len(example.text)), tuple(masks), whole=True), verdicts


class LikelyRivals:
    """Tells the names that a catalog would list, being compared in some review of the domain, from the rest."""

    def __init__(self, reviews: Iterable[Example]) -> None:
        self._compared = {
            key
            for each in reviews
            for rival in each.rivals or ()
            if rival.verdict.preferred
            for key in _keys(each, rival)
        }

    def within(self, example: Example) -> list[Rival]:
        rivals = example.rivals or ()
        return [rival for rival in rivals if rival.verdict.preferred or self._compared & _keys(example, rival)]


def _keys(example: Example, rival: Rival) -> set[tuple[str, str]]:
    return {(example.domain, example.text[start:end].lower()) for start, end in rival.mentions}


class ReviewLessons:
    """Makes an epoch's instances from whole reviews."""

    def __init__(self, reviews: Sequence[Example], topics: Topics) -> None:
        self.topics = topics
        self._classes: dict[str | None, int] = {topic: index for index, topic in enumerate(topics.counts)}
        self._likely = LikelyRivals(reviews)

    def instances(
        self, tokenizer: Tokenizer, reviews: Sequence[Example], strength: float, random: Random
    ) -> list[Instance]:
        """`strength` is the recipe's `augmentation`."""
        asked = [each for review in reviews for each in self._questions(review, strength, random)]
        asked += _updated(asked, round(_UPDATE_SHARE * len(reviews)) if strength else 0, random)
        tokens = encode_questions(tokenizer, [question for question, _ in asked])
        instances = [self._instance(verdicts, each) for (_, verdicts), each in zip(asked, tokens, strict=True)]
        drawn = [each for review in reviews if random.random() < _SENTENCE_SHARE for each in _sentence(review, random)]
        tokens = encode_sentences(tokenizer, [sentence.sentence_text for sentence, _ in drawn])
        for (sentence, counterpart), each in zip(drawn, tokens, strict=True):
            instances.append(replace(sentence_instance(sentence, each), counterpart=counterpart))
        return instances

    def _questions(self, review: Example, strength: float, random: Random) -> Iterator[Asked]:
        likely = self._likely.within(review)
        unlikely = [rival for rival in review.rivals or () if rival not in likely]
        asked: list[Rival | None] = [*random.sample(likely, min(len(likely), 3))]
        # Places, shops and the like are free negatives, but each costs a pass over the review.
        if unlikely and random.random() < (0.2 if asked else 0.65):
            asked.append(random.choice(unlikely))
        for rival in asked or [None]:
            # A catalog may lack a rival or the product's own name, and may list a name that is no rival.
            masked = [each for each in likely if random.random() >= strength / 3]
            masked += [each for each in unlikely if random.random() < strength / 2]
            shown = replace(review, current=()) if random.random() < strength / 4 else review
            question, verdicts = question_about(shown, rival, masked)
            yield question, verdicts
            if _can_be_mirrored(question, verdicts) and random.random() < 2 * strength:
                yield mirrored(question, verdicts)
        if likely and len(review.text) <= 3 * _SHORT and random.random() < strength / 4:
            yield question_about(review, None, ())

    def _instance(self, verdicts: Verdicts, tokens: Tokens) -> Instance:
        reasons = {
            against: [
                (span, self._classes.get(reason.topic, -1))
                for reason in verdict.reasons
                if (span := covering(tokens, *reason.place))[0]
            ]
            for against, verdict in verdicts.items()
            if verdict.preferred and verdict.reasons is not None
        }
        return Instance(tokens, verdicts=verdicts, switches=True, reasons=reasons)


def _on_one_rival(question: Question, verdicts: Verdicts) -> bool:
    """Whether it is a short review that compares with the asked rival and nothing else."""
    compared = [against for against, verdict in verdicts.items() if verdict.preferred]
    alone = all(entity is not Entity.THIRD for _, _, entity in question.masks)
    return compared == [Against.RIVAL] and alone and len(question.text) <= _SHORT


def _can_be_mirrored(question: Question, verdicts: Verdicts) -> bool:
    """Only where the names alone say which side is which."""
    named = any(entity is Entity.CURRENT for _, _, entity in question.masks)
    one_sentence = len(split_sentences(question.text)) == 1
    return named and _on_one_rival(question, verdicts) and one_sentence and not _POINTS_AT_PRODUCT.search(question.text)


def _updated(asked: Sequence[Asked], count: int, random: Random) -> list[Asked]:
    """Two short reviews as one, the second marked as an update. Its verdict stands."""
    pool = [each for each in asked if _on_one_rival(*each) and not each[1][Against.RIVAL].switch]
    made = []
    for _ in range(count if pool else 0):
        (first, _), (second, verdicts) = random.choices(pool, k=2)
        head = first.text + random.choice([" ", "\n", ". "]) + random.choice(_UPDATES)
        masks = (*first.masks, *((start + len(head), end + len(head), entity) for start, end, entity in second.masks))
        question = Question(head + second.text, (0, len(head + second.text)), masks, whole=True)
        made.append((question, {Against.RIVAL: replace(verdicts[Against.RIVAL], reasons=None)}))
    return made


def _sentence(review: Example, random: Random) -> Iterator[tuple[Example, bool | None]]:
    """One sentence, most likely one with a name, and whether it has a counterpart, where the review's labels tell."""
    spans = split_sentences(review.text)
    if spans:
        named = [[r for r in review.rivals or () if any(a <= at < b for at, _ in r.mentions)] for a, b in spans]
        [index] = random.choices(range(len(spans)), [4 if rivals else 1 for rivals in named])
        sole_mention = any(rival.verdict.preferred and len(rival.mentions) == 1 for rival in named[index])
        known = sole_mention or len(spans) == 1 or not review.verdicts
        yield replace(review, sentence=spans[index]), bool(review.verdicts) if known else None
