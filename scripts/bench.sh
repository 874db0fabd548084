#!/usr/bin/env bash
# `npm run bench`: installs the programs that midfs is compared with, and runs the benchmarks.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/set-up.sh $(grep -v '^#' test/debian-packages.txt)
exec node bench/index.ts "$@"
