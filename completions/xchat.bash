# shellcheck shell=bash
# Tab completion for xchat in bash. xchat itself gives the choices, and where it has none, files are offered.
_xchat() {
    local choice words=()
    # bash splits --model=NAME at the sign.
    for choice in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $choice == = ]] || words+=("$choice")
    done
    COMPREPLY=()
    while IFS= read -r choice; do
        COMPREPLY+=("${choice%%$'\t'*}")
    done < <("$1" hook complete -- ${words[@]+"${words[@]}"} "$2" 2>/dev/null)
}
complete -o default -F _xchat xchat
