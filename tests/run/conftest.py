from pathlib import Path

import pytest
from run.fakes import FakeAnalysis, analyze, outputs, write_reviews


@pytest.fixture(autouse=True)
def fake_model(monkeypatch):
    monkeypatch.setattr("comparand.run.analysis.Analysis", FakeAnalysis)


@pytest.fixture(scope="session")
def many(tmp_path_factory) -> Path:
    """9,000 reviews: five shards."""
    return write_reviews(tmp_path_factory.mktemp("many") / "reviews.csv", 9_000)


@pytest.fixture(scope="session")
def uninterrupted(many, tmp_path_factory) -> dict[str, bytes]:
    """What one process writes for `many` when nothing goes wrong."""
    folder = tmp_path_factory.mktemp("uninterrupted")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("comparand.run.analysis.Analysis", FakeAnalysis)
        analyze(many, folder)
    return outputs(folder)


@pytest.fixture
def few(tmp_path) -> Path:
    return write_reviews(tmp_path / "reviews.csv", 200)


@pytest.fixture
def out(tmp_path) -> Path:
    return tmp_path / "results" / "out"


@pytest.fixture
def traps(tmp_path, monkeypatch) -> Path:
    monkeypatch.setenv("FAKE_TRAPS", str(tmp_path / "traps"))
    (tmp_path / "traps").mkdir()
    return tmp_path / "traps"
