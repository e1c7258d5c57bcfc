# shellcheck shell=bash
# Completion for bash. The program names the candidates; without any, files are completed.

_underfoot() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}

complete -o bashdefault -o default -F _underfoot underfoot
