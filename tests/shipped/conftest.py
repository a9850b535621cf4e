import pytest

from comparand import Analyzer
from comparand.model import models
from comparand.model.runtime import open_model

_OPENED = {}


@pytest.fixture(scope="module", autouse=True)
def each_model_loaded_once():
    """Checking and loading a model takes longer than most of these tests."""

    def opened(folder, manifest, hardware):
        if (folder, hardware) not in _OPENED:
            _OPENED[folder, hardware] = open_model(folder, manifest, hardware)
        return _OPENED[folder, hardware]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(models, "open_model", opened)
        yield


@pytest.fixture(scope="session")
def analyzer():
    return Analyzer()
