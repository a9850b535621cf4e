"""Train one of the papers' systems, score it on test, and write benchmarks/results/RECIPE'S NAME.json.

python benchmarks/papers/run.py recipes/papers/short/svm-pixie.toml [--data DIR] [--baseline MODEL]
"""

import argparse
import json
import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def comparand(*arguments: object) -> str:
    call = [sys.executable, "-m", "comparand", *map(str, arguments)]
    done = subprocess.run(call, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(done.returncode)
    return done.stdout


def hardware(device: str) -> str:
    if device == "cuda":
        import torch

        return str(torch.cuda.get_device_name())
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    name = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), None)
    return f"{name or platform.processor()}, {os.cpu_count()} cores, no GPU"


def dev_orders(folder: Path, dataset: str, data: Path | None, device: str) -> dict[str, float]:
    from orders import losses, with_several_tuples

    measured = losses(folder, with_several_tuples(dataset, "dev", data), device)
    changed = [loss for loss in measured if loss["default"] != loss["assigned"]]
    means = {key: round(sum(loss[key] for loss in changed) / max(len(changed), 1), 3) for key in measured[0]}
    return {"sentences": len(measured), "reordered": len(changed), **means}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("--data", type=Path, help="a folder of corpora, in place of a download")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--baseline", type=Path, help="a trained model, for a paired interval of the difference")
    parser.add_argument("--models", type=Path, default=ROOT / "work/papers", help="where the model folder goes")
    parser.add_argument("--results", type=Path, default=ROOT / "benchmarks/results")
    args = parser.parse_args()

    describe = ["git", "-C", str(ROOT), "describe", "--always", "--dirty", "--abbrev=12"]
    commit = subprocess.run(describe, capture_output=True, text=True).stdout.strip() or None
    folder, data = args.models / args.recipe.stem, ["--data", args.data] if args.data else []
    comparand("train", args.recipe, "-o", folder, "--device", args.device, *data)
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    recipe, training = manifest["recipe"], manifest["training"]
    if recipe.get("cross"):
        from comparand.lab.papers.pixie.cross import cross_scores

        test = cross_scores(folder, args.data, args.device)
    else:
        baseline = ["--baseline", args.baseline] if args.baseline else []
        [scored] = json.loads(comparand("evaluate", recipe["dataset"], "--model", folder, "--json", *data, *baseline))
        test = scored.get("quintuples") or scored["preference"]
    result = {
        "system": manifest["system"],
        "dataset": recipe["dataset"],
        "recipe": recipe,
        "seed": recipe["seed"],
        "commit": commit,
        "hardware": hardware(args.device),
        "minutes": training["minutes"],
        "dev_curve": training["dev_curve"],
        "baseline": args.baseline and args.baseline.name,
        "test": test,
    }
    if manifest["system"] == "unicoqe":
        result["orders"] = dev_orders(folder, recipe["dataset"], args.data, args.device)
    (args.results / f"{args.recipe.stem}.json").write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
