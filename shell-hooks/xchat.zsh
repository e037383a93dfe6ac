# xchat's hooks for zsh. `xchat init zsh` prints them after a prelude that sets
# __xchat_binary, __xchat_reach, __xchat_guard and the variables of the two keys, and defines
# __xchat_is_ignored and, for the guard, __xchat_is_file_command.
#
# A prompt runs builtins only.

__xchat_run() {
    if [[ -x $__xchat_binary ]]; then
        "$__xchat_binary" "$@"
    else
        command xchat "$@"
    fi
}

# Takes the line. The user's options are read before `emulate` hides them. xchat gets the variables that
# the line uses, so ours must hide none.
__xchat_save() {
    local -x XCHAT_OPTIONS="${(kv)options[*]}"
    emulate -L zsh
    local __xchat_name
    local -x XCHAT_NAMES=zsh
    __xchat_name_aliases ${${(z)1}[1,500]}
    for __xchat_name in ${${${(s:$:)1}#\{}%%[^A-Za-z0-9_]*}; do
        [[ $__xchat_name != [A-Za-z]* || ${parameters[$__xchat_name]} != (scalar|integer) ]] ||
            local -x $__xchat_name=${(P)__xchat_name}
    done
    XCHAT_LINE=$1 __xchat_run hook save zsh --holds </dev/null >/dev/null
    (( $? == 3 )) || return 0
    # Only an interrupt keeps a line from running now. It goes back on the command line.
    __xchat_line= __xchat_started=
    builtin print -rz -- $1
    builtin kill -INT $$
}

# Adds to XCHAT_NAMES what these words stand for.
__xchat_name_aliases() {
    local word value
    for word; do
        (( ! $+functions[$word] )) || XCHAT_NAMES+=$'\n'$word
        value=${aliases[$word]-$galiases[$word]}
        [[ -n $value && $XCHAT_NAMES != *" $word="* ]] || continue
        XCHAT_NAMES+=$'\n'"alias ${galiases[$word]:+-g }$word=${(qq)value}"
        __xchat_name_aliases ${(z)value}
    done
}

__xchat_fits() {
    emulate -L zsh
    local MATCH MBEGIN MEND match mbegin mend
    [[ $#1 -ge 4000 || $1 =~ $__xchat_file_command ]]
}

# $3 is the line with its aliases expanded.
__xchat_preexec() {
    __xchat_note_start "$@"
    if [[ -e "${XCHAT_SHELL_DIR-}/guarded" ]] ||
        { [[ -n $__xchat_guard && -z ${__xchat_private-} ]] && __xchat_is_file_command "${3-}"; }; then
        __xchat_save "${1:-${3-}}" || :
    fi
    emulate -L zsh
    __xchat_mark S
}

__xchat_note_start() {
    emulate -L zsh
    # $1 is the line as typed. It is empty when the history is switched off.
    __xchat_line=$1 __xchat_cwd=$PWD __xchat_started=$EPOCHREALTIME __xchat_last_job=$!
    # A paste arrives as one line, and any part of it may start with a space.
    if [[ -z $1 || $1 == (' '|*$'\n '[^[:space:]])* ]] || __xchat_is_ignored "$1"; then
        export __xchat_private=1
    elif [[ $3 == *xchat* ]]; then
        export XCHAT_LINE=${1[1,4000]} XCHAT_HISTFILE=$HISTFILE
    fi
    [[ $3 != *xchat* ]] || __xchat_list_names
}

# Tells the recorder that a command starts (S), or to keep (E) or discard (X) its output.
__xchat_mark() {
    [[ -n $__xchat_token ]] || return 0
    { builtin printf '\033]7770;%s;%s\007' $1 $__xchat_token-$__xchat_count >/dev/tty } 2>/dev/null
    [[ $1 == S ]] || (( __xchat_count += 1 ))
    return 0
}

# Tells xchat the aliases and functions, and the bodies of those that people call by hand.
__xchat_list_names() {
    [[ -w $XCHAT_SHELL_DIR/names ]] || return 0
    { {
        builtin print -rl -- zsh ${(k)functions}
        builtin alias -L
        builtin functions -m '[^_]*'
    } >|$XCHAT_SHELL_DIR/names } 2>/dev/null
    # For `xchat doctor`.
    { {
        builtin print -r -- hooks $precmd_functions
        [[ -z $__xchat_key ]] || { builtin print -n '__xchat_widget '; builtin bindkey $__xchat_key }
        [[ -z $__xchat_explain_key ]] || { builtin print -n '__xchat_explain '; builtin bindkey $__xchat_explain_key }
    } >|$XCHAT_SHELL_DIR/state } 2>/dev/null
    return 0
}

__xchat_precmd() {
    __xchat_record $?
    emulate -L zsh
    # Ours goes last, so that what the others print is not taken for the command's output.
    [[ -z $__xchat_token || $preexec_functions[-1] == __xchat_preexec ]] ||
        preexec_functions=(${preexec_functions:#__xchat_preexec} __xchat_preexec)
}

__xchat_record() {
    emulate -L zsh
    local exit_status=$1 line=$__xchat_line has_run=$__xchat_started private_job=$__xchat_private_job
    local -F started=${__xchat_started:-0}
    local is_private=$__xchat_private id=$__xchat_token-$__xchat_count
    __xchat_line= __xchat_started=
    unset __xchat_private XCHAT_LINE
    [[ ! -e $XCHAT_SHELL_DIR/saved ]] || __xchat_run hook seal $exit_status </dev/null >/dev/null 2>&1
    [[ -z $private_job ]] || builtin kill -0 $private_job 2>/dev/null || __xchat_private_job=
    if [[ -z $line || -n $is_private || ! -w $XCHAT_SHELL_DIR/journal ]]; then
        __xchat_mark X
        [[ -n $has_run ]] || return 0
        [[ $! == $__xchat_last_job ]] || __xchat_private_job=$!
        # A command ran that the journal does not hold, and its output is on the screen.
        { builtin printf -- '-%s\0' $exit_status:$id >>$XCHAT_SHELL_DIR/journal } 2>/dev/null
        return 0
    elif [[ -n $private_job ]]; then
        # What a private job prints cannot be told from this command's output.
        exit_status+=:withheld
        __xchat_mark X
    else
        exit_status+=${__xchat_token:+:$id}
        __xchat_mark E
    fi
    local -i millis=$(( (EPOCHREALTIME - started) * 1000 ))
    {
        builtin printf '\036zsh\0%s\0%s\0%s\0%s\0%s\0' $exit_status $millis "$__xchat_cwd" \
            "$line" $EPOCHSECONDS >>$XCHAT_SHELL_DIR/journal
        if [[ -n $__xchat_proposed ]]; then
            __xchat_proposed=
            __xchat_run hook sync </dev/null >/dev/null
        fi
    } 2>/dev/null
    return 0
}

__xchat_exit() {
    local -i exit_status=$?
    emulate -L zsh
    (( ZSH_SUBSHELL == 0 )) && [[ -d $XCHAT_SHELL_DIR ]] || return 0
    # The proposal may be what ended the shell, and then no prompt has recorded it.
    [[ -z $__xchat_proposed ]] || __xchat_record $exit_status
    # A shell with a transcript keeps its journal until xchat can hand it over.
    if [[ -L $XCHAT_SHELL_DIR/session || -e $XCHAT_SHELL_DIR/token ]]; then
        __xchat_run hook end
    else
        command rm -f -- $XCHAT_SHELL_DIR/{journal,entry,names,state,proposal,guarded,saved}
        command rmdir -- $XCHAT_SHELL_DIR
    fi </dev/null >/dev/null 2>&1
    return 0
}

__xchat_widget() { __xchat_call widget }
__xchat_explain() { __xchat_call explain }

__xchat_call() {
    local command chosen="${(kv)options[*]}"
    emulate -L zsh
    __xchat_list_names
    # The request stays on the screen, less any suggestion. xchat writes below it, and `zle -I`
    # has the prompt drawn afresh below that.
    POSTDISPLAY=
    zle -R
    zle -I
    if command=$(XCHAT_LINE=$BUFFER XCHAT_HISTFILE=$HISTFILE XCHAT_OPTIONS=$chosen __xchat_run hook $1 zsh) && [[ -n $command ]]; then
        BUFFER=$command
        CURSOR=$#BUFFER
        __xchat_proposed=1
    fi
}

__xchat_bind() {
    __xchat_bind_key "$__xchat_key" "$__xchat_stock_only" __xchat_widget
    __xchat_bind_key "$__xchat_explain_key" "$__xchat_explain_stock_only" __xchat_explain
}

# Takes a key, whether it must still have its stock binding, and the function for it.
__xchat_bind_key() {
    emulate -L zsh
    local keymap bound
    [[ -n $1 ]] || return 0
    zle -N $3
    for keymap in emacs viins vicmd; do
        if [[ -n $2 ]]; then
            bound=$(bindkey -M $keymap $1; bindkey -M $keymap -p $1)
            [[ $bound != *$'\n'* && $bound == *' '(send-break|list-expand|self-insert|undefined-key) ]] || continue
        fi
        bindkey -M $keymap $1 $3
    done
}

__xchat_start() {
    emulate -L zsh
    zmodload zsh/datetime || return 0
    local started token reach=$__xchat_reach login by_hand
    # A shell with jobs is not replaced, since they would be lost with it.
    [[ $reach != proxy || ( -t 0 && -t 1 && $#jobstates == 0 ) ]] || reach=tmux
    [[ ! -o login ]] || login=--login
    # One line: the time, the token for our markers or a word in its place, and this shell's private folder.
    started=$(__xchat_run hook start $$ zsh $reach $login </dev/null) || started='0 none '
    token=${started#* }
    export XCHAT_SHELL_DIR=${token#* } XCHAT_SHELL="zsh $ZSH_VERSION"
    token=${token%% *}
    if [[ $token == proxy:* && -x $__xchat_binary ]]; then
        [[ $ZSH_EVAL_CONTEXT != toplevel* ]] || by_hand=--by-hand
        XCHAT_RESTART=${token#*:} exec "$__xchat_binary" hook proxy zsh $by_hand $__xchat_guard
    fi
    typeset -g __xchat_token=${token:#(none|proxy:*)} __xchat_count=1
    typeset -g __xchat_line __xchat_cwd __xchat_started __xchat_proposed __xchat_last_job __xchat_private_job
    unset __xchat_private XCHAT_LINE
    # For `xchat doctor`.
    export __xchat_guard

    autoload -Uz add-zsh-hook
    add-zsh-hook preexec __xchat_preexec
    add-zsh-hook precmd __xchat_precmd
    add-zsh-hook zshexit __xchat_exit
    if [[ -o zle ]]; then
        __xchat_bind
        # zsh-vi-mode resets the keymaps at the first prompt, and then runs this list.
        typeset -ga zvm_after_init_commands
        zvm_after_init_commands=(${zvm_after_init_commands:#__xchat_bind} __xchat_bind)
    fi
    return 0
}

if [[ -o interactive ]]; then
    __xchat_start 2>/dev/null
fi
