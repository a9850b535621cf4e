#!/usr/bin/env bash
# Score the shipped models on the published test splits, into benchmarks/results. Arguments go to `comparand evaluate`.
set -euo pipefail
for corpus in camera-coqe car-coqe ele-coqe pixie; do
  comparand evaluate "$corpus" --split test --json "$@" > "$(dirname "$0")/results/default-$corpus.json"
done
