#!/bin/sh
# Sets up, builds and checks everything. With test files as arguments, builds and runs only those.
set -eu
cd "$(dirname "$0")/.."

has() { command -v "$1" >/dev/null 2>&1; }

if ! { has google-chrome || has google-chrome-stable || has chromium || has chromium-browser; }; then
  if [ "$(id -u)" = 0 ] && [ -f /etc/debian_version ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
  else
    echo "The tests need Chrome on PATH. Install it (on Debian: sudo apt-get install chromium), then run this again." >&2
    exit 1
  fi
fi

./scripts/build.sh
if ! cmp -s test/tools/package-lock.json test/tools/node_modules/.installed-lock; then
  (cd test/tools && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
  cp test/tools/package-lock.json test/tools/node_modules/.installed-lock
fi

if [ $# -eq 0 ]; then
  npm run --silent check
  if has shellcheck; then shellcheck ./*.sh scripts/*.sh test/*.sh test/integration/*/setup.sh .ci/run; fi
  # shellcheck disable=SC2046 # Test files have no spaces in their names.
  set -- $(find test \( -name node_modules -o -name integration -o -name fixtures \) -prune -o -name '*.test.js' -print | sort)
fi

if [ -t 1 ]; then reporter=spec; else reporter=tap; fi
exec node --import tsx --test --test-concurrency=2 --test-reporter="$reporter" "$@"
