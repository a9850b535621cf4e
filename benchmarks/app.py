"""Time what the app's page asks for, on the store benchmark's invented reviews, on an otherwise idle machine.

    python benchmarks/app.py [--reviews 100000] [--folder DIR]

Each line is one request to a real `comparand serve`, until its last byte. With --folder, the run is kept there and
used again.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from store import RIVALS, analyse

FILTERS = ["stars=1&stars=2", "since=2024-07&until=2024-12", "where=country%3DDE", "since=2024-02"]


def measure(address: str) -> None:
    origin, _, key = address.partition("/?key=")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def timed(name: str, path: str, body: object = None, method: str | None = None) -> None:
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        request = urllib.request.Request(origin + path, body and json.dumps(body).encode(), headers, method=method)
        start = time.perf_counter()
        with opener.open(request) as response:
            response.read()
        print(f"{time.perf_counter() - start:5.2f} s  {name}")

    report, api = "/runs/run/report", "/api/runs/run"
    timed("start page", "/")
    timed("first report", report)
    timed("what can be filtered by", f"{api}/filters")
    for query in FILTERS:
        timed(f"report with {query}", f"{report}?{query}")
    timed("quotes of a figure", f"{api}/quotes", {"conditions": {"rival": RIVALS[0], "preferred": "OTHER"}})
    timed("search of all quotes", f"{api}/quotes", {"conditions": {"search": "slow phone"}})
    correction = {"source": "reviews.csv", "row": 1, "counterpart": RIVALS[0], "preferred": "NONE"}
    timed("correction", f"{api}/corrections", correction)
    timed("report after it", report)
    timed("undo", f"{api}/corrections?source=reviews.csv&row=1&counterpart={RIVALS[0]}", method="DELETE")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=100_000)
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "run" / "summary.json").exists():
            analyse(folder, arguments.reviews)
        command = [sys.executable, "-m", "comparand", "serve", str(folder), "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                measure(server.stdout.readline().strip())
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
