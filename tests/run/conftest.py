from pathlib import Path

import pytest
from run.fakes import outputs, request, write_reviews

from comparand.run.run import analyze


@pytest.fixture(scope="session")
def many(tmp_path_factory) -> Path:
    """9,000 reviews: five shards."""
    return write_reviews(tmp_path_factory.mktemp("many") / "reviews.csv", 9_000)


@pytest.fixture(scope="session")
def uninterrupted(many, tmp_path_factory) -> dict[str, bytes]:
    """What one process writes for `many` when nothing goes wrong."""
    folder = tmp_path_factory.mktemp("uninterrupted")
    analyze(request(many), folder)
    return outputs(folder)


@pytest.fixture
def few(tmp_path) -> Path:
    return write_reviews(tmp_path / "reviews.csv", 200)


@pytest.fixture
def out(tmp_path) -> Path:
    return tmp_path / "results" / "out"


@pytest.fixture
def traps(tmp_path) -> Path:
    (tmp_path / "traps").mkdir()
    return tmp_path / "traps"
