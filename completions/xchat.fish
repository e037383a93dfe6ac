# Tab completion for xchat in fish. xchat itself gives the choices, and where it has none, files are offered.
function __xchat_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l word (commandline --current-token --cut-at-cursor)
    set -e words[1]
    xchat hook complete -- $words "$word" 2>/dev/null | string match '*'; or __fish_complete_path "$word"
end
complete --command xchat --no-files --keep-order --arguments '(__xchat_complete)'
