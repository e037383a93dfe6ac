# shellcheck shell=bash disable=SC2154  # The prelude sets some of the variables.
# xchat's hooks for bash. `xchat init bash` prints them after a prelude that sets
# __xchat_binary, __xchat_reach, __xchat_guard and the variables of the two keys, and defines
# __xchat_is_ignored and, for the guard, __xchat_is_file_command.
#
# A prompt runs builtins only. Everything here must parse in bash 3.2 and work under `set -eu`.
# bash copies a function's whole body at each call, so what is seldom needed stands in a function
# of its own, and the test for it stands outside.

__xchat_run() {
    if [[ -x $__xchat_binary ]]; then
        "$__xchat_binary" "$@"
    else
        command xchat "$@"
    fi
}

# Runs first at each prompt, before another hook can reload the history.
__xchat_record() {
    __xchat_status=$?
    {
        [[ -z $__xchat_armed$__xchat_watch ]] || __xchat_seal || :
        __xchat_record_new_entries || :
        [[ -z $__xchat_marker ]] || __xchat_mark_end X
        # Commands ran that the journal does not hold, and their output is on the screen.
        ((__xchat_runs <= 0)) || __xchat_note_gap || :
        [[ $- != *u* && -z $__xchat_private_job && $! == "$__xchat_last_job" ]] || __xchat_watch_jobs
    } 2>/dev/null || :
    __xchat_started=0 __xchat_runs=0 __xchat_private=0
    # In a list of hooks each one gets the real status. In a joined string it must be handed on.
    ((__xchat_version >= 501)) || return "$__xchat_status"
}

__xchat_note_gap() {
    builtin printf -- '-%s\0' "$__xchat_status:$__xchat_token-$__xchat_count" >>"$XCHAT_SHELL_DIR/journal"
}

# Stands for `xchat`, and tells it the line that calls it. PS0 sees whether the history took a line, but
# not what it says, and without ignorespace the history takes one that starts with a space.
__xchat_call_with_line() {
    local entry='' number private=$__xchat_private line='' __xchat_number=''
    __xchat_read_last_entry 2>/dev/null || :
    number=$__xchat_number
    if [[ ${HISTCONTROL-} == *erasedups* && $entry != "$__xchat_last_entry" ]]; then
        private=0 number=$__xchat_next_entry
    elif ((__xchat_version < 404)) || ! builtin shopt -q promptvars; then
        private=$((${number:-0} < __xchat_next_entry))
    fi
    ((private || ${number:-0} < __xchat_next_entry)) || [[ -z $__xchat_cwd ]] || line=${entry#* }
    line=${line%$'\n'}
    __xchat_private=$private XCHAT_LINE=${line:0:4000} XCHAT_HISTFILE=${HISTFILE-} command xchat "$@"
}

# Runs in PS0's subshell if __xchat_watch is set: after Ctrl-G, for a line that Enter took for a file
# command, and with the guard for any line that came by another key.
__xchat_save() {
    __xchat_read_running_line 2>/dev/null || :
    [[ -z $__xchat_seals_late ]] || return 0
    [[ -e $XCHAT_SHELL_DIR/guarded ]] || { [[ -n $__xchat_guard ]] && __xchat_may_change_files "$__xchat_line" 3; } || return 0
    __xchat_become_save
}

# Sets __xchat_line, which is empty if the history has not taken it. With erasedups, a repeat looks so too.
__xchat_read_running_line() {
    local entry=''
    __xchat_read_last_entry
    entry=${entry#* } entry=${entry%$'\n'}
    [[ $entry != "$__xchat_line" ]] || __xchat_private=0
    __xchat_line=$entry
    ((__xchat_private == 0)) || __xchat_line=
}

# Ends a subshell by saving for __xchat_line. xchat gets the variables that it uses, so ours must hide none.
__xchat_become_save() {
    local __xchat_rest=${__xchat_line:0:4000} __xchat_name
    while [[ $__xchat_rest == *'$'* ]]; do
        __xchat_rest=${__xchat_rest#*\$} __xchat_name=${__xchat_rest#\{}
        [[ $__xchat_name != [A-Za-z]* ]] || builtin export "${__xchat_name%%[!A-Za-z0-9_]*}"
    done
    [[ -x $__xchat_binary ]] || __xchat_binary=$(builtin type -P xchat) || return 0
    XCHAT_LINE=$__xchat_line XCHAT_OPTIONS="${BASHOPTS-}:$SHELLOPTS ${GLOBIGNORE-}" \
        exec "$__xchat_binary" hook save bash "$@" </dev/null >/dev/null
}

# Takes a line, and how many aliases deep to look.
__xchat_may_change_files() {
    ((${#1} < 4000)) || return 0
    ! __xchat_is_file_command "$1" || return 0
    (($2 > 0)) || return
    local rest=${1//[;|&()$'\n']/ }' ' word value
    while [[ -n $rest ]]; do
        word=${rest%% *} rest=${rest#* }
        [[ $word == [[:alnum:]_.,]* ]] || continue
        value=${BASH_ALIASES[$word]-}
        [[ -z $value ]] || ! __xchat_may_change_files "${value/#"$word "/\\$word } $rest" $(($2 - 1)) || return 0
    done
    return 1
}

# Before 5.1, the user's own BASH_REMATCH cannot be put back.
__xchat_fits() {
    local status=0 theirs=(${BASH_REMATCH[@]+"${BASH_REMATCH[@]}"})
    [[ $1 == *BASH_REMATCH* || $1 =~ $__xchat_file_command ]] || status=1
    ((__xchat_version < 501)) || BASH_REMATCH=(${theirs[@]+"${theirs[@]}"})
    return "$status"
}

# Enter types two keys of ours: the first calls this, and the second accepts the line unless that is held.
# PS0 could see the line only by starting a process, and cannot hold it.
__xchat_enter() {
    [[ -z $__xchat_is_held ]] || __xchat_hold ''
    [[ -z $__xchat_seals_late ]] || __xchat_seals_late=$(__xchat_seals_late='' __xchat_seal)
    __xchat_line=$READLINE_LINE
    if [[ -n $__xchat_armed && -e $XCHAT_SHELL_DIR/guarded ]]; then
        __xchat_save_or_hold
    elif [[ -n $__xchat_guard && $__xchat_watch != 1 ]]; then
        __xchat_watch=1
        [[ $__xchat_line == ^* || $__xchat_line == *'!'[!\ =\"]* ]] ||
            { [[ $__xchat_line != ' '* ]] && __xchat_may_change_files "$__xchat_line" 3; } || __xchat_watch=
    fi
}

__xchat_save_or_hold() {
    local __xchat_next __xchat_trap
    [[ -o history ]] || local -x __xchat_private=1
    __xchat_hold 1
    # bash 4 would keep a Ctrl-C for the next line.
    __xchat_trap=$(builtin trap -p INT)
    builtin trap : INT
    # As a job of its own, it would make bash 4 take readline's terminal modes for the user's.
    __xchat_next=$(__xchat_become_save --holds) || __xchat_next=$?
    builtin eval "${__xchat_trap:-builtin trap - INT}"
    ((__xchat_next != 3 && __xchat_next != 130)) || return 0
    __xchat_hold ''
    ((__xchat_next != 4)) || return 0
    __xchat_watch=
    # An older bash comes to a prompt after each line, so only the next Enter shows that all have run.
    [[ $__xchat_line != *$'\n'* || $__xchat_version -ge 502 ]] || __xchat_seals_late=1
}

__xchat_hold() {
    local keymap action=accept-line
    __xchat_is_held=$1
    [[ -z $1 ]] || action=redraw-current-line
    for keymap in emacs vi-insert vi-command; do
        builtin bind -m "$keymap" '"\C-x\C-_a": '"$action"
    done
}

# Takes Enter only where it still has its stock binding, and not on a terminal that cannot redraw a line.
__xchat_take_enter() {
    [[ -z $__xchat_enter_keys && $__xchat_version -ge 404 && ${TERM-dumb} != dumb && (-o emacs || -o vi) ]] || return 0
    local keymap key stock
    for keymap in emacs vi-insert vi-command; do
        stock=$(builtin bind -m "$keymap" -q accept-line) || continue
        # shellcheck disable=SC2016  # Readline expands it.
        builtin bind -m "$keymap" -x '"\C-x\C-_g": __xchat_enter "$_"'
        for key in '"\C-m"' '"\C-j"'; do
            [[ $stock == *"$key"* ]] || continue
            builtin bind -m "$keymap" "$key"': "\C-x\C-_g\C-x\C-_a"'
            __xchat_enter_keys+="$keymap $key "
        done
    done
    __xchat_hold ''
}

__xchat_give_enter_back() {
    local keymap key
    while [[ -n $__xchat_enter_keys ]]; do
        IFS=' ' builtin read -r keymap key _ <<<"$__xchat_enter_keys"
        __xchat_enter_keys=${__xchat_enter_keys#* * }
        builtin bind -m "$keymap" "$key: accept-line"
    done
}

__xchat_seal() {
    [[ -z $__xchat_seals_late ]] || return 0
    [[ -e $XCHAT_SHELL_DIR/guarded ]] || __xchat_armed=
    [[ -n $__xchat_armed$__xchat_guard ]] || __xchat_give_enter_back
    [[ ! -e $XCHAT_SHELL_DIR/saved ]] || __xchat_run hook seal "$__xchat_status" </dev/null >/dev/null
}

# Notes a job that a private command has left running, and forgets it once it has ended.
__xchat_watch_jobs() {
    # In bash 4, no form of $! is safe under `set -u`.
    local options=$- job
    builtin set +u
    job=$!
    [[ $options != *u* ]] || builtin set -u
    ((__xchat_runs <= 0)) || [[ $job == "$__xchat_last_job" ]] || __xchat_private_job=$job
    __xchat_last_job=$job
    [[ -z $__xchat_private_job ]] || builtin kill -0 "$__xchat_private_job" || __xchat_private_job=
}

# Tells the recorder to keep (E) or discard (X) what was printed since the prompt.
__xchat_mark_end() {
    [[ -z $__xchat_marker ]] || builtin printf '\033]7770;%s;%s\007' "$1" "$__xchat_token-$__xchat_count" >/dev/tty || :
    __xchat_marker=
}

# The history list is the only place that has the line as typed. A line that it did not take
# (a leading space, HISTIGNORE, history switched off) is private.
__xchat_record_new_entries() {
    local added=$__xchat_next_entry parts last index entry='' line='' id=''
    [[ -n $__xchat_cwd && -w $XCHAT_SHELL_DIR/journal ]] || return
    ((__xchat_trusts_histcmd && (__xchat_next_entry = ${HISTCMD:-0}))) || __xchat_count_entries
    (((added = __xchat_next_entry - added) > 0)) || __xchat_count_erasing_entry || return
    __xchat_read_entries "$((added + 1))" || return

    # A paste of several lines adds several entries before one prompt.
    for ((index = last - 2 * added + 2; index <= last; index += 2)); do
        ((index >= 2)) || continue
        entry=${parts[index]%$'\n'*}
        if [[ ${parts[index - 1]} -ge $__xchat_prompt_time && $entry != [\ \#]* ]] && ! __xchat_is_ignored "$entry"; then
            line+=${line:+$'\n'}$entry __xchat_runs=$((__xchat_runs - 1))
        fi
    done
    [[ -z $__xchat_drops_repeats || $entry != "${parts[last - 2]%$'\n'*}" ]] || __xchat_drop_repeat
    [[ $entry == "$line" && $added$__xchat_was_private == 1 ]] || __xchat_clear_scratch
    [[ -n $line ]] || return
    case " $line" in
    *alias* | *function* | *'()'* | *source* | *' . '* | *eval* | *unset* | *bind*) __xchat_list_names ;;
    esac

    [[ $__xchat_runs -le 0 && -z $__xchat_private_job$__xchat_marker ]] || __xchat_name_output
    # The decimal mark follows the locale, and before bash 5 there is no such clock.
    local now=${EPOCHREALTIME:-$((__xchat_epoch + SECONDS)).000000} millis=''
    now=${now/[!0-9]/}
    ((__xchat_started && (millis = (now - __xchat_started) / 1000), 1))
    builtin printf '\036bash\0%s\0%s\0%s\0%s\0%s\0' "$__xchat_status$id" "$millis" "$__xchat_cwd" \
        "$line" "${now%??????}" >>"$XCHAT_SHELL_DIR/journal"
    [[ -z $__xchat_proposed ]] || __xchat_sync
}

# The next four work on the variables of __xchat_record_new_entries.

# With erasedups, a new entry can leave the count as it was.
__xchat_count_erasing_entry() {
    [[ ${HISTCONTROL-} == *erasedups* ]] && __xchat_read_last_entry || return
    [[ $entry != "$__xchat_last_entry" ]] && added=1
}

__xchat_drop_repeat() {
    index=${parts[last - 2]##*$'\n'}
    ((last < 4)) || builtin history -d "${index//[!0-9]/}"
}

# The scratch file has just held the last two entries or more, and any may be private.
__xchat_clear_scratch() {
    : >|"$XCHAT_SHELL_DIR/entry"
    __xchat_was_private=
    [[ $entry == "$line" ]] || __xchat_was_private=1
}

# The output of a private line in a paste, or of a private job, cannot be told from the rest.
__xchat_name_output() {
    if ((__xchat_runs > 0)) || [[ -n $__xchat_private_job ]]; then
        id=:withheld
    else
        id=:$__xchat_token-$__xchat_count
        __xchat_mark_end E
    fi
}

__xchat_sync() {
    __xchat_proposed=
    __xchat_run hook sync </dev/null >/dev/null
}

# Tells xchat the aliases and functions, and the bodies of those that people call by hand.
__xchat_list_names() {
    [[ -w $XCHAT_SHELL_DIR/names ]] || return 0
    local called=()
    builtin compgen -A function -X '_*' >|"$XCHAT_SHELL_DIR/names" || :
    IFS=$'\n' builtin read -r -d '' -a called <"$XCHAT_SHELL_DIR/names" || :
    {
        builtin echo bash && builtin compgen -A function
        builtin alias -p
        ((${#called[@]} == 0)) || builtin declare -f -- "${called[@]}"
    } >|"$XCHAT_SHELL_DIR/names"
    # For `xchat doctor`.
    { builtin bind -X; builtin bind -s; builtin bind -p; } >|"$XCHAT_SHELL_DIR/state" || :
} 2>/dev/null

# Reads the last $1 entries into the caller's `parts`, whose final index is `last`. The parts are a
# number, then for each entry its time, and its text with the next number on a line of its own.
__xchat_read_entries() {
    local HISTTIMEFORMAT=$'\x1f%s\x1f' || { __xchat_read_stamped_entries "$1"; return; }
    # Overwriting in place is far cheaper than truncating, and the NUL marks the end.
    { builtin history "$1" && builtin printf '\0'; } 1<>"$XCHAT_SHELL_DIR/entry" || return
    IFS=$'\x1f' builtin read -r -d '' -a parts <"$XCHAT_SHELL_DIR/entry"
    (((last = ${#parts[@]} - 1) >= 2))
}

# The same under a read-only HISTTIMEFORMAT. The digits of an entry's stamp stand for a time that is not past.
__xchat_read_stamped_entries() {
    local IFS=$' \t\n' count listed='' newer='' text stamp='' digits
    [[ -z $HISTTIMEFORMAT ]] || builtin printf -v stamp "%($HISTTIMEFORMAT)T" -1
    parts=('')
    for ((count = 1; count <= $1; count++)); do
        builtin history "$count" >|"$XCHAT_SHELL_DIR/entry" || return
        IFS='' builtin read -r -d '' listed <"$XCHAT_SHELL_DIR/entry"
        [[ $listed != "$newer" ]] || break
        text=${listed%"$newer"} newer=$listed
        digits=${text%%[0-9][ *]*}
        digits=${text:0:${#digits}+3} text=${text:${#digits}}
        parts=("$digits" "${text:0:${#stamp}}" "${text:${#stamp}}${parts[0]}" "${parts[@]:1}")
        digits=000000000000${parts[1]//[!0-9]/}
        parts[1]=1${digits: -12}
    done
    last=$((${#parts[@]} - 1))
    ((last >= 2))
}

# Sets the caller's `entry` to the time and the text of the last entry, and __xchat_number to its number.
__xchat_read_last_entry() {
    local parts last
    if __xchat_read_entries 1; then
        entry="${parts[last - 1]} ${parts[last]}"
        __xchat_number=${parts[0]//[!0-9]/}
        # It may be private. On a disk, blanking its bytes is far quicker than truncating.
        ((last == 2)) && builtin printf '%*s' "$((4 * ${#entry} + 500))" '' 1<>"$XCHAT_SHELL_DIR/entry" && return
    fi
    : >|"$XCHAT_SHELL_DIR/entry"
}

# Sets __xchat_next_entry to the number that the next history entry will get, where HISTCMD does not tell.
# Before 5.1, that is always 1 in a prompt hook. In an exit trap it can be one short.
__xchat_count_entries() {
    local number='' IFS=' *'
    [[ -w $XCHAT_SHELL_DIR/journal ]] || return
    builtin history 1 >|"$XCHAT_SHELL_DIR/entry" && builtin read -r number _ <"$XCHAT_SHELL_DIR/entry"
    : >|"$XCHAT_SHELL_DIR/entry"
    __xchat_next_entry=$((${number//[!0-9]/} + 1))
}

# Runs last at each prompt, and notes the state from which the next command will start.
__xchat_prepare() {
    local status=$?
    [[ -n $__xchat_cwd ]] || __xchat_prepare_first
    __xchat_count=$((__xchat_count + 1))
    __xchat_marker=${__xchat_token:+$'\033]7770;S;'$__xchat_token-$__xchat_count$'\007'} \
        __xchat_cwd=${PWD:-/} __xchat_watch=${__xchat_armed:-$__xchat_guard} __xchat_line='' __xchat_last_entry=''
    # The history's clock is coarser, and can be a moment behind.
    __xchat_prompt_time=$((${EPOCHSECONDS:-__xchat_epoch + SECONDS} - 1))
    {
        ((__xchat_trusts_histcmd && (__xchat_next_entry = ${HISTCMD:-0}))) || __xchat_count_entries || :
        __xchat_seen=$__xchat_next_entry
        [[ ${HISTCONTROL-} != *erasedups* ]] || __xchat_note_last_entry
        [[ ${PS0-} == *__xchat_private=* ]] || __xchat_add_timer
        [[ ${HISTCONTROL-} == "$__xchat_histcontrol" ]] || __xchat_take_over_ignoredups
        # Only a list, from bash 5.1, can have the first hook as a whole element.
        [[ ${PROMPT_COMMAND[0]-} == __xchat_record && ${PROMPT_COMMAND[-1]} == __xchat_prepare &&
            -z ${bash_preexec_imported-}${__bp_imported-} ]] || __xchat_place_hooks || :
    } 2>/dev/null
    ((__xchat_version >= 501)) || return "$status"
}

__xchat_note_last_entry() {
    local entry=''
    __xchat_read_last_entry || :
    __xchat_last_entry=$entry
}

__xchat_prepare_first() {
    # Under some histchars, entries get no time until this has been set once.
    { local HISTTIMEFORMAT=%s || :; } 2>/dev/null
    __xchat_trap_exit
    [[ -z $__xchat_guard ]] || __xchat_take_enter 2>/dev/null || :
    __xchat_list_names || :
    __xchat_mark_end X 2>/dev/null
}

__xchat_add_timer() {
    builtin shopt -q promptvars || return 0
    builtin printf -v PS0 %s "${PS0-}$__xchat_timer"
    builtin export -n PS0
}

# With ignoredups, a repeated command and a private one look alike: neither changes the history.
# So repeats are let in, recorded, and then deleted, which leaves the same history.
__xchat_take_over_ignoredups() {
    __xchat_drops_repeats=
    if [[ -z ${XCHAT_KEEP_HISTCONTROL-} && ${HISTCONTROL-} == *ignore[bd]* ]]; then
        local wanted=${HISTCONTROL//ignoreboth/ignorespace}
        builtin printf -v HISTCONTROL %s "${wanted//ignoredups/}" 2>/dev/null && __xchat_drops_repeats=1
    fi
    __xchat_histcontrol=${HISTCONTROL-}
}

# An assignment to a read-only variable would end the function, noisily. With no hook after a command,
# nothing may start to record or save before one.
__xchat_may_place_hooks() {
    ! builtin declare PROMPT_COMMAND || return 0
    [[ -n ${__xchat_has_said-} ]] ||
        builtin echo 'xchat: PROMPT_COMMAND is read-only, so no command is recorded or guarded here. Ctrl-G still works.' >/dev/tty
    __xchat_has_said=1 __xchat_token='' __xchat_marker='' __xchat_guard='' __xchat_watch=''
    return 1
}

# Keeps our two hooks outermost, whatever was loaded after us.
# shellcheck disable=SC2178,SC2128  # PROMPT_COMMAND is a list from bash 5.1, and a string before.
__xchat_place_hooks() {
    local hook others=() first=__xchat_record last=__xchat_prepare
    if [[ -n ${bash_preexec_imported-}${__bp_imported-} ]]; then
        # bash-preexec must be outermost itself, and hands each of its hooks the real status.
        [[ " ${precmd_functions[*]-} " != *" $first "* ]] || return 0
        precmd_functions=("$first" ${precmd_functions[@]+"${precmd_functions[@]}"} "$last")
        first='' last=''
    elif ((__xchat_version < 501)); then
        [[ ${PROMPT_COMMAND-} != "$first"$'\n'*"$last" ]] || return 0
    fi
    __xchat_may_place_hooks || return
    for hook in "${PROMPT_COMMAND[@]}"; do
        hook=${hook#__xchat_record$'\n'}
        hook=${hook%$'\n'__xchat_prepare}
        hook=${hook//__xchat_record/:}
        hook=${hook//__xchat_prepare/:}
        [[ -z $hook || $hook == : ]] || others+=("$hook")
    done
    if ((__xchat_version >= 501)); then
        PROMPT_COMMAND=(${first:+"$first"} ${others[@]+"${others[@]}"} ${last:+"$last"})
    else
        PROMPT_COMMAND=${first:+$first$'\n'}${others[0]-:}${last:+$'\n'$last}
        # A child shell would inherit the calls, and not the functions.
        builtin export -n PROMPT_COMMAND
    fi
}

# Joins the user's own EXIT trap. Called at the first prompt, once the rc file has set its traps.
__xchat_trap_exit() {
    local listed words=()
    listed=$(builtin trap -p EXIT)
    [[ $listed != *__xchat_exit* ]] || return 0
    builtin eval "words=($listed)"
    # shellcheck disable=SC2064  # The earlier trap is meant to be put in now.
    builtin trap "__xchat_exit && :"$'\n'"${words[2]-}" EXIT
}

__xchat_exit() {
    local status=$?
    if ((BASH_SUBSHELL == 0)) && [[ -d $XCHAT_SHELL_DIR ]]; then
        # When a window closes, the end of input can come just before the signal.
        builtin trap '' HUP
        if [[ -n $__xchat_proposed ]]; then
            # The proposal may be what ended the shell, and then no prompt has recorded it.
            __xchat_proposed='' __xchat_status=$status __xchat_trusts_histcmd=0
            __xchat_record_new_entries || :
        fi
        # A shell with a transcript keeps its journal until xchat can hand it over.
        if [[ -L $XCHAT_SHELL_DIR/session || -e $XCHAT_SHELL_DIR/token ]]; then
            __xchat_run hook end || :
        else
            command rm -f -- "$XCHAT_SHELL_DIR"/{journal,entry,names,state,proposal,guarded,saved} || :
            command rmdir -- "$XCHAT_SHELL_DIR" || :
        fi
    fi </dev/null >/dev/null 2>&1
    return "$status"
}

# Their last argument is "$_", which the call would otherwise overwrite.
__xchat_widget() { __xchat_call widget; }
__xchat_explain() { __xchat_call explain; }

__xchat_call() {
    local prompt=${PS1-} upper='' command options="${BASHOPTS-}:$SHELLOPTS ${GLOBIGNORE-}"
    __xchat_list_names || :
    local -x XCHAT_HISTFILE=${HISTFILE-}
    [[ -o history ]] || local -x __xchat_private=1
    prompt=${prompt@P}
    prompt=${prompt//[$'\001\002']/}
    [[ $prompt != *$'\n'* ]] || upper=${prompt%$'\n'*}$'\n'
    # Readline has blanked the line, and will redraw only the last line of the prompt.
    builtin printf '%s%s\n' "${prompt##*$'\n'}" "$READLINE_LINE" >&2
    if command=$(XCHAT_LINE=$READLINE_LINE XCHAT_OPTIONS=$options __xchat_run hook "$1" bash) && [[ -n $command ]]; then
        READLINE_LINE=$command
        # Characters from bash 5, bytes before; readline stops at the end of the line either way.
        READLINE_POINT=$((${#command} * 4))
        __xchat_proposed=1 __xchat_armed=1 __xchat_watch=1
        __xchat_take_enter 2>/dev/null || :
        __xchat_trap_exit
    fi
    builtin printf %s "$upper" >&2
}

# Takes a key, whether it must still have its stock binding, and the function for it.
__xchat_bind() {
    local keymap bindings stock
    [[ -n $1 ]] || return 0
    for keymap in emacs vi-insert vi-command; do
        if [[ -n $2 ]]; then
            bindings=$'\n'$(builtin bind -m "$keymap" -p -s -X)
            # bash 4 lists what was bound in one keymap under all of them.
            for stock in abort character-search self-insert "\"$3"; do
                bindings=${bindings/$'\n'\""$1"\": "$stock"/}
            done
            [[ $bindings != *$'\n'\""$1"* ]] || continue
        fi
        builtin bind -m "$keymap" -x "\"$1\": $3 \"\$_\""
    done
}

# Takes the name of the file that is being read, if one is.
__xchat_start() {
    local started token reach=$__xchat_reach login='' by_hand=''
    # A shell with jobs is not replaced, since they would be lost with it.
    [[ $reach != proxy || (-t 0 && -t 1 && -z $(builtin jobs -p)) ]] || reach=tmux
    ! builtin shopt -q login_shell || login=--login
    # One line: the time, the token for our markers or a word in its place, and this shell's private folder.
    started=$(__xchat_run hook start "$$" bash "$reach" ${login:+"$login"} </dev/null) || started='0 none '
    token=${started#* }
    export XCHAT_SHELL_DIR=${token#* } XCHAT_SHELL="bash ${BASH_VERSION%%[!0-9.]*}"
    token=${token%% *}
    if [[ $token == proxy:* && -x $__xchat_binary ]]; then
        [[ -n $1 ]] || by_hand=--by-hand
        XCHAT_RESTART=${token#*:} exec "$__xchat_binary" hook proxy bash ${by_hand:+"$by_hand"} ${__xchat_guard:+"$__xchat_guard"}
    fi
    [[ $token != none && $token != proxy:* ]] || token=
    __xchat_token=$token __xchat_marker=$token __xchat_count=1
    __xchat_epoch=$((${started%% *} - SECONDS))

    if [[ ${__xchat_pid-} != "$$" ]]; then
        __xchat_pid=$$ __xchat_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
        __xchat_status=0 __xchat_started=0 __xchat_prompt_time=0 __xchat_next_entry=0 __xchat_runs=0
        # By this, `xchat doctor` sees that both PS0 and the prompt hook have run.
        export __xchat_runs
        # By this, xchat knows that the line which runs it is private.
        export __xchat_private=0
        __xchat_seen=0
        builtin declare -F xchat >/dev/null || function xchat { __xchat_call_with_line "$@"; }
        __xchat_cwd='' __xchat_last_entry='' __xchat_was_private='' __xchat_proposed=''
        __xchat_histcontrol='' __xchat_drops_repeats='' __xchat_private_job='' __xchat_last_job=''
        # In POSIX mode, a prompt's exclamation mark is the history's number, so none may stand in these.
        # shellcheck disable=SC2016  # In PS0 this notes the start time, and prints only the marker.
        __xchat_timer='${$:(__xchat_started=${EPOCHREALTIME/[^0-9]/}+0,__xchat_runs+=1)*0:0}${__xchat_marker-}'
        # shellcheck disable=SC2016
        [[ -n ${EPOCHREALTIME-} ]] ||
            __xchat_timer='${$:(__xchat_started=(__xchat_epoch+SECONDS)*1000000,__xchat_runs+=1)*0:0}${__xchat_marker-}'
        # shellcheck disable=SC2016
        __xchat_timer='${__xchat_watch:+$(__xchat_save)}'$__xchat_timer
        __xchat_watch='' __xchat_armed='' __xchat_line='' __xchat_is_held='' __xchat_seals_late='' __xchat_enter_keys=''
        # shellcheck disable=SC2016  # A line is private if the history has no new entry for it.
        __xchat_timer='${$:(__xchat_private=HISTCMD<=__xchat_seen,__xchat_seen=HISTCMD)*0:0}'$__xchat_timer
        # Until the first prompt, stay out of element 0, which the rest of the rc file may assign.
        if ! __xchat_may_place_hooks; then
            :
        elif ((__xchat_version >= 501)); then
            PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]-}
            PROMPT_COMMAND+=(__xchat_prepare)
        else
            __xchat_place_hooks
        fi
    fi
    __xchat_trusts_histcmd=$((__xchat_version >= 501))
    # For `xchat doctor`.
    export __xchat_guard
    [[ -z $__xchat_guard || -z $__xchat_cwd ]] || __xchat_take_enter
    if ((__xchat_version >= 404)) && [[ -o emacs || -o vi ]]; then
        __xchat_bind "$__xchat_key" "$__xchat_stock_only" __xchat_widget
        __xchat_bind "$__xchat_explain_key" "$__xchat_explain_stock_only" __xchat_explain
    fi
}

if [[ $- == *i* ]]; then
    __xchat_start "${BASH_SOURCE[0]-}" 2>/dev/null || :
fi
