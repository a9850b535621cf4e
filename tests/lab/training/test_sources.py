from pathlib import Path

import pytest

from comparand.lab.training.recipe import Source
from comparand.lab.training.sources import read_source


@pytest.mark.parametrize("name", ["labels.jsonl", "label*.jsonl"])
@pytest.mark.parametrize("relative", [True, False])
def test_files_are_found_beside_the_recipe(workshop, monkeypatch, name, relative):
    monkeypatch.chdir(workshop.parent)
    split = read_source(Source(name), Path(workshop.name) if relative else workshop, None)
    assert len(split.train) == 6
