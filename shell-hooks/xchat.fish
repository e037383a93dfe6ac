# xchat's hooks for fish 3 and 4. `xchat init fish` prints them after a prelude that sets
# __xchat_binary, __xchat_reach, __xchat_guard and the variables of the two keys, and defines
# __xchat_is_ignored and, for the guard, __xchat_is_file_command.
#
# A prompt runs builtins only.

function __xchat_run
    if test -x "$__xchat_binary"
        $__xchat_binary $argv
    else if set -l found (command -s xchat)
        $found $argv
    else
        echo 'xchat: command not found' >&2
        return 127
    end
end

function __xchat_preexec --on-event fish_preexec
    set -g __xchat_cwd $PWD
    set -g __xchat_last_job "$last_pid"
    if test -n "$fish_private_mode"
        or string match -qr -- '^ |\n \S|^#[^\n]*$' $argv[1]
        or __xchat_is_ignored $argv[1]
        set -gx __xchat_private 1
    end
    if string match -q -- '*xchat*' $argv[1]
        set -q __xchat_private; or set -gx XCHAT_LINE (string sub -l 4000 -- $argv[1] | string collect)
        __xchat_list_names
    end
    set -q __xchat_enter_keys; and __xchat_give_enter_back
    if set -q __xchat_said
        # Enter has saved for this line.
        string join \n -- $__xchat_said >&2
        set -e __xchat_said
    else if test -e "$XCHAT_SHELL_DIR/guarded"
        __xchat_save $argv[1]
    else if test -n "$__xchat_guard"; and not set -q __xchat_private
        set -gx XCHAT_NAMES fish
        __xchat_may_change_files $argv[1] 3; and __xchat_save $argv[1]
        set -e XCHAT_NAMES
    end
    __xchat_mark S
end

# Takes the line, and then flags. xchat gets the variables that the line uses.
function __xchat_save
    set -lx XCHAT_LINE $argv[1]
    test -z "$fish_private_mode"; or set XCHAT_LINE " $argv[1]"
    for __xchat_name in (string match -ar -- '(?<=\$)[A-Za-z]\w*' $argv[1])
        test (count $$__xchat_name) -eq 1; and set -fx $__xchat_name $$__xchat_name 2>/dev/null
    end
    set -g __xchat_jobs (jobs -p)
    __xchat_run hook save fish $argv[2..] </dev/null >/dev/null
end

# Takes a line, and how many aliases deep to look. It adds those that it meets to XCHAT_NAMES.
function __xchat_may_change_files --argument-names line depth
    set -l found 1
    __xchat_is_file_command $line; and set found 0
    # Named groups set these variables, for far less than a command substitution costs.
    set -l words
    string match -qar -- '(?:^|[;&|(\n]|\b(?:and|or|begin) ) *(?<words>[\w.-]+)' $line
    for word in $words
        test $depth -gt 0; and functions -q -- $word; or continue
        set -l value
        if not functions --details --verbose -- $word | string match -qr '^alias \S+?[= ](?<value>.+)'
            set XCHAT_NAMES $XCHAT_NAMES\n$word
        else if not string match -q -- "*alias $word=*" $XCHAT_NAMES
            set XCHAT_NAMES $XCHAT_NAMES\n"alias $word="(string escape -- $value)
            set -l rest (string split -m 1 -- $word $line)[2]
            __xchat_may_change_files "$value $rest" (math $depth - 1); and set found 0
        end
    end
    return $found
end

# After Ctrl-G, Enter saves before it runs the line, since no later hook can hold one back.
function __xchat_take_enter
    set -q __xchat_enter_keys; and return
    set -g __xchat_enter_keys
    set -l keys \r \n
    string match -q '3.*' -- $version; or set keys enter ctrl-j
    for mode in default insert
        for key in $keys
            bind --user -M $mode $key >/dev/null 2>&1; and continue
            bind -M $mode $key __xchat_enter
            set -a __xchat_enter_keys $mode $key
        end
    end
end

function __xchat_give_enter_back
    while set -q __xchat_enter_keys[2]
        bind --erase -M $__xchat_enter_keys[1..2]
        set -e __xchat_enter_keys[1..2]
    end
    set -e __xchat_enter_keys
end

function __xchat_enter
    if test -e "$XCHAT_SHELL_DIR/guarded"; and not commandline --paging-mode; and commandline --is-valid
        set -l said (__xchat_save (commandline | string collect) --holds 2>&1)
        switch $status
            case 3
                # fish repaints from where it believes the prompt began.
                set -l rows (count (fish_prompt 2>/dev/null) (commandline)[2..])
                test -z "$said"; or begin; printf '\n%s' $said; string repeat -N -n $rows \n; end
                commandline -f repaint
                return
            case 0
                set -g __xchat_said $said
        end
    end
    string match -q '*vi*' -- "$fish_key_bindings"; and set -g fish_bind_mode insert
    commandline -f execute
end

# Tells the recorder that a command starts (S), or to keep (E) or discard (X) its output.
function __xchat_mark --argument-names kind
    test -n "$__xchat_token"; or return 0
    printf '\e]7770;%s;%s\a' $kind $__xchat_token-$__xchat_count >/dev/tty 2>/dev/null
    test $kind = S; or set -g __xchat_count (math $__xchat_count + 1)
    return 0
end

# Tells xchat the functions and abbreviations, and the bodies that it cannot read from a file.
function __xchat_list_names
    test -w "$XCHAT_SHELL_DIR/names"; or return 0
    begin
        printf '%s\n' fish (functions --all --names)
        abbr --show
        # Asking for one that has a file would load it.
        set -l files $fish_function_path/*.fish (status list-files functions 2>/dev/null)
        set -l loadable (string replace -r '^.*/(.*)\.fish$' '$1' -- $files)
        for name in (functions --names)
            contains -- $name $loadable; or functions -- $name
        end
        # fish wraps these itself, so their names do not show whether they are the user's aliases.
        # Nor do those of the aliases that `alias --save` has put into files.
        for name in ls grep diff rm mv cp
            functions -q $name; and functions --details --verbose $name | string match 'alias *'
        end
    end >$XCHAT_SHELL_DIR/names 2>/dev/null
    # For `xchat doctor`.
    set -l mode default
    string match -q '*vi*' -- "$fish_key_bindings"; and set mode insert
    begin
        functions -q __xchat_postexec; and echo __xchat_postexec
        test -n "$__xchat_key"; and printf '__xchat_widget %s\n' (eval bind --user -s -M $mode $__xchat_key)
        test -n "$__xchat_explain_key"; and printf '__xchat_explain %s\n' (eval bind --user -s -M $mode $__xchat_explain_key)
    end >$XCHAT_SHELL_DIR/state 2>/dev/null
    return 0
end

function __xchat_postexec --on-event fish_postexec
    set -l exit_status $status
    set -l is_private $__xchat_private
    set -eg __xchat_private XCHAT_LINE
    if set -q __xchat_jobs
        # Here a suspended command has no status of its own, and shows only as a new job.
        set -l ended $exit_status
        for job in (jobs -p)
            contains -- $job $__xchat_jobs; or set ended
        end
        set -e __xchat_jobs
        test -e "$XCHAT_SHELL_DIR/saved"; and __xchat_run hook seal $ended </dev/null >/dev/null 2>&1
    end
    set -l journal "$XCHAT_SHELL_DIR/journal"
    set -l private_job $__xchat_private_job
    test -z "$private_job"; or jobs -q $private_job; or set -e __xchat_private_job
    # fish reports a failed redirection whatever stderr is, so look before writing.
    if test -n "$is_private$fish_private_mode" -o -z "$__xchat_cwd" -o ! -w "$journal"
        set -l gap "-$exit_status:$__xchat_token-$__xchat_count"
        __xchat_mark X
        test "$last_pid" = "$__xchat_last_job"; or set -g __xchat_private_job $last_pid
        # A command ran that the journal does not hold, and its output is on the screen.
        test -w "$journal"; and printf '%s\0' $gap >>$journal 2>/dev/null
        return 0
    else if test -n "$private_job"
        # What a private job prints cannot be told from this command's output.
        set exit_status $exit_status:withheld
        __xchat_mark X
    else if test -n "$__xchat_token"
        set exit_status $exit_status:$__xchat_token-$__xchat_count
        __xchat_mark E
    end
    printf '\036fish\0%s\0%s\0%s\0%s\0' $exit_status "$CMD_DURATION" $__xchat_cwd $argv[1] >>$journal 2>/dev/null
    # fish has no clock, but the journal has just been stamped with the time.
    if set -q __xchat_has_mtime
        path mtime --null-out -- $journal >>$journal 2>/dev/null
    else
        printf '\0' >>$journal 2>/dev/null
    end
    if set -q __xchat_proposed
        set -e __xchat_proposed
        __xchat_run hook sync </dev/null >/dev/null 2>&1
    end
    return 0
end

function __xchat_exit --on-event fish_exit
    status is-interactive; and test -d "$XCHAT_SHELL_DIR"; or return 0
    # A shell with a transcript keeps its journal until xchat can hand it over.
    if test -L $XCHAT_SHELL_DIR/session -o -e $XCHAT_SHELL_DIR/token
        __xchat_run hook end </dev/null >/dev/null 2>&1
    else
        command rm -f -- $XCHAT_SHELL_DIR/{journal,entry,names,state,proposal,guarded,saved} 2>/dev/null
        command rmdir -- $XCHAT_SHELL_DIR 2>/dev/null
    end
    return 0
end

function __xchat_widget
    __xchat_call widget
end

function __xchat_explain
    __xchat_call explain
end

function __xchat_call --argument-names hook
    __xchat_list_names
    # fish repaints from where it believes the prompt began. From these, xchat leaves it the room.
    set -l mode (functions -q fish_mode_prompt; and fish_mode_prompt 2>/dev/null)
    set -l prompt (fish_prompt 2>/dev/null | string collect)
    set -lx XCHAT_PROMPT "$mode$prompt"
    set -lx XCHAT_CURSOR (commandline --cursor)
    set -lx XCHAT_LINE (commandline | string collect)
    set -lx __xchat_private (test -n "$fish_private_mode"; and echo 1)
    set -l proposal (__xchat_run hook $hook fish)
    if test $status -eq 0 -a -n "$proposal"
        commandline --replace -- (string join \n -- $proposal | string collect)
        set -g __xchat_proposed
        __xchat_take_enter
    end
    commandline -f repaint
end

# fish takes the spaces off the start of pasted lines, and with them the mark of a private one.
function __xchat_keep_pasted_spaces
    string match -q '3.*' -- $version; and bind -M paste ' ' self-insert
    functions -q __xchat_paste; and return
    if functions -q __fish_paste
        functions --copy __fish_paste __xchat_paste
        function __fish_paste
            __xchat_paste_privately "$argv[1]" $argv
        end
    else if functions -q fish_clipboard_paste
        functions --copy fish_clipboard_paste __xchat_paste
        function fish_clipboard_paste
            isatty stdout; or begin; __xchat_paste; return; end
            __xchat_paste_privately (__xchat_paste | string collect --allow-empty)
        end
    end
end

# Takes the pasted text, and then the arguments of fish's own function.
function __xchat_paste_privately --argument-names text
    set -l mark '[\r\n] \S'
    test (commandline --cursor) -gt 0; or set mark "^ |$mark"
    __xchat_paste $argv[2..]
    string match -qr -- $mark $text; and not string match -q -- ' *' (commandline)[1]; or return 0
    set -l cursor (commandline --cursor)
    commandline --cursor 0
    commandline --insert ' '
    commandline --cursor (math $cursor + 1)
end

function __xchat_must_stay
    test -t 1; or return 0
    set -q last_pid[1]; and jobs -q $last_pid
end

function __xchat_start
    set -l reach $__xchat_reach
    # A shell with jobs is not replaced, since they would be lost with it.
    if test $reach = proxy; and __xchat_must_stay
        set reach tmux
    end
    set -l login (status is-login; and echo --login)
    # One line: the time, the token for our markers or a word in its place, and this shell's private folder.
    set -l started (__xchat_run hook start $fish_pid fish $reach $login </dev/null 2>/dev/null | string split -m 2 ' ')
    if string match -q 'proxy:*' -- "$started[2]"; and test -x "$__xchat_binary"
        set -gx XCHAT_RESTART (string replace proxy: '' -- $started[2])
        set -l by_hand (status stack-trace | string match -q '*during startup*'; or echo --by-hand)
        exec $__xchat_binary hook proxy fish $by_hand (string match -- --guard "$__xchat_guard")
    end
    set -g __xchat_token (string match -r '^[0-9a-f]+$' -- "$started[2]")
    set -g __xchat_count 1
    set -eg __xchat_private XCHAT_LINE
    __xchat_keep_pasted_spaces
    __xchat_mark X
    set -gx XCHAT_SHELL_DIR "$started[3]"
    set -gx XCHAT_SHELL "fish $version"
    # For `xchat doctor`.
    set -gx __xchat_guard "$__xchat_guard"
    if builtin -q path; and path mtime -q / 2>/dev/null
        set -g __xchat_has_mtime
    end

    __xchat_bind "$__xchat_key" "$__xchat_stock_only" __xchat_widget '\\\\cg|\\\\a|ctrl-g'
    __xchat_bind "$__xchat_explain_key" "$__xchat_explain_stock_only" __xchat_explain '\\\\c\\\\?]|\\\\x1[dD]|ctrl-\\\\?]'
    return 0
end

# `spellings` match the default key as `bind` lists it.
function __xchat_bind --argument-names key stock_only action spellings
    test -n "$key"; or return 0
    for mode in default insert
        if test -n "$stock_only"
            and bind --user -M $mode | string match -qr "^bind (-\S+ (\w+ )?)*'?($spellings)"
            continue
        end
        # fish 3 reads a key's escapes only in source text.
        eval bind -M $mode $key $action
    end
end

if status is-interactive
    __xchat_start
end
