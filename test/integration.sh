#!/bin/sh
# Runs the tests that need other toolchains or servers. With names as arguments, runs only those suites.
# A suite is a folder of test/integration/. Its setup.sh, if any, installs what it needs, under $TEST_TOOLS where it can.
set -eu
cd "$(dirname "$0")/.."

TEST_TOOLS=${TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/dualbrain-tests}
export TEST_TOOLS
mkdir -p "$TEST_TOOLS"

./scripts/build.sh
# shellcheck disable=SC2046 # Suites have no spaces in their names.
[ $# -gt 0 ] || set -- $(ls test/integration)

if [ -t 1 ]; then reporter=spec; else reporter=tap; fi
failed=
for suite in "$@"; do
  # A crash of wine leaves processes that hold the test's sockets open for good.
  if [ "$suite" = windows ]; then forced=--test-force-exit; else forced=; fi
  setup=test/integration/$suite/setup.sh
  { { [ ! -f "$setup" ] || sh "$setup" >&2; } &&
    node --import tsx --test ${forced:+"$forced"} --test-concurrency=2 --test-reporter="$reporter" "test/integration/$suite"/*.test.js; } ||
    failed="$failed $suite"
done
[ -z "$failed" ] || { echo "These suites failed:$failed" >&2 && exit 1; }
