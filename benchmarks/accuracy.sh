#!/usr/bin/env bash
# Score the shipped models on the published test splits, into benchmarks/results. Arguments go to `comparand evaluate`.
set -euo pipefail
for pair in default:camera-coqe default:car-coqe default:ele-coqe default:pixie large:camera-coqe large:pixie; do
  comparand evaluate "${pair#*:}" --model "${pair%:*}" --split test --json "$@" > "$(dirname "$0")/results/${pair/:/-}.json"
done
