#!/bin/sh
# Installs Go, Rust, a Python environment with pytest, and vitest and jest.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

missing=
python3 -c 'import ensurepip' 2>/dev/null || missing="$missing python3 python3-venv"
has go || missing="$missing golang-go"
has cargo || missing="$missing cargo"
has cc || missing="$missing build-essential"

if [ -n "$missing" ]; then
  apt-get update -qq
  # shellcheck disable=SC2086 # A list of package names.
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing >/dev/null
fi

tools=$TEST_TOOLS/proof
if [ ! -f "$tools/.complete" ]; then
  mkdir -p "$tools"
  python3 -m venv "$tools/venv"
  "$tools/venv/bin/pip" install --quiet pytest==8.3.5 setuptools==75.8.0
  npm install --prefix "$tools" --no-audit --no-fund --loglevel=error vitest@2.1.9 jest@29.7.0
  touch "$tools/.complete"
fi
