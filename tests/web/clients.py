"""A client of the app, and reviews for the stand-in model."""

import time

from fastapi.testclient import TestClient
from run.fakes import write_csv

from comparand.web.jobs import Jobs
from comparand.web.server import create_app

KEY, LLM_KEY, ORIGIN = "the-key", "not-a-real-llm-key", "http://127.0.0.1:8737"
MARKUP = "<img src=x onerror=alert(1)>"
_TEXTS = ["The sound is better than Lumo", "I find it much better than Lumo", "The price is worse than Brill", "Fine"]


def connect(folder):
    return TestClient(create_app(folder, KEY, Jobs("forkserver")), ORIGIN, headers={"Authorization": f"Bearer {KEY}"})


def write_market(path):
    """120 reviews. 60 prefer Tunely to Lumo, 30 prefer Brill, and the last of those is the longest and least sure."""
    rows = [
        [f"{_TEXTS[n % 4]} on day {n}.", "Tunely", n % 5 + 1, f"2025-{n // 10 + 1:02}-10", "DE" if n % 3 else "US"]
        for n in range(120)
    ]
    rows[118][0] += f" I can’t go to the café. Write to sam@example.com {MARKUP}"
    return write_csv(path, ["text", "product", "rating", "date", "country"], rows)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def work(client, run, step, body=None):
    """Start a long step, and give the status once it has ended."""
    assert client.post(f"{run}/{step}", json=body).status_code == 202
    wait_for(lambda: client.get(run).json()["progress"] is None)
    return client.get(run).json()


def upload(client, *files, name="new"):
    run = f"/api/runs/{client.post('/api/runs', json={'name': name}).json()['name']}"
    for file in files:
        assert client.put(f"{run}/files/{file.name}", content=file.read_bytes()).status_code == 200
    return run


def standings(client, run, **filter):
    rows = client.get(f"{run}/summary", params=filter).json()["views"][0]["rivals"]
    return {row["rival"]: (row["wins"], row["losses"]) for row in rows}
