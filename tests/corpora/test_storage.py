"""Finding and downloading corpora, and the `datasets` command. The only server is on the loopback interface."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import typer
from typer.testing import CliRunner

from comparand.cli.datasets import datasets
from comparand.corpora.loading import load
from comparand.corpora.published import CORPORA, File
from comparand.errors import ComparandError, InputError

CONTENT = b"Z9 is faster \t1\r\n[[1&&Z9];[];[];[3&&faster];[1]]\r\nIt works \t0\r\n[[];[];[];[];[]]\r\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Serves CONTENT, which stands in for Camera-COQE's one split."""
    file = File("raw data/train.txt", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(CORPORA, "camera-coqe", replace(CORPORA["camera-coqe"], source="o/r/c", files={"train": file}))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = [], 200, CONTENT
        monkeypatch.setenv("COMPARAND_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.delenv("COMPARAND_DATA", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def copy(tmp_path):
    path = tmp_path / "datasets" / "Camera-COQE" / "train.txt"
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    return path


def run(*arguments):
    app = typer.Typer()
    app.command()(datasets)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_corpus_is_downloaded_once(server):
    for _ in range(2):
        examples = load("Camera-COQE")
        assert [(each.text, each.domain) for each in examples] == [
            ("Z9 is faster", "camera-coqe"),
            ("It works", "camera-coqe"),
        ]
    assert server.requests == ["/o/r/c/raw%20data/train.txt"]


def test_a_damaged_cache_is_mended(tmp_path):
    load("camera-coqe")
    cached = tmp_path / "cache" / "comparand" / "datasets" / "Camera-COQE" / "train.txt"
    cached.write_bytes(CONTENT[:20])
    load("camera-coqe")
    assert cached.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, CONTENT.upper(), "does not match the known hash"),
        (200, CONTENT[:10], "IncompleteRead"),
        (404, CONTENT, "404 Client Error"),
    ],
)
def test_a_failed_download_leaves_nothing(tmp_path, server, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(ComparandError, match=f"{message}.*--data DIR"):
        load("camera-coqe")
    assert not list(tmp_path.rglob("*train*"))
    server.status, server.body = 200, CONTENT
    assert len(load("camera-coqe")) == 2


@pytest.mark.parametrize("up", [0, 1, 2])
def test_data_may_be_the_corpus_folder_or_one_or_two_above(server, copy, up):
    assert len(load("camera-coqe", data=copy.parents[up])) == 2
    assert server.requests == []


def test_the_environment_names_the_default_folder(server, copy, monkeypatch):
    monkeypatch.setenv("COMPARAND_DATA", str(copy.parents[1]))
    assert len(load("camera-coqe")) == 2
    assert server.requests == []


def test_one_corpus_folder_never_passes_for_another(server, copy):
    with pytest.raises(InputError, match=r"has no Car-COQE/train\.txt"):
        load("car-coqe", data=copy.parent)
    assert server.requests == []


def test_wrong_names_and_splits():
    with pytest.raises(InputError, match=r"compsent19 has no dev split\. It has: train, test"):
        load("compsent19", "dev")
    with pytest.raises(InputError, match="pixy is neither a file nor one of the corpora: camera-coqe"):
        load("pixy")
    with pytest.raises(InputError, match="No corpus is named pixy"):
        run("pixy")


def test_the_command_lists_then_downloads(server):
    def present():
        return {line.split()[0]: line.split()[-1] for line in run().stdout.splitlines() if line.strip()}

    assert [present()[name] for name in CORPORA] == ["no"] * 6
    assert server.requests == []
    result = run("Camera-COQE")
    assert result.stdout.startswith("camera-coqe: train 2 sentences, verified")
    assert "Liu, Xia and Yu" in result.stdout
    assert result.stderr == "Downloading Camera-COQE/train.txt\n"
    assert (present()["camera-coqe"], present()["pixie"]) == ("yes", "no")


def test_the_command_verifies_a_folder_without_changing_it(server, copy):
    assert "train 2 sentences, verified" in run("camera-coqe", "--data", copy.parents[1]).stdout
    with pytest.raises(InputError, match="has no Car-COQE"):
        run("--all", "--data", copy.parents[1])
    copy.write_bytes(b"edited\t0\n")
    with pytest.raises(InputError, match="is not the published file"):
        run("camera-coqe", "--data", copy.parents[1])
    assert (copy.read_bytes(), server.requests) == (b"edited\t0\n", [])
