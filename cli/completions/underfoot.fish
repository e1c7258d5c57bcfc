# Completion for fish. The program names the candidates; without any, files are completed.

function __underfoot_candidates
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l current (commandline --current-token --cut-at-cursor)
    command $words[1] __complete $words[2..] "$current" 2>/dev/null | string match '*'
end

complete underfoot --condition '__underfoot_candidates >/dev/null' --no-files \
    --arguments '(__underfoot_candidates)'
