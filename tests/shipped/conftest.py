import pytest

from comparand import Analyzer
from comparand.model import models
from comparand.model.runtime import open_model

_OPENED = {}


@pytest.fixture(autouse=True)
def each_model_loaded_once(monkeypatch):
    """Checking and loading a model takes longer than most of these tests."""

    def opened(folder, manifest, hardware):
        if (folder, hardware) not in _OPENED:
            _OPENED[folder, hardware] = open_model(folder, manifest, hardware)
        return _OPENED[folder, hardware]

    monkeypatch.setattr(models, "open_model", opened)


@pytest.fixture(scope="session")
def analyzer():
    return Analyzer()
