#!/bin/sh
# Builds this clone and installs it as a plugin: in Antigravity, or with `--host claude` or `--host codex`.
# Run it again to upgrade.
set -eu
cd "$(dirname "$0")"
./scripts/build.sh
exec node dist/bin/dualbrain install "$@"
