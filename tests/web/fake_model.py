"""Imported by the fork server, so that every job's process starts at once and has a stand-in for the model.

A job waits at a review that says "hold PATH" for as long as that file exists, and dies at one that says "die".
"""

import os
import re
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from run.fakes import FakeAnalysis

from comparand.catalog.catalog import Catalog
from comparand.catalog.discovery import Discovery, NameEvidence, Quote
from comparand.catalog.products import InferredProduct, Products
from comparand.run import analysis
from comparand.web import jobs, work  # noqa: F401


@dataclass(frozen=True, kw_only=True)
class HeldAnalysis(FakeAnalysis):
    def _spring_trap(self, review):
        if review.text == "die":
            os._exit(9)
        if review.text.startswith("hold "):
            gate = Path(review.text.removeprefix("hold "))
            gate.with_suffix(".reached").touch()
            while gate.exists():
                time.sleep(0.02)


def discover(models, reviews, product):
    reviews = list(reviews)
    found = [(name, review) for review in reviews for name in re.findall(r"than (\w+)", review.text)]
    rivals = [
        NameEvidence(
            name, (), n, n, n, n, tuple(Quote(r.text, r.source, r.row) for each, r in found if each == name)[:3]
        )
        for name, n in Counter(name for name, _ in found).most_common()
    ]
    names = [*(each.name for each in rivals), *(product or review.product or "" for review in reviews)]
    inferred = [InferredProduct(source="unnamed.csv", product="Tunely", basis="text")]
    products = Products(inferred=[each for each in inferred if each.source == reviews[0].source])
    return Discovery(Catalog().including(names), products, tuple(rivals), (), len(reviews), len(reviews))


analysis.Analysis, work.discover, work.open_models = HeldAnalysis, discover, lambda: None
