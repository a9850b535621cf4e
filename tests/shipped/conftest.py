import pytest

from comparand import Analyzer


@pytest.fixture(scope="session")
def analyzer():
    return Analyzer()
