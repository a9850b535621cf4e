"""What `--model` names: the shipped models, with a user's folder standing in for what it was trained to do."""

import hashlib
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
from comparand.model.outputs import Decision, Decisions, Reading
from comparand.model.runtime import JUDGE, Hardware, open_model
from comparand.protocols import Extractor, Judge
from comparand.records import Against, Judgement, Quintuple
from comparand.text.language import LATIN_SCRIPT, language_of
from comparand.text.masking import Question

T = TypeVar("T")
R = TypeVar("R")
Opener = Callable[[Path, Manifest, Hardware], Extractor | Judge]

# The first 5,000 answers are cached, so that the analysis does not repeat the work of discovery.
_CACHED = 5000

DEFAULT = "default"
SHIPPED = Path(__file__).parent.parent / "models"
_TASKS = ("analyze", "extract", "prefer")


def shipped_folders() -> dict[str, Path]:
    """The shipped folder of each language. Of two that list a language, the one with fewer languages serves it."""
    listed = {path.parent: Manifest.read(path.parent).languages for path in sorted(SHIPPED.glob(f"*/{MANIFEST}"))}
    broadest_first = sorted(listed, key=lambda folder: -len(listed[folder]))
    return {language: folder for folder in broadest_first for language in listed[folder]}


class Models:
    """Routes each sentence to the model for its language and task. A model is loaded when first needed.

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
        self._read: dict[tuple[str, str], tuple[Reading, list[Quintuple], bool]] = {}
        self._decided: dict[Question, Decisions] = {}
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
        hashes = [self._manifest(folder).fingerprint for folder in folders]
        return hashlib.sha256("".join(hashes).encode()).hexdigest()[:16]

    @property
    def figures(self) -> dict[str, list[dict[str, Any]]]:
        """The measured accuracy for each language. A user's folder gives its own figures, which may be none."""
        own = self._manifests[self._own] if self._own else None
        return {
            language: (own if own and language in own.languages else self._manifest(self._shipped[language])).figures
            for language in self.languages
        }

    @property
    def topics(self) -> list[str]:
        """The topics that the judges have learned."""
        manifests = (self._manifest(self._folder(language, "analyze")) for language in self.languages)
        return list(dict.fromkeys(topic for manifest in manifests for topic in manifest.topics if topic))

    @cached_property
    def words(self) -> frozenset[str]:
        """Ordinary English words, which are never taken for a misspelt name."""
        return frozenset(word.lstrip("Ġ▁").lower() for word in self._model(LATIN_SCRIPT).tokenizer.get_vocab())

    def extract(self, sentences: Sequence[str]) -> list[list[Quintuple]]:
        return _routed(sentences, str, self._extract)

    def prefer(self, sentences: Sequence[str]) -> list[Judgement]:
        def unmasked(sentence: str) -> str:
            return sentence.replace("<current_entity>", "").replace("<other_entity>", "")

        return _routed(sentences, unmasked, lambda language, some: self._judge(language).prefer(some))

    def worth_reading(self, sentences: Sequence[str], review_language: str | None = None) -> list[bool]:
        """Whether each sentence passes the gate."""
        return _routed(
            sentences, str, lambda language, some: self._model(language).worth_reading(some), review_language
        )

    def gate_chances(self, sentences: Sequence[str], review_language: str | None = None) -> list[float]:
        """The probability that each sentence compares, by the gate."""
        return _routed(
            sentences, str, lambda language, some: self._model(language).gate_chances(some).tolist(), review_language
        )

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
        known = {key: self._read[key] for key in keys if key in self._read}
        new = [key for key in dict.fromkeys(keys) if key not in known]
        known.update(zip(new, _routed([sentence for _, sentence in new], str, read, review_language), strict=True))
        self._read.update(islice(known.items(), max(_CACHED - len(self._read), 0)))
        return [known[key] for key in keys]

    def decide(self, questions: Sequence[Question]) -> list[Decisions]:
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

        return _routed(questions, lambda question: question.text[slice(*question.sentence)], decide)

    def judges_reviews(self, language: str) -> bool:
        """Whether one model decides that language's verdicts, and was taught whole reviews."""
        folder = self._folder(language, "analyze")
        alone = self._shipped_judge or folder == self._folder(language, "prefer")
        return alone and JUDGE in self._manifest(folder).files

    def decide_reviews(self, questions: Sequence[tuple[str, Question]]) -> list[Decisions]:
        """The decisions on whole reviews, each given with its language."""
        decided = {question: self._decided[question] for _, question in questions if question in self._decided}
        for language in dict.fromkeys(language for language, _ in questions):
            new = [question for its, question in questions if its == language and question not in decided]
            decided.update(zip(new, self._model(language).decide_reviews(new), strict=True))
        self._decided.update(islice(decided.items(), max(_CACHED - len(self._decided), 0)))
        return [decided[question] for _, question in questions]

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
        folder = self._folder(language, task)
        if folder not in self._loaded:
            manifest = self._manifest(folder)
            opener = open_model if manifest.system == OWN_SYSTEM else self._open_paper_system
            if opener is None:
                raise InputError(f"The model {folder} is a {manifest.system}. Open it with backends.open_models.")
            self._loaded[folder] = opener(folder, manifest, self._hardware)
        return self._loaded[folder]


def _in_sentence(quintuple: Quintuple) -> bool:
    spans = [span for span in (quintuple.subject, quintuple.object, quintuple.aspect, quintuple.opinion) if span]
    return min((span.start for span in spans), default=-1) >= 0


def _routed(
    items: Sequence[T],
    text_of: Callable[[T], str],
    run: Callable[[str, list[T]], Sequence[R]],
    review_language: str | None = None,
) -> list[R]:
    """Run each language's items together, and give the results back in order."""
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        groups[language_of(text_of(item), review_language)].append(index)
    results: dict[int, R] = {}
    for language, indices in groups.items():
        results.update(zip(indices, run(language, [items[index] for index in indices]), strict=True))
    return [results[index] for index in range(len(items))]
