# Bash completion for headcount. Commands and flags come from --help, so they are always current.

_headcount() {
    local cur prev words cword split
    _init_completion -s || return

    local valued='^--(before|config|column|encoding|expires|last|limit|listen|map|match|minus|order|run|set|timeout|user|where)$'

    # The command is the first word that is neither a flag nor the value of one.
    local i command='' operands=0
    for ((i = 1; i < cword; i++)); do
        if [[ ${words[i]} =~ $valued ]]; then
            ((++i))
        elif [[ ${words[i]} != -?* ]]; then
            if [[ $command ]]; then ((++operands)); else command=${words[i]}; fi
        fi
    done

    [[ $prev == --config ]] && _filedir
    [[ $prev =~ $valued || $split == true ]] && return

    local help choices=''
    help=$("${words[0]/#\~/$HOME}" ${command:+"$command"} --help 2>/dev/null)
    if [[ $cur == -* ]]; then
        choices=$(sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p' <<<"$help")
    elif [[ ! $command ]]; then
        choices=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")
    elif [[ $command/$operands == import/1 || $command/$operands == load/0 ]]; then
        _filedir
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

complete -F _headcount headcount
