# Bash completion for headcount. Commands and flags come from --help, so they are always current.

_headcount() {
    local cur prev words cword split
    _init_completion -s || return

    # The command is the first word that is neither a flag nor the value of --config.
    local i command='' operands=0
    for ((i = 1; i < cword; i++)); do
        case ${words[i]} in
        --config | --column | --encoding | --limit | --timeout) ((++i)) ;;
        -*) ;;
        *) if [[ $command ]]; then ((++operands)); else command=${words[i]}; fi ;;
        esac
    done

    case $prev in
    --config)
        _filedir
        return
        ;;
    --column | --encoding | --limit | --timeout) return ;;
    esac
    [[ $split == true ]] && return

    local help choices=''
    help=$("${words[0]/#\~/$HOME}" ${command:+"$command"} --help 2>/dev/null)
    if [[ $cur == -* ]]; then
        choices=$(sed -n '/^Options:/,$s/^  \(--[a-z-]*\).*/\1/p' <<<"$help")
    elif [[ ! $command ]]; then
        choices=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")
    elif [[ $command == import && $operands == 1 ]]; then
        _filedir
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

complete -F _headcount headcount
