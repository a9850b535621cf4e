"""What `--model` names: the shipped models, with a user's folder standing in for what it was trained to do."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from comparand.errors import InputError
from comparand.model.manifest import MANIFEST, OWN_SYSTEM, Manifest
from comparand.model.model import Model
from comparand.model.outputs import Decision, Decisions, FoundReason, Reading
from comparand.model.reasons import reason_at
from comparand.model.runtime import JUDGE, Hardware, open_model
from comparand.protocols import Extractor, Judge
from comparand.records import Against, Judgement, Quintuple, Span
from comparand.text.language import HAN_SCRIPT, LATIN_SCRIPT, language_of, sentence_language
from comparand.text.masking import Question

T = TypeVar("T")
R = TypeVar("R")
Opener = Callable[[Path, Manifest, Hardware], Extractor | Judge]

# The first answers are cached, so that the analysis does not repeat the work of discovery.
_CACHED, _CACHED_CHANCES = 5000, 30_000

DEFAULT = "default"
SHIPPED = Path(__file__).parent.parent / "models"
_TASKS = ("analyze", "extract", "prefer")


def shipped_folders() -> dict[str, Path]:
    """The shipped folder of each language. Of two that list a language, the one with fewer languages serves it."""
    listed = {path.parent: Manifest.read(path.parent).languages for path in sorted(SHIPPED.glob(f"*/{MANIFEST}"))}
    broadest_first = sorted(listed, key=lambda folder: -len(listed[folder]))
    return {language: folder for folder in broadest_first for language in listed[folder]}


class Models:
    """Routes each sentence to the model for its language and task. Threads may share it. A model is loaded once,
    when first needed.

    A folder of one of the papers' systems needs `open_paper_system`, which `backends.open_models` supplies.
    Such a system can give a quintuple with text that is not in the sentence, or with no element at all. Those
    are left out, unless `invented` keeps them for a scorer to count as wrong. With `shipped_judge`, a folder that
    can `prefer` still leaves whole reviews to a shipped model that judges them.
    """

    def __init__(
        self,
        name: str | PathLike[str] = DEFAULT,
        *,
        device: str = "auto",
        threads: int | None = None,
        invented: bool = False,
        open_paper_system: Opener | None = None,
        shipped_judge: bool = False,
    ) -> None:
        self._hardware, self._invented = Hardware(device, threads), invented
        self._open_paper_system, self._shipped_judge = open_paper_system, shipped_judge
        self._own = None if name == DEFAULT else Path(name)
        self._manifests = {self._own: Manifest.read(self._own)} if self._own else {}
        self._shipped = shipped_folders()
        self._loaded: dict[Path, Extractor | Judge] = {}
        self._lock = threading.Lock()
        self._read: dict[tuple[str, str], tuple[Reading, list[Quintuple], bool]] = {}
        self._chances: dict[tuple[str, str], float] = {}
        self._decided: dict[tuple[str, Question], Decisions] = {}
        if self._own:
            # A damaged folder is reported now, not after the input has been read.
            self._manifests[self._own].verify(self._own)

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """The taught languages: those of the shipped models, and of a user's folder that does every task."""
        own = self._manifests[self._own] if self._own else None
        return tuple(sorted({*self._shipped, *(own.languages if own and set(own.tasks) >= set(_TASKS) else ())}))

    @property
    def fingerprint(self) -> str:
        """Changes with any weight or threshold in use."""
        folders = [self._folder(language, task) for language in self.languages for task in _TASKS]
        # The shipped models give a sentence judge its topics.
        hashes = [self._manifest(folder).fingerprint for folder in (*folders, *self._shipped.values())]
        return hashlib.sha256("".join(hashes).encode()).hexdigest()[:16]

    @property
    def figures(self) -> dict[str, list[dict[str, Any]]]:
        """The measured accuracy for each language. A user's folder gives its own figures, which may be none."""
        own = self._manifests[self._own] if self._own else None
        return {
            language: _figures(
                own if own and language in own.languages else self._manifest(self._shipped[language]), language
            )
            for language in self.languages
        }

    @property
    def topics(self) -> list[str]:
        """The topics that the judges have learned."""
        folders = [self._folder(language, "analyze") for language in self.languages]
        manifests = map(self._manifest, [*folders, *self._shipped.values()])
        return list(dict.fromkeys(topic for manifest in manifests for topic in manifest.topics if topic))

    @cached_property
    def words(self) -> frozenset[str]:
        """Ordinary English words, which are never taken for a misspelt name."""
        return frozenset(word.lstrip("Ġ▁").lower() for word in self._model(LATIN_SCRIPT).tokenizer.get_vocab())

    def extract(self, sentences: Sequence[str]) -> list[list[Quintuple]]:
        return _routed(sentences, self._languages_of(sentences, "extract"), self._extract)

    def prefer(self, sentences: Sequence[str]) -> list[Judgement]:
        unmasked = [each.replace("<current_entity>", " ").replace("<other_entity>", " ") for each in sentences]
        languages = self._languages_of(unmasked, "prefer")
        return _routed(sentences, languages, lambda language, some: self._judge(language).prefer(some))

    def worth_reading(self, sentences: Sequence[str], review_language: str | None = None) -> list[bool]:
        """Whether each sentence passes the gate."""
        keys = [(language_of(sentence, review_language), sentence) for sentence in sentences]
        least = {language: self._model(language).thresholds.gate for language in {language for language, _ in keys}}
        return [chance >= least[language] for (language, _), chance in zip(keys, self._gated(keys), strict=True)]

    def gate_chances(self, sentences: Sequence[str], review_language: str | None = None) -> list[float]:
        """The probability that each sentence compares, by the gate."""
        return self._gated([(language_of(sentence, review_language), sentence) for sentence in sentences])

    def _gated(self, keys: Sequence[tuple[str, str]]) -> list[float]:
        def chances(language: str, some: list[str]) -> list[float]:
            return [float(chance) for chance in self._model(language).gate_chances(some)]

        return _cached(self._chances, keys, chances, _CACHED_CHANCES)

    def read(
        self, sentences: Sequence[str], review_language: str | None = None
    ) -> list[tuple[Reading, list[Quintuple], bool]]:
        """For each sentence: the reading, its quintuples, and whether it may compare with an unnamed counterpart."""

        def read(language: str, some: list[str]) -> list[tuple[Reading, list[Quintuple], bool]]:
            model = self._model(language)
            readings = model.read(some)
            own = self._folder(language, "extract") == self._folder(language, "analyze")
            found = (
                [reading.quintuples(model.thresholds) for reading in readings] if own else self._extract(language, some)
            )
            likely = [reading.counterpart >= model.thresholds.counterpart for reading in readings]
            sure = model.thresholds.aspect
            readings = [
                replace(r, aspects=tuple(a for a in r.aspects if a[1] >= sure)) if r.aspects else r for r in readings
            ]
            return list(zip(readings, found, likely, strict=True))

        keys = [(language_of(sentence, review_language), sentence) for sentence in sentences]
        return _cached(self._read, keys, read)

    def decide(self, questions: Sequence[tuple[str, Question]]) -> list[Decisions]:
        """The decisions on sentences, each given with the language of its review."""

        def decide(language: str, some: list[Question]) -> list[Decisions]:
            model, judge = self._model(language), self._judge(language)
            decisions = [dict(decided) for decided in model.decide(some)]
            if judge is not model:
                # Such a judge cannot say "not a comparison", so it only decides the comparisons that were found.
                asked = [
                    i for i, decided in enumerate(decisions) if Against.RIVAL in decided and some[i].asks_about_rival
                ]
                for index, judged in zip(asked, judge.prefer([some[i].tagged() for i in asked]), strict=True):
                    found = decisions[index][Against.RIVAL]
                    decisions[index][Against.RIVAL] = Decision(
                        judged.preferred, found.switch, found.explicit, judged.confidence
                    )
            return list(decisions)

        languages = [language_of(each.text[slice(*each.sentence)], language) for language, each in questions]
        return _routed([question for _, question in questions], languages, decide)

    def judges_reviews(self, language: str) -> bool:
        """Whether one model decides that language's verdicts, and was taught whole reviews."""
        folder = self._folder(language, "analyze")
        alone = self._shipped_judge or folder == self._folder(language, "prefer")
        return alone and JUDGE in self._manifest(folder).files

    def decide_reviews(self, questions: Sequence[tuple[str, Question]]) -> list[Decisions]:
        """The decisions on whole reviews, each given with its language."""
        return _cached(self._decided, questions, lambda code, some: self._model(code).decide_reviews(some, code))

    def as_reasons(self, spans: Sequence[tuple[str, Question, Span]]) -> list[FoundReason | None]:
        """The topic and vector of each span of a question's text, by its language's shipped judge if there is one."""

        def described(language: str, some: list[tuple[str, Question, Span]]) -> list[FoundReason | None]:
            model = self._open(self._shipped[language]) if language in self._shipped else None
            if not (isinstance(model, Model) and model.judge):
                return [None] * len(some)
            scores = model.review_scores([question for _, question, _ in some])
            pairs = zip(scores, some, strict=True)
            return [reason_at(each, span, model.thresholds, model.topics) for each, (_, _, span) in pairs]

        return _routed(spans, [language_of(question.text, language) for language, question, _ in spans], described)

    def _languages_of(self, sentences: Sequence[str], task: str) -> list[str]:
        """The language of each sentence that stands alone. Doubt goes to that of a user's folder, or else English."""
        own = self._manifests[self._own] if self._own else None
        served = own.languages if own and task in own.tasks else []
        usual = next((language for language in served if language != HAN_SCRIPT), LATIN_SCRIPT)
        if own and own.system != OWN_SYSTEM and usual in served:
            # A paper's system is there to be measured, so no shipped model answers for it on a stray sentence.
            return [language_of(sentence, usual) for sentence in sentences]
        taught = sorted({*self._shipped, *served})
        return [sentence_language(sentence, taught, usual) for sentence in sentences]

    def _manifest(self, folder: Path) -> Manifest:
        if folder not in self._manifests:
            self._manifests[folder] = Manifest.read(folder)
        return self._manifests[folder]

    def _folder(self, language: str, task: str) -> Path:
        if self._own and language in (own := self._manifests[self._own]).languages and task in own.tasks:
            return self._own
        if language not in self._shipped:
            raise InputError(f"No model in {SHIPPED} is for the language {language!r}. Install comparand again.")
        return self._shipped[language]

    def _model(self, language: str) -> Model:
        if isinstance(model := self._opened(language, "analyze"), Model):
            return model
        raise self._unable(language, "analyze")

    def _judge(self, language: str) -> Judge:
        if isinstance(judge := self._opened(language, "prefer"), Judge):
            return judge
        raise self._unable(language, "prefer")

    def _extract(self, language: str, sentences: list[str]) -> list[list[Quintuple]]:
        if not isinstance(extractor := self._opened(language, "extract"), Extractor):
            raise self._unable(language, "extract")
        found = extractor.extract(sentences)
        return found if self._invented else [list(filter(_in_sentence, quintuples)) for quintuples in found]

    def _unable(self, language: str, task: str) -> InputError:
        folder = self._folder(language, task)
        return InputError(f"The model {folder} is damaged: {MANIFEST} lists the task {task}, which it cannot do.")

    def _opened(self, language: str, task: str) -> Extractor | Judge:
        return self._open(self._folder(language, task))

    def _open(self, folder: Path) -> Extractor | Judge:
        with self._lock:
            if folder not in self._loaded:
                manifest = self._manifest(folder)
                opener = open_model if manifest.system == OWN_SYSTEM else self._open_paper_system
                if opener is None:
                    raise InputError(f"The model {folder} is a {manifest.system}. Open it with backends.open_models.")
                self._loaded[folder] = opener(folder, manifest, self._hardware)
        return self._loaded[folder]


def _figures(manifest: Manifest, language: str) -> list[dict[str, Any]]:
    """The figures measured on `language` alone, or else those that pool it with others, which say so in `languages`."""
    figures = [{"languages": manifest.languages, **figure} for figure in manifest.figures]
    alone = [figure for figure in figures if figure["languages"] == [language]]
    pooled = [figure for figure in figures if language in figure["languages"]]
    return [{key: value for key, value in figure.items() if key != "languages"} for figure in alone] or pooled


def _in_sentence(quintuple: Quintuple) -> bool:
    spans = [span for span in (quintuple.subject, quintuple.object, quintuple.aspect, quintuple.opinion) if span]
    return min((span.start for span in spans), default=-1) >= 0


def _routed(items: Sequence[T], languages: Sequence[str], run: Callable[[str, list[T]], Sequence[R]]) -> list[R]:
    """Run each language's items together, and give the results back in order."""
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for index, language in enumerate(languages):
        groups[language].append(index)
    results: dict[int, R] = {}
    for language, indices in groups.items():
        results.update(zip(indices, run(language, [items[index] for index in indices]), strict=True))
    return [results[index] for index in range(len(items))]


def _cached(
    cache: dict[tuple[str, T], R],
    keys: Sequence[tuple[str, T]],
    run: Callable[[str, list[T]], Sequence[R]],
    most: int = _CACHED,
) -> list[R]:
    """As `_routed`, for items given with their languages. `cache` only ever grows, so threads need no lock for it."""
    known = {key: cache[key] for key in keys if key in cache}
    new = [key for key in dict.fromkeys(keys) if key not in known]
    known.update(zip(new, _routed([item for _, item in new], [language for language, _ in new], run), strict=True))
    cache.update(islice(known.items(), max(most - len(cache), 0)))
    return [known[key] for key in keys]
