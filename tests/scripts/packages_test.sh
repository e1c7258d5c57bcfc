#!/usr/bin/env bash
# What the scripts install and say, on a mock system whose PATH holds no real package manager.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
system=$(mktemp -d)
trap 'rm -rf "$system"' EXIT
for tool in bash env dirname; do ln -s "$(command -v "$tool")" "$system/"; done

# mock NAME BODY
mock() {
  printf '#!/bin/sh\n%s\n' "$2" >"$system/$1"
  chmod +x "$system/$1"
}

# expect BEHAVIOUR STATUS PATTERN [GROUP]: installs a group, by default build, and checks what came of it.
expect() {
  local status=0 output
  output=$(env -i PATH="$system" bash -euc \
    "source '$root/scripts/common.sh'; install_packages ${4:-build}" 2>&1) || status=$?
  # shellcheck disable=SC2053 # It is a pattern.
  [[ $status == "$2" && $output == $3 ]] && return
  printf 'not so: %s\nexit status %s, output:\n%s\n' "$1" "$status" "$output"
  exit 1
}

expect "another distribution is told where the list is" 0 "*not Debian or Ubuntu*packages.txt*"

mock id 'echo 1000'
mock apt-get 'echo "apt-get $*"'
mock dpkg-query 'echo installed'
expect "nothing is run when nothing is missing" 0 ""

# shellcheck disable=SC2016 # The mock expands it.
mock dpkg-query 'case $4 in cmake | spin) exit 1 ;; ccache) echo config-files ;; *) echo installed ;; esac'
expect "without sudo it gives the command" 2 "*no sudo; as root, run: apt-get install * cmake ccache"

mock sudo 'printf "sudo "; "$@"'
expect "a user installs only what is missing, with sudo" 0 \
  "*installing cmake ccache?sudo apt-get update*sudo apt-get install * cmake ccache"

mock sudo 'exit 1'
expect "a refusal gives the command" 2 "*could not be installed*as root, run: * cmake ccache"

mock id 'echo 0'
expect "root needs no sudo" 0 "*?apt-get install * cmake ccache"

# The mock grep answers whether /etc/os-release names Ubuntu.
# shellcheck disable=SC2016 # The mock expands it.
mock dpkg-query 'case $4 in chromium) exit 1 ;; *) echo installed ;; esac'
mock grep 'exit 1'
expect "Debian gets Chromium" 0 "*apt-get install * chromium" test
mock grep 'exit 0'
expect "Ubuntu, where it is a snap, does not" 0 "" test
