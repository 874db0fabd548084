#!/usr/bin/env bash
# `npm test`: installs the test dependencies, builds midfs and runs the tests. Arguments are passed to vitest.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/set-up.sh $(grep -v '^#' test/debian-packages.txt)
# The tests start thousands of processes, which would each compile the same code.
export NODE_COMPILE_CACHE=$PWD/node_modules/.cache/compiled
exec npx vitest run "$@"
