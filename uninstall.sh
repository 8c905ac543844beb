#!/bin/sh
# Removes the plugin and its link, from every host or from one `--host`. With --purge, removes the stored state too.
set -eu
cd "$(dirname "$0")"
for copy in dist "$HOME/.gemini/config/plugins/dualbrain" "$HOME"/.local/share/dualbrain/*/dualbrain; do
  if [ -f "$copy/lib/cli.mjs" ]; then exec node "$copy/bin/dualbrain" uninstall "$@"; fi
done
./scripts/build.sh
exec node dist/bin/dualbrain uninstall "$@"
