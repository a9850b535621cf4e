"""One analysis: reading new files, settling the names, and judging the reviews that have no verdicts yet."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.catalog.products import Products
from comparand.errors import DamagedError, InputError
from comparand.reading.options import ReadOptions
from comparand.run.analysis import Analysis, Names
from comparand.run.folder import Pending, RunFolder
from comparand.run.inputs import Input, grouped
from comparand.run.second_opinion import SecondOpinion
from comparand.run.worker import Engine, Worker
from comparand.run.workspace import Advance, Group, Workspace
from comparand.store.database import connect
from comparand.store.duplicates import write_duplicates
from comparand.store.edits import CatalogEdit, quoted
from comparand.store.manifest import Addition, Manifest, Settings, Shard, Source, digest
from comparand.store.store import Store, attach
from comparand.store.view import with_topics

log = logging.getLogger(__name__)

Progress = Callable[[str, int, int | None], None]
"""Is told a step's name, how much of it is done, and its total if that is known."""

_MOST_LAYOUTS = 10
_MOST_NOTES = 20


@dataclass(kw_only=True)
class Job:
    """Makes the run that has `inputs` added to `base`, or has them alone. With no `catalog`, it discovers one.

    The same job resumes, as its workspace is named by all that its results depend on.
    """

    folder: RunFolder
    settings: Settings
    analysis: Analysis
    model: dict[str, Any]
    engine: Engine
    progress: Progress
    inputs: Sequence[Input]
    options: ReadOptions
    product: str | None
    catalog: Catalog | None
    products: Products = field(default_factory=Products)
    base: Manifest | None = None
    anchors: dict[str, str] = field(default_factory=dict)
    second_opinion: SecondOpinion | None = None

    def __post_init__(self) -> None:
        names = self.catalog and [replace(self.catalog, topics={}).to_toml(), self.products.model_dump()]
        settings = self.settings.model_dump(exclude={"catalog"})
        judge = (self.model["fingerprint"], version("comparand"))
        name = digest(
            [self.folder.version, bool(self.base), settings, judge, names, asdict(self.options), self.product]
        )
        self.workspace = Workspace(self.folder.state.absolute(), f"parts-{name[:16]}")

    def run(self) -> Manifest:
        """Do what is left of the work, and make its result the folder's run."""
        self.workspace.path.mkdir(exist_ok=True)
        try:
            manifest = self._judged(self._planned())
        except InputError:
            # A mistaken call leaves nothing behind.
            if not ((pending := self.folder.pending()) and pending.name == self.workspace.name):
                shutil.rmtree(self.workspace.path, ignore_errors=True)
            raise
        manifest = self._with_topics(manifest)
        if self.second_opinion:
            finder = self.analysis.finder(manifest.catalog)
            # If the local model gave no reasons to make topics of, the LLM's may.
            topics = list(manifest.catalog.topics) or self.analysis.topics()
            manifest = self.second_opinion.added_to(manifest, self.workspace, finder, topics, self.progress)
            manifest = self._with_topics(manifest)
        self.folder.commit(manifest)
        return manifest

    def _with_topics(self, manifest: Manifest) -> Manifest:
        self.progress("Grouping the topics", 0, None)
        with Store(self.folder.state, manifest).connect() as connection:
            return manifest.model_copy(update={"catalog": with_topics(connection, manifest.catalog)})

    def _planned(self) -> Manifest:
        """The run as it will be, but for the verdicts that it lacks."""
        base = self.base
        new_sources, new_shards = self._read(len(base.sources) if base else 0)
        sources, shards = [*(base.sources if base else ()), *new_sources], [*(base.shards if base else ()), *new_shards]
        names, added = self._names(sources, shards, new_shards), None
        if base:
            edit = CatalogEdit(base.catalog, names.catalog)
            new = list(dict.fromkeys(filter(None, map(edit.listed, edit.unsought()))))
            added = Addition(first_source=len(base.sources), names=new) if new_sources or new else base.added
        self._find_duplicates(sources, shards, names)
        return Manifest(
            settings=self.settings,
            model=self.model,
            version=version("comparand"),
            catalog=names.catalog,
            products=names.products,
            sources=sources,
            shards=shards,
            added=added,
            anchors=self.anchors,
        )

    def _read(self, first_number: int) -> tuple[list[Source], list[Shard]]:
        groups = []
        for files in grouped(self.inputs):
            groups.append(Group(first_number, files, self.options, self.product, len(self.inputs) > 1))
            first_number += len(files)
        if unread := [group for group in groups if self.workspace.contents(group) is None]:
            total = sum(group.size for group in groups)
            self.engine.read(self.workspace, unread, self._step("Reading", total, sum(each.size for each in unread)))
        sources, shards, textless = [], [], []
        for group in groups:
            if (contents := self.workspace.contents(group)) is None:
                raise DamagedError(f"{self.workspace.path} was changed while it was being written.")
            sources += contents.sources
            shards += contents.shards
            textless += contents.textless
        if sources and len(textless) == len(sources):
            raise InputError(textless[0], option="text_column")
        _log_sources(sources)
        return sources, shards

    def _names(self, sources: Sequence[Source], shards: Sequence[Shard], new_shards: Sequence[Shard]) -> Names:
        """Discover the rivals and infer the products, where they are not given. A resumed job keeps what it found."""
        given = self.catalog and Names(
            catalog=self.catalog, products=self.base.products if self.base else self.products
        )
        if given and (self.product or not new_shards):
            return given
        path, step = (
            self.workspace.path / "names.json",
            "Identifying the products" if given else "Discovering the rivals",
        )
        if (found := Names.load_or_none(path)) is None:
            # Discovery should not count a review twice, though only its catalog tells which products are one.
            self._find_duplicates(sources, shards, given or Names(catalog=Catalog()))
            self.progress(step, 0, None)
            asked = shards if self.base and _unnamed(self.base, self.base.products) else new_shards
            found = self.engine.discover(
                self.workspace, asked, self.analysis, given or self.product, lambda _: self.progress(step, 0, None)
            )
            found.save(path)
        return Names(catalog=self.catalog or found.catalog.including([self.product or ""]), products=found.products)

    def _find_duplicates(self, sources: Sequence[Source], shards: Sequence[Shard], names: Names) -> None:
        self.progress("Finding duplicates", 0, None)
        with attach(connect(), self.workspace.state, [("reviews", each.parts["reviews"]) for each in shards]) as sql:
            write_duplicates(sql, self.workspace.duplicates, sources, names.canonical())

    def _judged(self, manifest: Manifest) -> Manifest:
        base, earlier, standing = self.base, None, list[Shard]()
        if base and has_judge(base, self.model, self.settings):
            earlier = Names(catalog=base.catalog, products=base.products)
            newly_named = _unnamed(base, base.products) != _unnamed(base, manifest.products)
            standing = [] if newly_named or CatalogEdit(base.catalog, manifest.catalog).changed else base.shards
        elif base:
            log.warning("The model or its settings have changed, so the stored reviews are judged again.")
        shards = manifest.shards[len(standing) :]
        left = [shard for shard in shards if self.workspace.finished(shard) is None]
        total, to_do = sum(shard.records for shard in shards), sum(shard.records for shard in left)
        if to_do < total:
            log.warning("Resuming: %s of %s reviews are already done.", f"{total - to_do:,}", f"{total:,}")
        advance = self._step(f"Analysing {total:,} review{'' if total == 1 else 's'}", total, to_do)
        begun = False

        def finished() -> None:
            nonlocal begun
            if not begun:
                self._begin(manifest)
            begun = True

        if left:
            names = Names(catalog=manifest.catalog, products=manifest.products)
            self.engine.judge(Worker(self.workspace, self.analysis, names, earlier), left, advance, finished)
        finished()
        judged = [done for shard in shards if (done := self.workspace.finished(shard))]
        if len(judged) < len(shards):
            raise DamagedError(f"{self.workspace.path} was changed while it was being written.")
        return manifest.model_copy(update={"shards": [*standing, *judged]})

    def _begin(self, manifest: Manifest) -> None:
        """Take the place of any interrupted job. Only a job whose files are read and whose model works does so."""
        if self.base and (pending := self.folder.pending()):
            digests = {source.digest for source in manifest.sources}
            if lost := [source.source for source in pending.manifest.sources if source.digest not in digests]:
                log.warning("An earlier analysis of %s was interrupted. The run does not have them.", quoted(lost))
        self.folder.begin(Pending(name=self.workspace.name, manifest=manifest))

    def _step(self, step: str, total: int, left: float) -> Advance:
        def advance(amount: float) -> None:
            nonlocal left
            left -= amount
            self.progress(step, round(total - left), total)

        advance(0)
        return advance


def has_judge(manifest: Manifest, model: dict[str, Any], settings: Settings) -> bool:
    """Whether this comparand, with `model` and `settings`, would give the verdicts that the run has."""
    stored = (manifest.model["fingerprint"], manifest.version, manifest.settings.gate, manifest.settings.min_confidence)
    return stored == (model["fingerprint"], version("comparand"), settings.gate, settings.min_confidence)


def _unnamed(manifest: Manifest, products: Products) -> set[str]:
    """The sources whose product is neither given, nor in a column, nor among `products`."""
    without_column = {each.source for each in manifest.sources if "product" not in each.mapping}
    return set() if manifest.settings.product else without_column - {each.source for each in products.inferred}


def _log_sources(sources: Sequence[Source]) -> None:
    layouts: defaultdict[str, list[str]] = defaultdict(list)
    for each in sources:
        columns = ", ".join(f"{role} = {column}" for role, column in each.mapping.items())
        layouts[f"{each.format}. Columns: {columns}" if columns else each.format].append(each.source)
    lines = [f"{first}{f' and {len(more):,} more' if more else ''}: {how}" for how, (first, *more) in layouts.items()]
    notes = [f"{each.source}: {note}" for each in sources for note in each.notes]
    for messages, most, level in ((lines, _MOST_LAYOUTS, logging.INFO), (notes, _MOST_NOTES, logging.WARNING)):
        for message in messages[:most]:
            log.log(level, "%s", message)
        if len(messages) > most:
            log.log(level, "... and %s more.", f"{len(messages) - most:,}")
