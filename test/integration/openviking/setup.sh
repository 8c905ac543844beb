#!/bin/sh
# Installs the OpenViking server into a virtual environment. It is AGPL-3.0, so it is only run, never bundled.
set -eu

version=$(cat "$(dirname "$0")/version")
environment="$TEST_TOOLS/openviking-$version"
[ ! -e "$environment/installed" ] || exit 0

if ! python3 -c 'import ensurepip' 2>/dev/null; then
  apt-get update -qq
  apt-get install -y -qq python3 python3-venv
fi
python3 -m venv "$environment"
"$environment/bin/pip" install --quiet --no-compile "openviking==$version"
touch "$environment/installed"
