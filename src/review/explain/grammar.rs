//! What each piece of a shell's own syntax means.

use crate::syntax::{Construct, Dialect, Item, Outline, Word, qualifiers};
use crate::text::{is_name_char, lists};

const OPERATORS: &[(&str, &str)] = &[
    ("|", "Pipe: the output of the command before is the input of the next"),
    ("|& &| 2>|", "Pipe: the command before sends its errors to the next as well"),
    ("&& and", "Runs the next command only if the one before succeeded"),
    ("|| or", "Runs the next command only if the one before failed"),
    (";", "Runs the next command afterwards, whatever became of the one before"),
    ("&", "Runs the command before in the background"),
    ("&!", "Runs the command before in the background, and lets it outlive the shell"),
    ("! not", "Turns the next command's success into failure, and its failure into success"),
];

const CONTROLS: &[(&str, &str)] = &[
    ("for foreach", "Loop: runs the commands inside once for each value"),
    ("select", "Offers the values as a menu, and runs the commands inside for each choice"),
    ("repeat", "Loop: runs the commands inside that many times"),
    ("while", "Loop: goes round as long as the first command inside succeeds"),
    ("until", "Loop: goes round as long as the first command inside fails"),
    ("if", "Condition: the first command inside decides whether the rest runs"),
    ("then", "What follows runs only if the condition held"),
    ("elif", "A further condition, tried if those before failed"),
    ("else", "Runs if no condition before held"),
    ("case switch", "Chooses a branch by the pattern that the value matches"),
];

const SPECIAL_PARAMETERS: &[(&str, &str)] = &[
    ("?", "The exit status of the last command"),
    ("$", "The process id of the shell"),
    ("!", "The process id of the last background job"),
    ("#", "The number of arguments"),
    ("@ *", "All the arguments"),
    ("-", "The shell's option letters"),
    ("0", "The name of the script or the shell"),
];

/// What follows a variable's name in `${…}`, longest first.
const EXPANSIONS: &[(&str, &str)] = &[
    (":-", "or the text after :- if that is unset or empty"),
    (":=", "which is first set to the text after := if it is unset or empty"),
    (":?", "or an error if that is unset or empty"),
    (":+", "replaced by the text after :+ unless it is empty"),
    ("##", "less the longest start that matches the pattern"),
    ("#", "less the shortest start that matches the pattern"),
    ("%%", "less the longest end that matches the pattern"),
    ("%", "less the shortest end that matches the pattern"),
    ("//", "with every match of the pattern replaced"),
    ("/", "with the first match of the pattern replaced"),
    ("^", "with upper case"),
    (",", "with lower case"),
    ("[@]", "all of its elements"),
    ("[*]", "all of its elements"),
    ("[", "one of its elements"),
];

const ZSH_MODIFIERS: &[(&str, &str)] = &[
    ("h", "its folder"),
    ("t", "its last component"),
    ("r", "less its extension"),
    ("e", "only its extension"),
    ("a A P", "as an absolute path"),
    ("l", "in lower case"),
    ("u", "in upper case"),
    ("s g", "with a substitution"),
];

const QUALIFIERS: &[(&str, &str)] = &[
    (".", "plain files"),
    ("/", "folders"),
    ("@", "symlinks"),
    ("*", "executable files"),
    ("F", "folders that are not empty"),
    ("N", "no error if nothing matches"),
    ("D", "hidden files too"),
    ("U", "your own files"),
    ("u", "by owner"),
    ("g", "by group"),
    ("r w x R W X f", "by permissions"),
    ("m", "by days since modification, or the unit given"),
    ("a", "by days since access, or the unit given"),
    ("c", "by days since the inode changed, or the unit given"),
    ("L", "by size"),
    ("o", "in rising order (m is newest first, L smallest first)"),
    ("O", "in falling order (m is oldest first, L largest first)"),
    ("[", "only these positions of the list"),
    ("Y", "at most this many"),
    ("^", "negates what follows"),
    ("-", "follows symlinks"),
    (",", "or"),
    (":", "changes each name"),
    ("e +", "runs code for each file"),
];

fn look_up(table: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|(keys, _)| lists(keys, key)).map(|(_, meaning)| *meaning)
}

pub fn construct(construct: Construct, text: &str, dialect: Dialect) -> Option<String> {
    let keyword = text.split([' ', '\t', '\n', '(']).next().unwrap_or(text);
    let fixed = match construct {
        Construct::Operator if text == "&|" && dialect.language().is_bourne => {
            look_up(OPERATORS, "&!")?
        }
        Construct::Operator => look_up(OPERATORS, text)?,
        Construct::Control if text.starts_with("else if") => look_up(CONTROLS, "elif")?,
        Construct::Control if text.starts_with("for ((") => {
            "Loop: starts with the first part, and steps by the third while the second holds"
        }
        Construct::Control => {
            let is_branch = keyword == "case" && !dialect.language().is_bourne;
            look_up(CONTROLS, keyword)
                .filter(|_| !is_branch)
                .unwrap_or("The branch for a value that matches this pattern")
        }
        Construct::Function => "Defines a function; the commands inside run when it is called",
        Construct::Subshell => {
            "Subshell: the commands inside run in a copy of the shell, and cannot change this one"
        }
        Construct::Group => {
            "Groups the commands inside, so that they share a pipe or a redirection"
        }
        Construct::Substitution => {
            "Command substitution: runs the command inside, and puts its output here"
        }
        Construct::ProcessSubstitution if text.starts_with('>') => {
            "Process substitution: a file name, and what is written to it goes to the command inside"
        }
        Construct::ProcessSubstitution => {
            "Process substitution: a file name from which the output of the command inside can be read"
        }
        Construct::Arithmetic => "Arithmetic",
        Construct::Expansion => return Some(expansion(text)),
        Construct::Assignment => {
            return Some(format!("Sets the variable {}", text.split(['=', '+']).next()?));
        }
        Construct::GlobQualifiers => return Some(glob_qualifiers(text)),
        Construct::GlobGroup if text.starts_with('<') => "Matches any number in this range",
        Construct::GlobGroup => "Matches any one of these patterns",
        Construct::Code => "Code that a shell runs",
        Construct::Comment => "A comment, which does nothing",
    };
    Some(fixed.to_owned())
}

fn expansion(text: &str) -> String {
    let body = text.trim_start_matches('$');
    let body = body.strip_prefix('{').and_then(|body| body.strip_suffix('}')).unwrap_or(&text[1..]);
    if let Some(meaning) = look_up(SPECIAL_PARAMETERS, body) {
        return meaning.to_owned();
    }
    let (flags, body) =
        body.strip_prefix('(').and_then(|rest| rest.rsplit_once(')')).unwrap_or(("", body));
    let named = body.trim_start_matches(['#', '!']);
    let (name, operator) = named.split_at(named.find(|c| !is_name_char(c)).unwrap_or(named.len()));
    let subject = match name {
        "" => "a nested expansion".to_owned(),
        _ if name.starts_with(|c: char| c.is_ascii_digit()) => format!("argument {name}"),
        _ => name.to_owned(),
    };
    let how = EXPANSIONS.iter().find(|(start, _)| operator.starts_with(start)).map(|(_, how)| *how);
    let modifiers = operator
        .split(':')
        .skip(1)
        .filter_map(|modifier| look_up(ZSH_MODIFIERS, modifier.get(..1)?));
    let mut steps: Vec<_> = how.map_or_else(|| modifiers.collect(), |how| vec![how]);
    if steps.is_empty() && operator.starts_with(':') {
        steps.push("from that offset on");
    }
    steps
        .extend((!flags.is_empty()).then_some(
            "changed by zsh's flags (j joins, s and f split, o sorts, u drops repeats)",
        ));
    let what = if body.starts_with('#') { "length" } else { "value" };
    [format!("The {what} of {subject}")]
        .into_iter()
        .chain(steps.into_iter().map(String::from))
        .collect::<Vec<_>>()
        .join(", ")
}

fn glob_qualifiers(text: &str) -> String {
    let described = qualifiers::split(text.trim_matches(['(', ')'])).take(20).map(|qualifier| {
        let meaning = qualifier.get(..1).and_then(|letter| look_up(QUALIFIERS, letter));
        format!("{qualifier} {}", meaning.unwrap_or("(see zshexpn(1))"))
    });
    format!("Narrows the pattern: {}", described.collect::<Vec<_>>().join("; "))
}

pub fn redirection(descriptor: Option<&str>, operator: &str, target: Option<&Word>) -> String {
    let stream = |number: &str| match number {
        "0" => "the input".to_owned(),
        "1" => "the output".to_owned(),
        "2" => "error messages".to_owned(),
        other => format!("descriptor {other}"),
    };
    let (file, written) = target.map_or(("", ""), |word| (&word.text, &word.written));
    let is_number = file.parse::<u16>().is_ok();
    let what = match descriptor {
        Some(number) => stream(number),
        None if operator.starts_with('&') || (operator == ">&" && !is_number) => {
            "the output and error messages".to_owned()
        }
        None => stream(if operator.starts_with('<') { "0" } else { "1" }),
    };
    match operator {
        "<<<" => "Here-string: this text is the command's input".to_owned(),
        "<<" | "<<-" if written.contains(['\'', '"', '\\']) => "Here-document: the lines below are the command's input, exactly as written".to_owned(),
        "<<" | "<<-" => "Here-document: the lines below are the command's input, with variables and substitutions filled in".to_owned(),
        _ if operator.ends_with('-') || (operator.ends_with('&') && file == "-") => format!("Closes {what}"),
        ">&" if is_number => format!("Sends {what} to the same place as {}", stream(file)),
        "<" | "<&" => format!("Takes {what} from {}", if is_number { stream(file) } else { written.to_owned() }),
        _ if file == "/dev/null" => format!("Throws away {what}"),
        ">>" | "&>>" => format!("Appends {what} to {written}"),
        _ => format!("Writes {what} to {written}, replacing what it held"),
    }
}

/// `2>&1` copies where the output goes at that point, so a later `>` does not take errors along.
/// Gives each of such a pair, by where it starts, with its meaning.
pub fn in_their_order(parts: &[Outline], is_piped: bool) -> Vec<(usize, String)> {
    let mut place = if is_piped { "down the pipe" } else { "to the terminal" }.to_owned();
    let mut copy = None;
    for part in parts {
        let Item::Redirection { descriptor, operator, target: Some(target) } = &part.item else {
            continue;
        };
        match (descriptor.as_deref(), operator.as_str(), copy) {
            (Some("2"), ">&", _) if target.text == "1" => copy = Some(part.span.start),
            (None | Some("1"), ">" | ">>" | ">|", None) => place = format!("to {}", target.written),
            (None | Some("1"), ">" | ">>" | ">|", Some(copy)) => {
                let moved = redirection(None, operator, Some(target));
                return vec![
                    (
                        copy,
                        format!(
                            "Sends error messages {place}, where the output goes at this point"
                        ),
                    ),
                    (part.span.start, format!("{moved}; error messages still go {place}")),
                ];
            }
            (Some("2"), ..) => copy = None,
            _ => {}
        }
    }
    Vec::new()
}

/// What the shell does to a word before the program sees it.
pub fn word(word: &Word, is_fed: bool) -> Option<String> {
    let bare = word.text.trim_start_matches('$').trim_matches(['{', '}']);
    let has_choices = word
        .text
        .split_once('{')
        .is_some_and(|(_, rest)| rest.contains(',') || rest.contains(".."));
    Some(match word.text.as_str() {
        "{}" if is_fed => "each name goes here".to_owned(),
        text if word.expands && text.starts_with('$') && bare.chars().all(is_name_char) => {
            format!("the value of the variable {bare}")
        }
        _ if word.globs && has_choices && !word.expands => {
            "the shell makes a word for each choice in the braces".to_owned()
        }
        text if word.globs && text.contains(['*', '?', '(', '<']) => {
            "the shell replaces it with the names that match".to_owned()
        }
        _ if word.written == "~" => "your home folder".to_owned(),
        "." if !word.globs => "the working folder".to_owned(),
        _ => return None,
    })
}
