"""What the app refuses."""

import re
import socket
import subprocess
import sys
from urllib.parse import quote

import pytest
from web.clients import KEY, MARKUP, ORIGIN, upload

from comparand.errors import InputError
from comparand.web import uploads
from comparand.web.server import Server


def test_every_route_needs_the_key(client, made):
    described = client.get("/api/openapi.json").json()["paths"]
    calls = [(method, path.format(run="made", file="a.csv")) for path in described for method in described[path]]
    calls += [("get", path) for path in ("/", "/?key=no", "/runs/made/report", "/assets/ui.js", "/api/openapi.json")]
    calls += [("get", f"/api/runs?key={KEY}")]
    assert len(calls) > 30
    del client.headers["Authorization"]
    for wrong in ({}, {"Authorization": "Bearer no"}, {"Authorization": KEY}, {"Cookie": "comparand-8737=no"}):
        assert {client.request(*call, headers=wrong).status_code for call in calls} == {401}
    assert (made / "report.html").exists()


def test_the_printed_address_sets_a_cookie_that_scripts_cannot_read(client):
    del client.headers["Authorization"]
    page = client.get(f"/?key={KEY}")
    assert "HttpOnly" in page.headers["set-cookie"] and KEY not in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert client.get("/api/runs").json() == []


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "reviews.example:8737"},
        {"Host": "127.0.0.1.example:8737"},
        {"Host": "127.0.0.1:8738"},
        {"Origin": "http://reviews.example"},
        {"Origin": "http://127.0.0.1:8738"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_key(client, headers):
    assert client.post("/api/runs", json={}, headers=headers).status_code == 403
    assert "set-cookie" not in client.get(f"/?key={KEY}", headers=headers).headers
    assert client.get("/api/runs", headers={"Origin": ORIGIN}).json() == []
    assert client.get("/api/runs", headers={"Host": "localhost:8737"}).status_code == 200


def test_no_name_reaches_outside_the_folder(client, folder, made):
    outside = made.rename(folder.parent / "outside")
    (folder / "link").symlink_to(outside)
    run, before = upload(client, name="../../up"), sorted(folder.parent.rglob("*"))
    assert run == "/api/runs/up"
    for name in ("link", "..", "../outside", "..\\outside", str(outside), "a\0b"):
        escaped = quote(name, safe="").replace(".", "%2E")
        assert client.get(f"/api/runs/{escaped}/summary").status_code == 404
        assert client.delete(f"/api/runs/{escaped}").status_code == 404
        assert client.get(f"{run}/files/{escaped}").status_code == 404
        assert client.get(f"/assets/{escaped}").status_code == 404
        if name != "link":
            assert client.put(f"{run}/files/{escaped}", content=b"text").status_code in (400, 404)
    assert client.put(f"{run}/files/-", content=b"text").status_code == 400
    assert client.put(f"{run}/options", json={"catalog": str(outside / "catalog.toml")}).status_code == 422
    assert sorted(folder.parent.rglob("*")) == before
    assert [each["name"] for each in client.get("/api/runs").json()] == ["up"]


def test_an_upload_over_the_limit_leaves_nothing_whether_or_not_it_states_its_size(client, folder, monkeypatch):
    monkeypatch.setattr(uploads, "LARGEST_UPLOAD", 1000)
    run = upload(client)
    for content in (b"x" * 1001, iter([b"x" * 600] * 2)):
        assert client.put(f"{run}/files/big.csv", content=content).status_code == 413
    assert [path.name for path in folder.rglob("*") if path.is_file()] == ["plan.json"]


def test_a_name_stays_text_in_a_page(client, made):
    made.rename(made.with_name(MARKUP))
    addresses = [f"/runs/{quote(name)}/report" for name in (MARKUP, MARKUP * 2)]
    pages = [client.get(address, headers={"Accept": "text/html"}) for address in addresses]
    assert [page.status_code for page in pages] == [200, 404]
    assert all("&lt;img" in page.text and "<img" not in page.text for page in pages)


def test_each_server_has_a_fresh_key_on_the_loopback_address(folder):
    addresses = [Server(folder, 0).address for _ in range(2)]
    keys = {re.fullmatch(r"http://127\.0\.0\.1:\d+/\?key=([\w-]{32})", address)[1] for address in addresses}
    assert len(keys) == 2
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="is taken"):
        Server(folder, taken.getsockname()[1])


def test_the_command_line_does_not_import_the_server():
    code = "import sys, comparand.cli.main; sys.exit(bool({'fastapi', 'uvicorn', 'comparand.web'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
