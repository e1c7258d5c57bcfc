#!/usr/bin/env bash
# check.sh MODEL.pml: the model must hold in every state, and must break an assertion with each of
# the WEAK_* macros that its #if lines name.
set -euo pipefail

command -v spin >/dev/null || {
  echo "spin is not installed"
  exit 77
}
model=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# search OPTIMISATION [-DMACRO]
search() {
  spin "${@:2}" -a "$model"
  cc "$1" -w -DSAFETY -DNOFAIR -DMEMLIM=1024 -o pan pan.c
  ./pan -n -m100000 -w22 >report || true
}

fail() {
  cat report
  echo "$1"
  exit 1
}

search -O1
grep -q 'errors: 0$' report || fail "the model does not hold"
if grep -Eq 'depth too small|not completed|out of memory|MEMLIM' report; then
  fail "the search was cut short"
fi
echo "holds: $(grep -Eo '[0-9]+ states, stored' report)"

mapfile -t variants < <(grep -E '^#(el)?if' "$model" | grep -Eo 'WEAK_[A-Z_]+' | sort -u)
((${#variants[@]} > 0)) || fail "the model has no WEAK_* variant to show that it can fail"
for variant in "${variants[@]}"; do
  search -O0 "-D$variant"
  grep -q '^pan:1: assertion violated' report || fail "$variant does not break an assertion"
  echo "$variant: $(grep -m 1 '^pan:1:' report | cut -c 8-90)"
done
