#!/usr/bin/env bash
# make.sh PROGRAM: how release 0.1.0 wrote the databases and the journal of this folder.
set -euo pipefail
underfoot=$1
hills=$(mktemp -d)
trap 'rm -rf "$hills"' EXIT

"$underfoot" generate --endless --seed 7 -o endless.ufdb
"$underfoot" generate --seed 7 --size 320 --spacing 4 --relief 25 -o "$hills"
printf '\n[[zone]]\nbounds = [100, 100, 130, 120]\nspacing = 1\n' >>"$hills/layout.toml"
printf '\n[[source]]\npath = "%s"\nunits = "mm"\nup = "y"\nspacing = 1\n%s\n' \
  "$PWD/site/bridge.obj" 'place = { x = 160, y = 160, z = 27 }' >>"$hills/layout.toml"
"$underfoot" compile "$hills/layout.toml" -o linear.ufdb
"$underfoot" compile "$hills/layout.toml" --surface smooth -o smooth.ufdb
"$underfoot" compile site/layout.toml -o layers.ufdb
timeout --preserve-status 5 \
  "$underfoot" serve layers.ufdb --name "released-$$" --events scenario.toml --journal journal.ufj
