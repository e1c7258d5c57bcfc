#!/usr/bin/env bash
# install.sh product|all: installs the npm packages of the page, or also those that check and test
# it. Does nothing if they are there, so every build folder shares one node_modules.
set -euo pipefail
cd "$(dirname "$0")"

exec 9<package.json
flock 9
stamp=node_modules/.installed
lock=$(sha256sum <package-lock.json)
if [[ -f $stamp ]] && grep -qxF -e "all $lock" -e "$1 $lock" "$stamp"; then exit 0; fi

options=(--ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error)
if [[ $1 == all ]]; then options+=(--include=dev); else options+=(--omit=dev); fi
npm ci "${options[@]}" >/dev/null || {
  echo "the layout tool's npm packages could not be installed; it needs Node 18.18 or later and" \
    "the npm registry. Configure with -DUNDERFOOT_LAYOUT_TOOL=OFF to build without it" >&2
  exit 1
}
echo "$1 $lock" >"$stamp"
