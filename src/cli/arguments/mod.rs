//! The command line's definitions.

#[cfg(test)]
mod manual_page;
mod session;
mod setup;
mod words;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
pub use session::{Format, SessionAction};
pub use setup::Setup;

use crate::error::Result;
use crate::shell::capture::Reach;
use crate::syntax::Dialect;

const EXAMPLES: &str = "\
Examples:
  xchat setup                       then type what you want, and press Ctrl-G
  xchat cmd find the largest files  propose a command, ask, and run it
  make 2>&1 | xchat what failed     ask about piped text
  xchat -x notes.xml -m 'go on'     add one turn to a file";

/// A command copilot for bash, zsh and fish, with an XML transcript that you can read and edit.
#[derive(Parser, Default)]
#[command(name = "xchat", version, args_override_self = true, after_help = EXAMPLES)]
#[command(override_usage = "xchat [OPTIONS] [QUESTION]...\n       xchat [OPTIONS] <COMMAND>")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub chat: ChatOptions,
}

impl Cli {
    /// Reads a command line, less the program's name. The inner error is clap's help or complaint.
    pub fn read(arguments: Vec<OsString>) -> Result<Result<Self, clap::Error>> {
        match Command::plain(&arguments) {
            Some(command) => Ok(Ok(Self { command: Some(command), ..Self::default() })),
            None => Self::read_in_full(arguments),
        }
    }

    fn read_in_full(arguments: Vec<OsString>) -> Result<Result<Self, clap::Error>> {
        // Taking the definitions apart again would cost a good part of a millisecond.
        let definition = Box::leak(Box::new(Self::command()));
        let line = words::arrange(arguments, definition)?;
        let parse = |definition: &mut clap::Command| {
            definition
                .try_get_matches_from_mut([&OsString::from("xchat")].into_iter().chain(&line))
                .and_then(|mut matches| Self::from_arg_matches_mut(&mut matches))
        };
        // clap copies every option into every subcommand, so it is first given only the one that is named.
        let quick =
            line.first().and_then(|name| definition.find_subcommand(name)).and_then(|named| {
                let alone = clap::Command::new("xchat").args_override_self(true);
                let alone = alone.args(definition.get_arguments()).subcommand(named);
                parse(Box::leak(Box::new(alone))).ok()
            });
        Ok(quick.map_or_else(|| parse(definition), Ok))
    }
}

impl Command {
    /// A hook line, or a request with no options. For these, clap would take a tenth of the whole run.
    fn plain(arguments: &[OsString]) -> Option<Self> {
        let texts: Vec<_> = arguments.iter().map(|it| it.to_str()).collect::<Option<_>>()?;
        let words = |words: &[&str]| {
            let is_plain = !words.is_empty() && !words.iter().any(|word| word.starts_with('-'));
            is_plain.then(|| words.iter().map(|word| (*word).to_owned()).collect())
        };
        match texts[..] {
            ["ask", ref rest @ ..] => Some(Self::Ask { question: words(rest)? }),
            ["cmd", "--print", ref rest @ ..] | ["cmd", ref rest @ ..] => Some(Self::Cmd {
                print: texts.get(1) == Some(&"--print"),
                json: false,
                request: words(rest)?,
            }),
            ["init", name, ref flags @ ..] => {
                let shell = Dialect::from_name(name).filter(|it| it.name() == name)?;
                let [capture, guard] = ["--capture", "--guard"].map(|it| flags.contains(&it));
                (flags.len() == usize::from(capture) + usize::from(guard)).then_some(Self::Init {
                    shell,
                    capture,
                    guard,
                })
            }
            _ => None,
        }
    }
}

impl Hook {
    /// A typed command waits for its save and its seal, so those too are read without clap.
    pub fn read(arguments: &[OsString]) -> Result<Self, clap::Error> {
        let words: Vec<_> = arguments.iter().map(|it| it.to_str().unwrap_or_default()).collect();
        match words[1..] {
            ["seal", status] if let Ok(status) = status.parse() => {
                Ok(Self::Seal { status: Some(status) })
            }
            ["save", name, ref flags @ ..]
                if let (Some(shell), [] | ["--holds"]) = (Dialect::from_name(name), flags) =>
            {
                Ok(Self::Save { shell, holds: !flags.is_empty() })
            }
            _ => Self::try_parse_from(arguments),
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Turn words into a command, ask, and run it
    #[command(after_help = "Example:\n  xchat cmd find the five largest files here")]
    Cmd {
        /// Write only the command to stdout, and do not run it
        #[arg(long)]
        print: bool,
        /// With --print, write it as JSON, with its source, whether it is sure, and its level
        #[arg(long, requires = "print")]
        json: bool,
        /// What you want done
        #[arg(required = true)]
        request: Vec<String>,
    },
    /// Explain each part of a command from this machine's manuals
    #[command(
        after_help = "Examples:\n  xchat explain tar -xzf a.tgz\n  xchat explain --offline 'ps aux | sort -k3,3nr'"
    )]
    Explain {
        #[command(flatten)]
        examined: Examined,
        /// One quoted line, or a program and its arguments; by default the last command
        command: Vec<String>,
    },
    /// Say what the last command's output means, or that of a file or a pipe
    #[command(
        after_help = "Examples:\n  xchat analyze why did that fail\n  journalctl -b | xchat analyze"
    )]
    Analyze {
        #[command(flatten)]
        analyzed: Analyzed,
        /// What you want to know about it
        question: Vec<String>,
    },
    /// Propose a repair of the last command, if it failed
    #[command(after_help = "Example:\n  git psuh\n  xchat fix")]
    Fix {
        /// Write only the command to stdout, and do not run it
        #[arg(long)]
        print: bool,
        /// They get a pointer to `ask`.
        #[arg(hide = true)]
        words: Vec<String>,
    },
    /// Find a command that you ran before, by its words or those that asked for it
    #[command(
        after_help = "Examples:\n  xchat history ffmpeg yesterday\n  xchat history --here --failed"
    )]
    History(History),
    /// Run a command and record its output, asking only if it is dangerous
    #[command(after_help = "Examples:\n  xchat run -- make test\n  xchat run 'dmesg | tail'")]
    Run {
        /// One quoted line, or a program and its arguments
        #[arg(required = true)]
        command: Vec<String>,
    },
    /// Rate a command's risk and find its mistakes, without running it
    #[command(after_help = "Example:\n  xchat check 'find . -name \"*.log\" | xargs rm' --json")]
    Check {
        #[command(flatten)]
        examined: Examined,
        /// The command, in quotes; `-` reads it from stdin
        #[arg(required = true)]
        command: Vec<String>,
    },
    /// Show the files that a command would change, without changing them
    #[command(after_help = "Example:\n  xchat preview 'sed -i s/colour/color/ *.md'")]
    Preview {
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
        /// The command, in quotes; `-` reads it from stdin
        #[arg(required = true)]
        command: Vec<String>,
    },
    /// Take back the latest change to files that was made from this folder
    #[command(
        after_help = "Examples:\n  xchat undo\n  xchat undo --list\n  xchat undo 3fa9c1 notes.txt"
    )]
    Undo {
        /// List the changes that can be taken back
        #[arg(long, conflicts_with = "id")]
        list: bool,
        /// Delete the saved files, of one change or of all, to free their space
        #[arg(long, conflicts_with = "list")]
        clear: bool,
        /// One from the list, instead of the latest
        id: Option<String>,
        /// Bring back only these files or folders of it
        #[arg(value_name = "PATH", conflicts_with = "clear")]
        paths: Vec<PathBuf>,
    },
    /// Ask one question; piped input is attached
    #[command(after_help = "Example:\n  git diff | xchat ask write a commit message")]
    Ask {
        /// What you want to know
        question: Vec<String>,
    },
    /// Print what the next request would send, and send nothing
    #[command(after_help = "Example:\n  xchat context --cmd --json")]
    Context {
        /// Show the request of `cmd` and Ctrl-G, not that of `ask`
        #[arg(long)]
        cmd: bool,
        /// Show the request of -m and -i on a chat in a file, not that of `ask`
        #[arg(long, conflicts_with = "cmd")]
        chat: bool,
        /// Print the request's body as it would go on the wire
        #[arg(long)]
        json: bool,
        /// The words that the request would carry
        words: Vec<String>,
    },
    /// List, search, fork, export and sync the stored transcripts
    #[command(
        after_help = "Examples:\n  xchat session search nginx\n  xchat session fork --turn 3\n  xchat session export --format script"
    )]
    Session {
        #[command(subcommand)]
        action: SessionAction,
    },
    /// List, show, add and remove the recipes that answer with no model
    #[command(
        after_help = "Examples:\n  xchat notebook list git\n  xchat notebook add deploy the site\n  xchat notebook list memory"
    )]
    Notebook {
        #[command(subcommand)]
        action: NotebookAction,
    },
    /// Install and manage a model that runs on this machine
    #[command(
        after_help = "Examples:\n  xchat model install\n  xchat model install ~/models/my.gguf"
    )]
    Model {
        #[command(subcommand)]
        action: ModelAction,
    },
    /// Connect a model, and add the keys to your shell
    #[command(
        after_help = "Examples:\n  xchat setup\n  xchat setup -p deepseek --shell zsh --yes\n  xchat setup --remove"
    )]
    Setup(Setup),
    /// Check the config, the model, the hooks and this machine, and say what to mend
    #[command(after_help = "Example:\n  xchat doctor -p ollama")]
    Doctor {
        /// Print the script that lets bubblewrap work under Ubuntu's AppArmor
        #[arg(long)]
        apparmor: bool,
    },
    /// Serve your recent commands, and check, explain and preview, to a coding agent over MCP
    #[command(
        after_help = "Example, in the agent's own settings:\n  {\"mcpServers\": {\"xchat\": {\"command\": \"xchat\", \"args\": [\"mcp\"]}}}"
    )]
    Mcp,
    /// Print the script that adds Ctrl-G, Ctrl-] and command recording to a shell
    #[command(after_help = "Examples:\n  eval \"$(xchat init zsh)\"\n  xchat init fish | source")]
    Init {
        shell: Dialect,
        /// Outside tmux too, record what commands print, by running the shell under a small proxy
        #[arg(long)]
        capture: bool,
        /// Save the files of an rm, mv or > that you type, so that `xchat undo` takes it back
        #[arg(long)]
        guard: bool,
    },
    /// Trust this folder's xml_chat.ini and chat.xml, as they are now
    #[command(after_help = "Example:\n  less xml_chat.ini && xchat trust")]
    Trust,
    /// Print tab completions for a shell
    #[command(
        after_help = "Example:\n  xchat completions fish > ~/.config/fish/completions/xchat.fish"
    )]
    Completions { shell: Dialect },
}

#[derive(Subcommand)]
pub enum ModelAction {
    /// Download a model, or take a GGUF file where it lies, and use it from now on
    #[command(after_help = "Example:\n  HF_ENDPOINT=https://hf-mirror.com xchat model install")]
    Install {
        /// One from `xchat model list`, or a file; by default smollm3-3b
        #[arg(id = "wanted", value_name = "NAME|FILE")]
        model: Option<String>,
    },
    /// List the models that are installed, and those on offer
    #[command(after_help = "Example:\n  xchat model list")]
    List,
    /// Remove a model; a file of your own stays
    #[command(after_help = "Example:\n  xchat model remove qwen3-4b")]
    Remove {
        /// By default the one in use
        name: Option<String>,
    },
    /// Free the model's memory now; the next request loads it again
    #[command(after_help = "Example:\n  xchat model stop")]
    Stop,
}

#[derive(Subcommand)]
pub enum NotebookAction {
    /// List the notebooks, or the recipes in one; `memory` holds what has worked for you
    #[command(after_help = "Example:\n  xchat notebook list git")]
    List { notebook: Option<String> },
    /// Print a recipe or a whole notebook
    #[command(after_help = "Example:\n  xchat notebook show docker")]
    Show {
        /// ID, NOTEBOOK:ID or NOTEBOOK
        recipe: String,
    },
    /// Save the last command as a recipe
    #[command(after_help = "Example:\n  xchat notebook add restart the staging server")]
    Add {
        /// The notebook to put it in
        #[arg(long, value_name = "NOTEBOOK", default_value = "mine")]
        to: String,
        /// How you would ask for it
        words: Vec<String>,
    },
    /// Remove a recipe of your own, or forget a memory
    #[command(after_help = "Example:\n  xchat notebook remove mine:restart-the-staging-server")]
    Remove {
        /// ID, NOTEBOOK:ID, or NOTEBOOK for all of its recipes
        recipe: String,
    },
}

#[derive(Args)]
pub struct History {
    /// Only those that ran in this folder
    #[arg(long)]
    pub here: bool,
    /// Only those that failed
    #[arg(long)]
    pub failed: bool,
    /// Print them as JSON
    #[arg(long)]
    pub json: bool,
    /// Words of the command or of its request, and perhaps "yesterday"
    pub words: Vec<String>,
}

#[derive(Args)]
pub struct Analyzed {
    /// With no model, print the whole digest and not only its first 40 lines' worth
    #[arg(long)]
    pub full: bool,
    /// Analyse this many of the latest commands
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=100))]
    pub last: Option<u16>,
    /// Analyse this file, of any size
    #[arg(long, value_name = "FILE", conflicts_with = "last")]
    pub file: Option<PathBuf>,
}

#[derive(Args)]
pub struct Examined {
    /// Read the command as this shell would, not as the one that is running
    #[arg(long)]
    pub shell: Option<Dialect>,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
}

/// What the shell hooks call, as `xchat hook …`. People never type these.
#[derive(Parser)]
pub enum Hook {
    Start {
        pid: i32,
        shell: Dialect,
        reach: Reach,
        #[arg(long)]
        login: bool,
    },
    Proxy {
        shell: Dialect,
        /// The hooks were loaded at a prompt, so the new shell's start-up files will not load them.
        #[arg(long)]
        by_hand: bool,
        #[arg(long)]
        guard: bool,
    },
    Record {
        runtime_dir: PathBuf,
        terminal: i32,
    },
    Widget {
        shell: Dialect,
    },
    Explain {
        shell: Dialect,
    },
    Save {
        shell: Dialect,
        /// The shell can still keep the line from running.
        #[arg(long)]
        holds: bool,
    },
    Seal {
        /// Absent if the command has not ended.
        status: Option<i32>,
    },
    Overlay,
    Sync,
    End,
    /// Prints the choices for the last of the words.
    Complete {
        #[arg(last = true, required = true)]
        words: Vec<OsString>,
    },
}

#[derive(Args, Default)]
pub struct Options {
    /// Use this provider from the config file, or this preset
    #[arg(short, long, global = true, value_name = "NAME", help_heading = "Model")]
    pub provider: Option<String>,
    /// Use this model
    #[arg(long, global = true, value_name = "NAME", help_heading = "Model")]
    pub model: Option<String>,
    /// Call this OpenAI-compatible address
    #[arg(long, global = true, value_name = "URL", help_heading = "Model")]
    pub base_url: Option<String>,
    /// Use this key; other users can see it in `ps`, so prefer OPENAI_API_KEY
    #[arg(
        long,
        global = true,
        value_name = "KEY",
        allow_hyphen_values = true,
        help_heading = "Model"
    )]
    pub api_key: Option<String>,
    /// Read this config file
    #[arg(long, global = true, value_name = "FILE", help_heading = "Model")]
    pub config: Option<PathBuf>,
    /// Use no model, and open no connection
    #[arg(long, global = true, help_heading = "Model")]
    pub offline: bool,
    /// Wait for whole replies (also NO_STREAM=1)
    #[arg(long, global = true, help_heading = "Model")]
    pub no_stream: bool,
    /// Leave out the token line
    #[arg(long, global = true, help_heading = "Model")]
    pub no_tokens: bool,

    /// Work on this file, not on a stored session
    #[arg(short, long, global = true, value_name = "FILE", help_heading = "Transcript")]
    #[arg(conflicts_with_all = ["session", "resume"])]
    pub xml: Option<PathBuf>,
    /// Work on this stored session
    #[arg(
        long,
        global = true,
        value_name = "ID",
        conflicts_with = "resume",
        help_heading = "Transcript"
    )]
    pub session: Option<String>,
    /// Work on the latest stored session
    #[arg(long = "continue", global = true, help_heading = "Transcript")]
    pub resume: bool,
    /// Set the system prompt, if the transcript has none
    #[arg(
        long,
        global = true,
        value_name = "TEXT",
        allow_hyphen_values = true,
        help_heading = "Transcript"
    )]
    pub system: Option<String>,

    /// Declare tools, separated by commas or spaces
    #[arg(short, long = "tool", global = true, value_name = "NAMES", action = ArgAction::Append, help_heading = "Tools")]
    pub tool: Vec<String>,
    /// Keep the transcript's tools inside this folder
    #[arg(short, long, global = true, value_name = "DIR", help_heading = "Tools")]
    pub workdir: Option<String>,
    /// Run the model's commands without bubblewrap (also XML_CHAT_NO_SANDBOX=1)
    #[arg(long, global = true, help_heading = "Tools")]
    pub no_sandbox: bool,
    /// Agree to every question, danger too
    #[arg(short, long, global = true, help_heading = "Tools")]
    pub yes: bool,

    #[command(flatten)]
    pub chosen: session::Chosen,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Chat in a file (-x, or else ./chat.xml)")]
pub struct ChatOptions {
    /// Send one message, then exit; `-` reads it from stdin
    #[arg(
        short = 'm',
        long,
        alias = "continue-content",
        value_name = "TEXT",
        allow_hyphen_values = true
    )]
    pub continue_message: Option<String>,
    /// Open the REPL
    #[arg(short, long)]
    pub interactive: bool,
    /// Do not answer a question that the file ends in
    #[arg(long)]
    pub no_auto_reply: bool,
    /// Declare all eight built-in tools, then exit
    #[arg(short, long)]
    pub agent: bool,
    /// Start a new file with the settings of this one, then exit
    #[arg(short, long, alias = "from-xml", value_name = "FILE")]
    pub clone: Option<PathBuf>,
    /// Ask for a system prompt, tools and a first message
    #[arg(long, overrides_with = "no_wizard")]
    pub wizard: bool,
    /// Create a missing file empty, without the wizard
    #[arg(long)]
    pub no_wizard: bool,
    /// Print the names of the built-in tools
    #[arg(long)]
    pub tools: bool,
    /// List the providers and tools in the config file
    #[arg(long)]
    pub list_providers: bool,
    /// Print a config file to start from
    #[arg(long)]
    pub init_config: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_line_is_read_as_clap_reads_it() {
        let shown = |command: Option<Command>| match command? {
            Command::Ask { question } => Some(format!("ask {question:?}")),
            Command::Cmd { print, json, request } => {
                Some(format!("cmd {print} {json} {request:?}"))
            }
            Command::Init { shell, capture, guard } => Some(format!("{shell:?} {capture} {guard}")),
            _ => None,
        };
        let words = "ask,cmd,init,--print,--guard,--capture,zsh,help,a b,,--,-y".split(',');
        let (words, mut rng, mut plain) = (Vec::from_iter(words), fastrand::Rng::with_seed(1), 0);
        for _ in 0..2000 {
            let rest = Vec::from_iter((0..rng.usize(..4)).flat_map(|_| rng.choice(&words)));
            let line = rng.choice(&words[..3]).into_iter().chain(rest);
            let line = Vec::from_iter(line.map(OsString::from));
            if let Some(command) = Command::plain(&line) {
                let full = Cli::read_in_full(line.clone()).unwrap().unwrap();
                assert_eq!(shown(Some(command)), shown(full.command), "{line:?}");
                plain += 1;
            }
        }
        assert!(plain > 300, "{plain}");
    }
}
