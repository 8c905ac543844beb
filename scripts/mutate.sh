#!/bin/sh
# Mutation testing of the verdict rules: `npm run mutate`. Stryker changes src/verdict/ in one small way at a time
# and runs the verdict's own tests. A mutant that survives is a guard that no test holds. It takes some minutes,
# so CI does not run it, and Stryker is fetched on demand so that no user has to install it.
set -eu
cd "$(dirname "$0")/.."
exec npx --yes --package @stryker-mutator/core@9 stryker run scripts/stryker.json "$@"
