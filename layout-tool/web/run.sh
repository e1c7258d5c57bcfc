#!/usr/bin/env bash
# run.sh FILE.ts [ARGUMENTS]: runs a test or a tool of the page under Node, in the current folder.
set -euo pipefail
web=$(realpath "$(dirname "$0")")

# Ubuntu's chromium-browser may be on PATH and only say how to install the snap, so each is tried.
for name in "${CHROMIUM:-}" chromium chromium-browser google-chrome ""; do
  if [[ -n $name ]] && "$name" --version &>/dev/null; then break; fi
  if [[ -n ${CHROMIUM:-} ]]; then
    echo "CHROMIUM is $CHROMIUM, which does not run; name a Chromium or Chrome" >&2
    exit 2
  fi
done
if [[ -z $name ]]; then
  echo "$1 is skipped, since there is no browser; install Chromium or Chrome, or set CHROMIUM" >&2
  exit 77
fi
CHROMIUM=$(command -v "$name")
export CHROMIUM

"$web/install.sh" all
# It lies below node_modules so that Node finds the packages.
bundle=$(mktemp "$web/node_modules/.run-XXXXXX.mjs")
trap 'rm -f "$bundle"' EXIT
"$web/node_modules/.bin/esbuild" "$1" --bundle --packages=external --platform=node --format=esm \
  --target=node18 --sourcemap=inline --log-level=warning --outfile="$bundle"
node --enable-source-maps "$bundle" "${@:2}"
