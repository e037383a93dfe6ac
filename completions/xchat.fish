# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_xchat_global_optspecs
    string join \n p/provider= model= base-url= api-key= config= offline no-stream no-tokens x/xml= session= continue system= t/tool= w/workdir= no-sandbox y/yes capability= kb= notebook-ref= history-ref= l/language= set= set-json= m/continue-message= i/interactive no-auto-reply a/agent c/clone= wizard no-wizard tools list-providers init-config h/help V/version
end

function __fish_xchat_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_xchat_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_xchat_using_subcommand
    set -l cmd (__fish_xchat_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c xchat -n "__fish_xchat_needs_command" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_needs_command" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_needs_command" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_needs_command" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_needs_command" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_needs_command" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_needs_command" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_needs_command" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_needs_command" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_needs_command" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_needs_command" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_needs_command" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_needs_command" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_needs_command" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_needs_command" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_needs_command" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_needs_command" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_needs_command" -s m -l continue-message -d 'Send one message, then exit; `-` reads it from stdin' -r
complete -c xchat -n "__fish_xchat_needs_command" -s c -l clone -d 'Start a new file with the settings of this one, then exit' -r -F
complete -c xchat -n "__fish_xchat_needs_command" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_needs_command" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_needs_command" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_needs_command" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_needs_command" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_needs_command" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_needs_command" -s i -l interactive -d 'Open the REPL'
complete -c xchat -n "__fish_xchat_needs_command" -l no-auto-reply -d 'Do not answer a question that the file ends in'
complete -c xchat -n "__fish_xchat_needs_command" -s a -l agent -d 'Declare all eight built-in tools, then exit'
complete -c xchat -n "__fish_xchat_needs_command" -l wizard -d 'Ask for a system prompt, tools and a first message'
complete -c xchat -n "__fish_xchat_needs_command" -l no-wizard -d 'Create a missing file empty, without the wizard'
complete -c xchat -n "__fish_xchat_needs_command" -l tools -d 'Print the names of the built-in tools'
complete -c xchat -n "__fish_xchat_needs_command" -l list-providers -d 'List the providers and tools in the config file'
complete -c xchat -n "__fish_xchat_needs_command" -l init-config -d 'Print a config file to start from'
complete -c xchat -n "__fish_xchat_needs_command" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_needs_command" -s V -l version -d 'Print version'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "cmd" -d 'Turn words into a command, ask, and run it'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "explain" -d 'Explain each part of a command from this machine\'s manuals'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "analyze" -d 'Say what the last command\'s output means, or that of a file or a pipe'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "fix" -d 'Propose a repair of the last command, if it failed'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "run" -d 'Run a command and record its output, asking only if it is dangerous'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "check" -d 'Rate a command\'s risk and find its mistakes, without running it'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "preview" -d 'Show the files that a command would change, without changing them'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "undo" -d 'Take back the latest change to files that was made from this folder'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "ask" -d 'Ask one question; piped input is attached'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "context" -d 'Print what the next request would send, and send nothing'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "session" -d 'List, search, fork, export and sync the stored transcripts'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "notebook" -d 'List, show, add and remove the recipes that answer with no model'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "init" -d 'Print the script that adds Ctrl-G, Ctrl-] and command recording to a shell'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "trust" -d 'Trust this folder\'s xml_chat.ini and chat.xml, as they are now'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "completions" -d 'Print tab completions for a shell'
complete -c xchat -n "__fish_xchat_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l print -d 'Write only the command to stdout, and do not run it'
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand cmd" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l shell -d 'Read the command as this shell would, not as the one that is running' -r -f -a "bash\t''
zsh\t''
fish\t''"
complete -c xchat -n "__fish_xchat_using_subcommand explain" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand explain" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l json -d 'Print the report as JSON'
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand explain" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand explain" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand explain" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l last -d 'Analyse this many of the latest commands' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l file -d 'Analyse this file, of any size' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand analyze" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand fix" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand fix" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l print -d 'Write only the command to stdout, and do not run it'
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand fix" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand fix" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand fix" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand run" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand run" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand run" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand run" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand run" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand run" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand run" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand run" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand run" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand run" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand check" -l shell -d 'Read the command as this shell would, not as the one that is running' -r -f -a "bash\t''
zsh\t''
fish\t''"
complete -c xchat -n "__fish_xchat_using_subcommand check" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand check" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand check" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand check" -l json -d 'Print the report as JSON'
complete -c xchat -n "__fish_xchat_using_subcommand check" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand check" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand check" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand check" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand check" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand check" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand check" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand preview" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand preview" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l json -d 'Print the report as JSON'
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand preview" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand preview" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand preview" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand undo" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand undo" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l list -d 'List the changes that can be taken back'
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l clear -d 'Delete the saved files, of one change or of all, to free their space'
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand undo" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand undo" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand undo" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand ask" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand ask" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand ask" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand ask" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand ask" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand context" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand context" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand context" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand context" -l cmd -d 'Show the request of `cmd` and Ctrl-G, not that of `ask`'
complete -c xchat -n "__fish_xchat_using_subcommand context" -l chat -d 'Show the request of -m and -i on a chat in a file, not that of `ask`'
complete -c xchat -n "__fish_xchat_using_subcommand context" -l json -d 'Print the request\'s body as it would go on the wire'
complete -c xchat -n "__fish_xchat_using_subcommand context" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand context" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand context" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand context" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand context" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand context" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand context" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -f -a "list" -d 'List the sessions, latest first'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -f -a "show" -d 'Print a session\'s turns; by default this terminal\'s, or the latest'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -f -a "open" -d 'Go on with a session in the REPL'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -f -a "search" -d 'Find words in requests, answers, commands and output'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -f -a "fork" -d 'Copy a session up to a turn, and print the copy\'s id'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -f -a "export" -d 'Print a session in another form'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -f -a "delete" -d 'Delete sessions from this machine'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -f -a "sync" -d 'Exchange sessions with the rclone remote named by the `sync` setting'
complete -c xchat -n "__fish_xchat_using_subcommand session; and not __fish_seen_subcommand_from list show open search fork export delete sync help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l all -d 'List more than the latest 20'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l json -d 'Print the list as JSON'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from open" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l all -d 'List more than the latest 50 finds'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from search" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l turn -d 'The last turn to keep; by default all' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from fork" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l format -r -f -a "markdown\t''
jsonl\t'One object a line, with role, content and timestamp'
script\t'The commands that succeeded'"
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from delete" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from sync" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the sessions, latest first'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from help" -f -a "show" -d 'Print a session\'s turns; by default this terminal\'s, or the latest'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from help" -f -a "open" -d 'Go on with a session in the REPL'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from help" -f -a "search" -d 'Find words in requests, answers, commands and output'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from help" -f -a "fork" -d 'Copy a session up to a turn, and print the copy\'s id'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from help" -f -a "export" -d 'Print a session in another form'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from help" -f -a "delete" -d 'Delete sessions from this machine'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from help" -f -a "sync" -d 'Exchange sessions with the rclone remote named by the `sync` setting'
complete -c xchat -n "__fish_xchat_using_subcommand session; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -f -a "list" -d 'List the notebooks, or the recipes in one; `memory` holds what has worked for you'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -f -a "show" -d 'Print a recipe or a whole notebook'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -f -a "add" -d 'Save the last command as a recipe'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -f -a "remove" -d 'Remove a recipe of your own, or forget a memory'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and not __fish_seen_subcommand_from list show add remove help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l to -d 'The notebook to put it in' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from remove" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the notebooks, or the recipes in one; `memory` holds what has worked for you'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from help" -f -a "show" -d 'Print a recipe or a whole notebook'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from help" -f -a "add" -d 'Save the last command as a recipe'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from help" -f -a "remove" -d 'Remove a recipe of your own, or forget a memory'
complete -c xchat -n "__fish_xchat_using_subcommand notebook; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c xchat -n "__fish_xchat_using_subcommand init" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand init" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand init" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand init" -l capture -d 'Outside tmux too, record what commands print, by running the shell under a small proxy'
complete -c xchat -n "__fish_xchat_using_subcommand init" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand init" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand init" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand init" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand init" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand init" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand init" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand trust" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand trust" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand trust" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand trust" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand trust" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand completions" -s p -l provider -d 'Use this provider from the config file' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l model -d 'Use this model' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l base-url -d 'Call this OpenAI-compatible address' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l api-key -d 'Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l config -d 'Read this config file' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand completions" -s x -l xml -d 'Work on this file, not on a stored session' -r -F
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l session -d 'Work on this stored session' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l system -d 'Set the system prompt, if the transcript has none' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -s t -l tool -d 'Declare tools, separated by commas or spaces' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -s w -l workdir -d 'Keep the transcript\'s tools inside this folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l capability -d 'Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l kb -d 'Send matching passages from this folder, or from kb/NAME in the config folder' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l notebook-ref -d 'Attach a notebook, or some of its recipes' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l history-ref -d 'Attach an earlier session' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -s l -l language -d 'Answer in this language, not in that of the question' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l set -d 'Set a request parameter, such as top_p=0.9' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l set-json -d 'Set several request parameters; --set beats it' -r
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l offline -d 'Use no model, and open no connection'
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l no-stream -d 'Wait for whole replies (also NO_STREAM=1)'
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l no-tokens -d 'Leave out the token line'
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l continue -d 'Work on the latest stored session'
complete -c xchat -n "__fish_xchat_using_subcommand completions" -l no-sandbox -d 'Run the model\'s commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)'
complete -c xchat -n "__fish_xchat_using_subcommand completions" -s y -l yes -d 'Agree to every question, danger too'
complete -c xchat -n "__fish_xchat_using_subcommand completions" -s h -l help -d 'Print help'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "cmd" -d 'Turn words into a command, ask, and run it'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "explain" -d 'Explain each part of a command from this machine\'s manuals'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "analyze" -d 'Say what the last command\'s output means, or that of a file or a pipe'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "fix" -d 'Propose a repair of the last command, if it failed'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "run" -d 'Run a command and record its output, asking only if it is dangerous'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "check" -d 'Rate a command\'s risk and find its mistakes, without running it'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "preview" -d 'Show the files that a command would change, without changing them'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "undo" -d 'Take back the latest change to files that was made from this folder'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "ask" -d 'Ask one question; piped input is attached'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "context" -d 'Print what the next request would send, and send nothing'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "session" -d 'List, search, fork, export and sync the stored transcripts'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "notebook" -d 'List, show, add and remove the recipes that answer with no model'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "init" -d 'Print the script that adds Ctrl-G, Ctrl-] and command recording to a shell'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "trust" -d 'Trust this folder\'s xml_chat.ini and chat.xml, as they are now'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "completions" -d 'Print tab completions for a shell'
complete -c xchat -n "__fish_xchat_using_subcommand help; and not __fish_seen_subcommand_from cmd explain analyze fix run check preview undo ask context session notebook init trust completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from session" -f -a "list" -d 'List the sessions, latest first'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from session" -f -a "show" -d 'Print a session\'s turns; by default this terminal\'s, or the latest'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from session" -f -a "open" -d 'Go on with a session in the REPL'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from session" -f -a "search" -d 'Find words in requests, answers, commands and output'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from session" -f -a "fork" -d 'Copy a session up to a turn, and print the copy\'s id'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from session" -f -a "export" -d 'Print a session in another form'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from session" -f -a "delete" -d 'Delete sessions from this machine'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from session" -f -a "sync" -d 'Exchange sessions with the rclone remote named by the `sync` setting'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from notebook" -f -a "list" -d 'List the notebooks, or the recipes in one; `memory` holds what has worked for you'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from notebook" -f -a "show" -d 'Print a recipe or a whole notebook'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from notebook" -f -a "add" -d 'Save the last command as a recipe'
complete -c xchat -n "__fish_xchat_using_subcommand help; and __fish_seen_subcommand_from notebook" -f -a "remove" -d 'Remove a recipe of your own, or forget a memory'
