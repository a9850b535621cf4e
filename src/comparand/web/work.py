"""The long steps, as a job's process does them. Its current folder holds the waiting files."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from comparand.backends import open_models
from comparand.judging.discovering import discover
from comparand.judging.llm.asking import Estimate
from comparand.reading.reader import ReviewFile
from comparand.records import Review
from comparand.run.analysis import Names
from comparand.run.job import Progress
from comparand.run.run import Run
from comparand.web.plan import Llm, Plan, Proposal, ReviewedProduct

_REVIEWS_BETWEEN_REPORTS = 1_000
_MOST_PRODUCTS, _MOST_REJECTED = 30, 15


def propose(folder: Path, files: list[str], plan: Plan, progress: Progress) -> Plan:
    """The plan with the products and rivals that discovery finds."""
    product, counts = plan.options.product, Counter[tuple[str | None, str | None]]()
    opened = [ReviewFile(name, plan.options.reading, among_others=len(files) > 1) for name in files]
    if all(file.lack_of_text for file in opened) and (error := opened[0].lack_of_text):
        raise error
    sizes = [Path(name).stat().st_size for name in files]

    def reviews() -> Iterator[Review]:
        for place, file in enumerate(opened):
            for number, review in enumerate(each for each in file if isinstance(each, Review)):
                if number % _REVIEWS_BETWEEN_REPORTS == 0:
                    progress("Reading", round(sum(sizes[:place]) + file.progress * sizes[place]), sum(sizes))
                counts[review.source, product or review.product] += 1
                yield review
        progress("Finding the names that reviewers compare with", 0, None)

    found = discover(open_models(), reviews(), product)
    canonical, products = Names(catalog=found.catalog, products=found.products).canonical(), Counter[str | None]()
    for (source, value), count in counts.items():
        products[canonical(source, value)] += count
    proposal = Proposal(
        products=[ReviewedProduct(name=name, reviews=count) for name, count in products.most_common(_MOST_PRODUCTS)],
        notes=found.products.notes,
        rivals=list(found.rivals),
        rejected=list(found.rejected[:_MOST_REJECTED]),
        reviews=found.reviews,
        sampled=found.sampled,
    )
    return plan.model_copy(update={"proposal": proposal, "catalog": found.catalog, "products": found.products})


def analyse(folder: Path, files: list[str], plan: Plan, progress: Progress) -> None:
    """Make the run, or add to it. The same plan resumes."""
    options: dict[str, Any] = {"product": plan.options.product, "progress": progress, **asdict(plan.options.reading)}
    if (run := Run(folder)).finished:
        run.add(files, **options)
        return
    # Only an unfinished attempt, with other columns or rivals, is there to be overwritten.
    Run.create(files, folder, overwrite=True, catalog=plan.catalog, products=plan.products, **options)


class _NotAllowedError(Exception):
    """Leaves the run as it is, where declining would end the analysis and record the LLM in it."""


def ask_llm(folder: Path, llm: Llm, progress: Progress) -> Plan | None:
    """Give the run a second opinion or, if more would be sent than is allowed, give the plan with the estimate."""

    def confirm(estimate: Estimate) -> bool:
        if estimate.reviews > llm.allowed:
            raise _NotAllowedError(estimate)
        return True

    try:
        Run(folder).add(llm=llm.model, llm_url=llm.url, llm_limit=llm.limit, llm_confirm=confirm, progress=progress)
    except _NotAllowedError as refusal:
        return Plan(step="opinion", llm=llm, estimate=refusal.args[0])
    return None
