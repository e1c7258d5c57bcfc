#compdef underfoot
# Completion for zsh. The program names the candidates; without any, files are completed.

local -a candidates
candidates=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
compadd -a candidates || _files
