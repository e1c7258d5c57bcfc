#!/usr/bin/env bash
# run.sh FILE.ts [ARGUMENTS]: runs a test or a tool of the page under Node, in the current folder.
set -euo pipefail
web=$(realpath "$(dirname "$0")")

"$web/install.sh" all
# It lies below node_modules so that Node finds the packages.
bundle=$(mktemp "$web/node_modules/.run-XXXXXX.mjs")
trap 'rm -f "$bundle"' EXIT
"$web/node_modules/.bin/esbuild" "$1" --bundle --packages=external --platform=node --format=esm \
  --target=node18 --sourcemap=inline --log-level=warning --outfile="$bundle"
node --enable-source-maps "$bundle" "${@:2}"
