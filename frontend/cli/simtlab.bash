# Completion for simtlab, which says itself what can stand where. Needs the bash-completion package.
_simtlab() {
    local cur prev words cword offer offers value head
    _init_completion -n =: || return
    mapfile -t offers < <("${1/#\~\//$HOME/}" help --complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)

    # Bash replaces what follows the last =. Of a list, the items before the last comma stay.
    value=$cur
    [[ $value != -*=* ]] || value=${value#*=}
    [[ $value != *=* ]] || return 0
    head=${value%"${value##*,}"}
    for offer in "${offers[@]}"; do
        case $offer in
        :file) cur=$value _filedir ;;
        :folder) cur=$value _filedir -d ;;
        "${value##*,}"*) COMPREPLY+=("$head$offer") ;;
        esac
    done
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}
complete -F _simtlab simtlab
