import multiprocessing
import multiprocessing.forkserver
import os
import shutil
import sys

import pytest
from run.fakes import FakeAnalysis, analyze
from run.llm_server import Server
from web.clients import LLM_KEY, connect, write_market


@pytest.fixture(scope="session", autouse=True)
def fork_server():
    multiprocessing.set_forkserver_preload(["web.fake_model"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
        patch.setenv("COMPARAND_LLM_KEY", LLM_KEY)
        multiprocessing.forkserver.ensure_running()


@pytest.fixture(scope="session")
def market(tmp_path_factory):
    """A folder with reviews.csv, and its run in `made`, as the command line leaves it."""
    folder = tmp_path_factory.mktemp("market")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("comparand.run.analysis.Analysis", FakeAnalysis)
        analyze(write_market(folder / "reviews.csv"), folder / "made")
    return folder


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def made(market, folder):
    return shutil.copytree(market / "made", folder / "made")


@pytest.fixture
def client(folder):
    with connect(folder) as client:
        yield client


@pytest.fixture
def llm():
    """A stand-in for the user's LLM, which finds that every rival wins."""
    with Server() as server:
        yield server
        server.shutdown()
