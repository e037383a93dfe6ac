//! Telling a command from a sentence, also from one that starts with a program's name.

use crate::text::{is_cjk, is_variable_name, lists};

/// Words that are common in sentences and almost never stand bare in a command.
const SENTENCE_WORDS: &str = "the an is are was were be been am you your yours we they my our \
    this that these those it its would could should can cannot will might must does did has have \
    sure please sorry because but however depends need needs wants mean means there what how why \
    of so than also just very some works requires seems";

/// What a sentence says that a command does.
const VERBS: &str = "lists shows prints displays searches finds removes deletes creates counts copies \
    moves renames changes sorts extracts compresses forces discards overwrites";

/// Common in sentences too, but also used as subcommands or keywords, as in `ufw allow from any`.
const AMBIGUOUS_WORDS: &str = "from for to on at by with any not into here about want";

/// Programs whose operands are words of the user's choice.
const TAKES_TEXT: &str = "echo printf say espeak cowsay figlet logger wall notify-send";

const BUILTINS: &str = ". : [ [[ abbr alias autoload begin bg bind bindkey builtin case cd command \
    contains count declare dirs disown echo eval exec exit export fc fg for function functions hash \
    history if jobs kill let local math not popd print printf pushd pwd read readonly rehash set \
    setopt shopt source string switch test time trap type typeset ulimit umask unalias unset until \
    wait whence while";

/// Worth proposing even where they are not installed, and not mistakable for an English word.
const WELL_KNOWN: &str = "apk apt apt-get aws az brew cargo conda crontab curl dig dnf docker \
    docker-compose fd ffmpeg gcloud gh git helm htop ifconfig ip journalctl jq kubectl lsblk lsof \
    magick mvn nc netstat nmap npm npx nvidia-smi pacman pip pip3 pnpm podman psql python python3 rg \
    rsync rustup scp ss ssh sudo systemctl terraform tmux ufw unzip uv vim wget yarn yum";

/// Programs that are also English words with which a reply may begin.
const ENGLISH_PROGRAMS: &str = "yes true false which who what look test sort make find time wait \
    read let more less install link touch watch write help as at last set type cut join split patch \
    kill open top head tail file free date clear script see view print command if for while not";

/// Programs whose operands are names of the user's choice.
const TAKES_NAMES: &str = "cd mkdir rmdir touch ls cat rm mv cp";

const PROSE_MARKS: [char; 9] = ['。', '，', '？', '！', '：', '；', '、', '（', '—'];
const CHINESE_SENTENCE_WORDS: &str =
    "是 可以 无法 不 没有 用于 用来 请 命令 吗 需要 会 能 你 您 即可 很 以外";
/// A longer run of Chinese is more likely a sentence than the name of a file.
const LONGEST_CHINESE_NAME: usize = 6;

pub struct Judge<'a> {
    pub is_installed: &'a dyn Fn(&str) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Prose,
    /// It starts with a known program, and only its words make it read as a sentence.
    Doubtful,
    /// Nothing speaks against it, which is enough inside a shell block.
    Possible,
    Likely,
}

impl Judge<'_> {
    /// Judges by the first line, which is where the program stands.
    pub fn likeness(&self, text: &str) -> Likeness {
        let line =
            text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        let (bare, is_balanced) = unquoted(line.unwrap_or_default());
        let words: Vec<_> = bare.split_whitespace().collect();
        let Some((first, arguments)) =
            words.split_first().filter(|_| is_balanced || unquoted(text).1)
        else {
            return Likeness::Prose;
        };
        let program = first.trim_start_matches(['(', '\\']).trim_end_matches([';', ')']);
        let is_group = (["{", "("].contains(first) && bare.contains([';', '&']))
            || (*first == "!" && !arguments.is_empty());
        let is_block = lists("for while until if", first)
            && text.lines().any(|line| lists("done end fi", line.trim()));
        if is_block {
            return Likeness::Likely;
        }
        let is_known = is_group || self.starts_a_command(first, program);
        let has_syntax = bare.contains(['|', '$', '=', ';'])
            || bare.contains("&&")
            || arguments.iter().any(|word| is_option(word) || word.starts_with(['>', '<']));
        // As in "(script empty)".
        let is_remark = bare.trim().starts_with('(')
            && bare.trim().ends_with(')')
            && !has_syntax
            && !lists(TAKES_NAMES, program);
        let likeness = Line { program, arguments, is_known, has_syntax }.likeness();
        if is_remark && !bare.contains(['/', '§']) { Likeness::Prose } else { likeness }
    }

    /// Whether text that is marked as code, by backticks or a block, is a command.
    pub fn is_marked_command(&self, code: &str) -> bool {
        match self.likeness(code) {
            Likeness::Doubtful => {
                self.goes_with_a_command(code.lines().next().unwrap_or(code)) == Some(true)
            }
            likeness => likeness == Likeness::Likely,
        }
    }

    /// Whether a line beside a command is another one, however it reads by itself. `None` if that is open.
    pub fn goes_with_a_command(&self, line: &str) -> Option<bool> {
        let mut words = line.split_whitespace();
        let program = words.next().unwrap_or_default();
        let has_grammar = words.clone().any(|word| lists(SENTENCE_WORDS, word));
        let is_a_name = program.starts_with(|c: char| c.is_ascii_lowercase())
            && program.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        match self.likeness(line) {
            Likeness::Likely => Some(true),
            Likeness::Prose => {
                let is_bare = line.is_ascii()
                    && !line.ends_with(['.', '!', '?', ':'])
                    && !line.contains(", ");
                let may_be_one = is_a_name
                    && is_bare
                    && !has_grammar
                    && !lists(SENTENCE_WORDS, program)
                    && !lists(VERBS, program);
                (!may_be_one).then_some(false)
            }
            // "ls lists the files" explains, but `cp copies backup` copies.
            Likeness::Doubtful if words.clone().count() > 2 && has_grammar => Some(false),
            Likeness::Doubtful if has_grammar || lists(ENGLISH_PROGRAMS, program) => None,
            Likeness::Doubtful => Some(true),
            Likeness::Possible if self.starts_a_command(program, program) => {
                Some(words.next().is_some())
            }
            Likeness::Possible => Some(is_a_name && words.next().is_some()),
        }
    }

    fn starts_a_command(&self, first: &str, program: &str) -> bool {
        let is_path = ["./", "../", "~/"].iter().any(|start| program.starts_with(start))
            || (program.starts_with('/') && program.contains("bin/"));
        first.split_once('=').is_some_and(|(name, _)| is_variable_name(name))
            || first.contains("()")
            || is_path
            || lists(BUILTINS, program)
            || lists(WELL_KNOWN, program)
            || (self.is_installed)(program)
    }
}

/// A line without its quoted parts.
struct Line<'a> {
    program: &'a str,
    arguments: &'a [&'a str],
    is_known: bool,
    /// It has options, pipes or the like.
    has_syntax: bool,
}

fn is_option(word: &str) -> bool {
    word.starts_with('-')
        && word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphanumeric())
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || c == '\'')
}

fn without_punctuation(word: &str) -> &str {
    word.trim_end_matches(['.', '?', '!', ':', ','])
}

impl Line<'_> {
    fn likeness(&self) -> Likeness {
        let Self { program, arguments, is_known, has_syntax } = *self;
        let could_be_program =
            program.chars().all(|c| c.is_ascii_alphanumeric() || "_-+./$§{}>".contains(c))
                && program.starts_with(|c: char| !c.is_ascii_digit() && c != '-');
        let is_lower = program.starts_with(|c: char| c.is_ascii_lowercase());
        let all_plain = !has_syntax && arguments.iter().all(|word| is_plain(word));
        let is_capitalised_word = !is_known && program.starts_with(char::is_uppercase) && all_plain;
        let is_punctuated =
            self.ends_like_a_sentence() || arguments.iter().any(|it| it.contains(PROSE_MARKS));
        if !(is_known || could_be_program) || is_capitalised_word {
            return Likeness::Prose;
        } else if self.ends_like_a_sentence()
            || self.has_sentence_words()
            || self.has_chinese_prose()
        {
            let may_be_one = is_known && (!is_punctuated || lists(TAKES_TEXT, program));
            return if may_be_one { Likeness::Doubtful } else { Likeness::Prose };
        }
        if let [inner, rest @ ..] = arguments
            && lists("time watch command exec", program)
            && lists(ENGLISH_PROGRAMS, inner)
        {
            return Line { program: inner, arguments: rest, ..*self }.likeness();
        }
        let takes_words =
            [TAKES_TEXT, TAKES_NAMES, WELL_KNOWN].iter().any(|list| lists(list, program));
        let most_plain_words = match program {
            _ if takes_words => usize::MAX,
            _ if lists(ENGLISH_PROGRAMS, program) => 1,
            _ => 2,
        };
        let is_likely = if is_known {
            let is_a_reply = !has_syntax && lists("yes true false wait not if for while", program);
            !is_a_reply && (!all_plain || arguments.len() <= most_plain_words)
        } else {
            let names_a_path = arguments.len() <= 2
                && arguments
                    .iter()
                    .any(|word| word.starts_with(['/', '~']) || word.starts_with("./"));
            is_lower
                && (names_a_path || arguments.iter().any(|word| is_option(word) || *word == "|"))
        };
        if is_likely { Likeness::Likely } else { Likeness::Possible }
    }

    fn ends_like_a_sentence(&self) -> bool {
        let last = self.arguments.last().unwrap_or(&self.program);
        let stem = last.trim_end_matches(['.', '?', '!', ':']);
        let plain_words =
            self.arguments.iter().filter(|word| is_plain(without_punctuation(word))).count();
        // `scp file host:` and `ls file?` end that way too.
        let is_short_command = self.arguments.len() <= 2
            && self.is_known
            && !last.ends_with('.')
            && !lists(ENGLISH_PROGRAMS, self.program);
        let starts_another = |pair: &[&str]| {
            pair[0].ends_with(['?', '.'])
                && is_plain(without_punctuation(pair[0]))
                && pair[1].starts_with(char::is_uppercase)
        };
        let has_stop = (stem != *last
            && (is_plain(stem) || (stem.ends_with('§') && plain_words > 1)))
            || self.arguments.windows(2).any(starts_another);
        has_stop && !is_short_command && (!self.has_syntax || plain_words > 3)
    }

    /// Only words that nothing explains count: not an option's value, nor what `echo` prints.
    fn has_sentence_words(&self) -> bool {
        let (mut strong, mut weak) = (0, 0);
        let (mut previous, mut in_text) = (self.program, lists(TAKES_TEXT, self.program));
        for (count, word) in (1..).zip(self.arguments) {
            let plain = without_punctuation(word).to_lowercase();
            if !in_text && !is_option(previous) && !previous.ends_with([';', '|']) {
                weak += usize::from(lists(AMBIGUOUS_WORDS, &plain));
                strong += usize::from(lists(VERBS, &plain) && count < self.arguments.len());
                strong += usize::from(
                    lists(SENTENCE_WORDS, &plain) || plain.contains(['\'', '’']) || *word == "I",
                );
            }
            in_text = (in_text && !word.ends_with([';', '|', '&'])) || lists(TAKES_TEXT, word);
            previous = word;
        }
        // As in "rm -r deletes folders" and "ls -l (lists files)".
        let describes = |pair: &[&str]| {
            lists(VERBS, pair[0].trim_start_matches('('))
                && is_plain(pair[1].trim_end_matches([')', '.']))
        };
        if !lists(TAKES_TEXT, self.program) && self.arguments.windows(2).any(describes) {
            return true;
        }
        match (self.has_syntax, lists(ENGLISH_PROGRAMS, self.program) || !self.is_known) {
            (true, _) => strong >= 1 && strong + weak >= 2,
            (false, true) => strong + weak >= 1,
            (false, false) => strong >= 1 && self.arguments.len() > 1,
        }
    }

    fn has_chinese_prose(&self) -> bool {
        let is_prose = |word: &&str| {
            let has_sentence_word =
                CHINESE_SENTENCE_WORDS.split(' ').any(|common| word.contains(common));
            let is_long = word.chars().filter(|c| is_cjk(*c)).count() > LONGEST_CHINESE_NAME;
            let is_path = word.contains(['.', '/', '*']);
            word.contains(PROSE_MARKS) || (!is_path && (has_sentence_word || is_long))
        };
        let is_pattern = self.has_syntax && lists("grep egrep rg ag", self.program);
        !lists(TAKES_TEXT, self.program) && !is_pattern && self.arguments.iter().any(is_prose)
    }
}

/// The line with each quoted stretch as `§`, and whether all its quotes close. An apostrophe
/// inside a word, as in "can't", opens no quote unless one closes it at the end of a word.
fn unquoted(line: &str) -> (String, bool) {
    let mut bare = String::new();
    let mut chars = line.char_indices();
    while let Some((at, c)) = chars.next() {
        let rest = &line[at + c.len_utf8()..];
        let is_apostrophe = c == '\''
            && bare.ends_with(|c: char| c.is_alphabetic())
            && ["s ", "t ", "m ", "d ", "re ", "ve ", "ll "]
                .iter()
                .any(|end| rest.starts_with(end));
        match c {
            '\\' => bare.extend(
                ['\\']
                    .into_iter()
                    .chain(chars.next().map(|(_, c)| c).filter(char::is_ascii_alphabetic)),
            ),
            '#' if bare.ends_with(' ') => drop(chars.find(|(_, c)| *c == '\n')),
            '\'' | '"' | '`' if !is_apostrophe => {
                let mut escaped = false;
                let mut closes = |next: char| {
                    let was_escaped = escaped && c != '\'';
                    escaped = next == '\\' && !was_escaped;
                    next == c && !was_escaped
                };
                bare.push('§');
                if !chars.any(|(_, next)| closes(next)) {
                    return (bare, false);
                }
            }
            _ => bare.push(c),
        }
    }
    (bare, true)
}
