"""Measure `comparand analyze` against T5-base, side by side, on an otherwise idle machine.

    python benchmarks/speed.py REVIEWS [--large] [--baseline CHECKOUT]

REVIEWS is the folder of review files (see docs/model-card.md). Needs the `train` extra, and Linux or macOS.
CHECKOUT is another commit's work tree, to run beside this one. Writes benchmarks/results/speed.json.
"""

import argparse
import csv
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from comparand import Review, read_reviews
from comparand.text.sentences import split_sentences

MAIN, RIVALS = "spotify", ["--rivals", "Apple Music,YouTube Music,Pandora"]
OTHERS = [
    "music_apps",
    "messengers",
    "assistants",
    "food_delivery",
    "phones",
    "headphones",
    "hair_dryers",
    "music_gear",
]
CHINESE, CHINESE_STEP = "phones_zh", 6
T5_SENTENCES, T5_BATCH = 192, 32
HERE = Path(__file__).parent

# The real command, counting the CPU time of each call into ONNX Runtime. Threads make calls side by side.
_TIMED = """
import atexit, sys, time, onnxruntime
inside = []
def timed(method):
    def call(*args, **kwargs):
        start = time.thread_time()
        result = method(*args, **kwargs)
        inside.append(time.thread_time() - start)
        return result
    return call
session = onnxruntime.InferenceSession
session.__init__, session.run = timed(session.__init__), timed(session.run)
atexit.register(lambda: print("onnx seconds a core", sum(inside) / usable_cores(), file=sys.stderr))
from comparand.cli.main import main
from comparand.model.runtime import usable_cores
main()
"""


@dataclass
class Run:
    reviews: int
    sentences: int
    seconds: float
    onnx_seconds: float
    peak_mb: float
    votes: int


def sentences_of(reviews: Iterable[Review]) -> list[str]:
    texts = (text for review in reviews for text in review.fields().values())
    return [text[start:end] for text in texts for start, end in split_sentences(text)]


def analyze(path: Path, *flags: str) -> Run:
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        call = [sys.executable, "-c", _TIMED, "analyze", str(path), "-o", out, *flags]
        _, status, usage = os.wait4(subprocess.Popen(call, stdout=log, stderr=log).pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        printed = log.read()
        if status:
            raise SystemExit(printed)
        votes = Path(out, "verdicts.jsonl").read_bytes().count(b"\n")
        reviews = json.loads(Path(out, "summary.json").read_text(encoding="utf-8"))["reviews"]["read"]
    sentences = sum(len(sentences_of([review])) for review in read_reviews(path))
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    inside = float(printed.split()[-1])
    return Run(reviews, sentences, round(seconds, 2), round(inside, 2), round(peak), votes)


def t5_sentences_a_second(sentences: list[str]) -> float:
    """Greedy decoding held to the length of UniCOQE's "no comparison" output. Random weights cost the same."""
    import torch
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

    tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")  # All sizes share one vocabulary.
    config = T5Config(d_model=768, d_ff=3072, num_layers=12, num_heads=12, decoder_start_token_id=0)
    model: Any = T5ForConditionalGeneration(config).eval()
    length = len(tokenizer("(unknown, unknown, unknown, unknown, unknown)").input_ids)
    # Whole batches, spread evenly over the sorted file, are padded as little as the file's own would be.
    ordered = [text for _, text in sorted(zip(map(len, tokenizer(sentences).input_ids), sentences, strict=True))]
    count = T5_SENTENCES // T5_BATCH
    batches = [ordered[(2 * index + 1) * len(ordered) // (2 * count) :][:T5_BATCH] for index in range(count)]
    seconds = []
    for batch in (batches[0], *batches):
        start = time.perf_counter()
        with torch.inference_mode():
            inputs = tokenizer(batch, padding=True, return_tensors="pt")
            model.generate(**inputs, do_sample=False, min_new_tokens=length, max_new_tokens=length)
        seconds.append(time.perf_counter() - start)
    return T5_SENTENCES / sum(seconds[1:])


def wall_seconds(*arguments: str, times: int = 1, checkout: Path | None = None) -> float:
    environment = os.environ | ({"PYTHONPATH": str(checkout / "src")} if checkout else {})
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "comparand", *arguments], check=True, capture_output=True, env=environment
        )
        seconds.append(time.perf_counter() - start)
    return round(statistics.median(seconds), 2)


def write_table(path: Path, reviews: Iterable[Review]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ((each.product, each.date, each.rating, each.title, each.text) for each in reviews)
        csv.writer(file).writerows(chain([("product", "date", "rating", "title", "text")], rows))
    return path


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    kernels = [flag for flag in ("avx2", "avx512_vnni", "avx_vnni") if info.exists() and flag in info.read_text()]
    return ", ".join([f"{os.cpu_count()} cores", named[1] if named else platform.processor(), *kernels])


def ten_times(folder: Path, base: Run, scratch: Path) -> dict[str, Any]:
    # A child's peak memory starts at its parent's, so the table is made without holding its reviews.
    reviews = islice(read_reviews([folder / f"{name}.csv.gz" for name in OTHERS]), 10 * base.reviews)
    large = analyze(write_table(scratch / "large.csv", reviews), *RIVALS)
    slowdown = large.seconds / large.sentences / (base.seconds / base.sentences)
    return {**asdict(large), "time_a_sentence": round(slowdown, 2), "memory": round(large.peak_mb / base.peak_mb, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--large", action="store_true", help="also run ten times as many reviews")
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT", help="also time this work tree")
    args = parser.parse_args()
    path = args.reviews / f"{MAIN}.csv.gz"
    gated = analyze(path, *RIVALS)
    with tempfile.TemporaryDirectory() as scratch:
        call = ["analyze", str(path), "-o"]
        seconds = {"rivals": wall_seconds("rivals", str(path)), "no_flags": wall_seconds(*call, f"{scratch}/new")}
        if args.baseline:
            seconds["baseline"] = wall_seconds(*call, f"{scratch}/listed", *RIVALS, checkout=args.baseline)
            seconds["baseline_no_flags"] = wall_seconds(*call, f"{scratch}/old", checkout=args.baseline)
        sample = islice(read_reviews(args.reviews / f"{CHINESE}.csv.gz"), 0, None, CHINESE_STEP)
        table, catalog = write_table(Path(scratch, "zh.csv"), sample), HERE.parent / f"labels/catalogs/{CHINESE}.toml"
        chinese = analyze(table, "--catalog", str(catalog))
        large = ten_times(args.reviews, gated, Path(scratch)) if args.large else None
    seconds["help"] = wall_seconds("--help", times=3)
    seconds["extract"] = wall_seconds("extract", "The D80 is faster than the D70.", times=3)
    t5 = t5_sentences_a_second(sentences_of(read_reviews(path))) * gated.reviews / gated.sentences
    results = {
        "hardware": processor(),
        "runs": {"gated": asdict(gated), "chinese": asdict(chinese), "large": large},
        "t5_reviews_a_second": round(t5, 2),
        "times_t5": round(gated.reviews / gated.seconds / t5, 1),
        "percent_outside_onnx": round(100 * (1 - gated.onnx_seconds / gated.seconds), 1),
        "seconds": seconds,
    }
    text = json.dumps(results, indent=1) + "\n"
    (HERE / "results" / "speed.json").write_text(text)
    print(text)


if __name__ == "__main__":
    main()
