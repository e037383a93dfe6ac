//! Telling a command from a sentence, also from one that starts with a program's name.

use crate::text::is_cjk;

/// Words that are common in sentences and almost never stand bare in a command.
const SENTENCE_WORDS: &str = "the an is are was were be been am i you your yours we they my our \
    this that these those it its would could should can cannot will might must does did has have \
    not sure please sorry because but however depends need needs want wants mean means here there \
    what how why of with about into from for to on at by so than also just very any some \
    lists shows prints displays searches finds removes deletes creates counts works requires seems";

/// Of those, the ones that also serve as subcommands or keywords, as in `ufw allow from any`.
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

const KEYWORDS: &str = "do done then else elif fi esac end case in and or";

pub fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub struct Judge<'a> {
    pub is_installed: &'a dyn Fn(&str) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Prose,
    /// Nothing speaks against it, which is enough inside a shell block.
    Possible,
    Likely,
}

impl Judge<'_> {
    fn is_known(&self, program: &str) -> bool {
        lists(BUILTINS, program) || lists(WELL_KNOWN, program) || (self.is_installed)(program)
    }

    /// Judges by the first line, which is where the program stands.
    pub fn likeness(&self, text: &str) -> Likeness {
        let line =
            text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        let Some(line) = line else { return Likeness::Prose };
        let (bare, is_balanced) = unquoted(line);
        let words: Vec<_> = bare.split_whitespace().collect();
        let Some((first, arguments)) = words.split_first() else { return Likeness::Prose };
        let program = first.trim_start_matches(['(', '\\']).trim_end_matches([';', ')']);
        let is_assignment = first.split_once('=').is_some_and(|(name, _)| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        });
        let is_path = ["./", "../", "~/"].iter().any(|start| program.starts_with(start))
            || (program.starts_with('/') && program.contains("bin/"));
        let is_structure =
            first.contains("()") || (["{", "("].contains(first) && line.contains([';', '&']));
        let is_known = is_assignment || is_path || is_structure || self.is_known(program);
        let has_syntax = bare.contains(['|', '$', '=', ';'])
            || bare.contains("&&")
            || arguments.iter().any(|word| is_option(word) || word.starts_with(['>', '<']));
        let could_be_program =
            program.chars().all(|c| c.is_ascii_alphanumeric() || "_-+./$§{}".contains(c))
                && program.starts_with(|c: char| !c.is_ascii_digit() && c != '-');

        let is_unclosed = !is_balanced && !unquoted(text).1;
        if !(is_known || could_be_program)
            || is_unclosed
            || is_sentence(program, arguments, has_syntax, is_known)
        {
            return Likeness::Prose;
        }
        let is_lower = program.starts_with(|c: char| c.is_ascii_lowercase());
        let all_plain = arguments.iter().all(|word| word.chars().all(|c| c.is_ascii_alphabetic()));
        match (is_known, has_syntax) {
            (true, false)
                if all_plain && lists(ENGLISH_PROGRAMS, program) && arguments.len() > 1 =>
            {
                Likeness::Possible
            }
            (true, false) if lists("yes true false wait not if for while", program) => {
                Likeness::Possible
            }
            (true, _) => Likeness::Likely,
            (false, true)
                if is_lower && (arguments.iter().any(|w| is_option(w)) || bare.contains(" | ")) =>
            {
                Likeness::Likely
            }
            (false, false) if !is_lower && all_plain && !program.contains(['/', '$', '§']) => {
                Likeness::Prose
            }
            (false, _) => Likeness::Possible,
        }
    }
}

fn is_option(word: &str) -> bool {
    word.starts_with('-')
        && word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphanumeric())
}

fn is_sentence(program: &str, arguments: &[&str], has_syntax: bool, is_known: bool) -> bool {
    let last = arguments.last().copied().unwrap_or(program);
    let stem = last.trim_end_matches(['.', '?', '!', ':']);
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || c == '\'');
    let takes_text = lists(TAKES_TEXT, program);
    // `scp file host:` and `ls file?` end that way too, but are not made of many plain words.
    let plain_words = arguments
        .iter()
        .filter(|word| is_word(word.trim_end_matches(['.', '?', '!', ':', ','])))
        .count();
    let is_short = arguments.len() <= 2 && is_known && !last.ends_with('.');
    let ends_like_one = stem != last
        && (is_word(stem) || (stem.ends_with('§') && plain_words > 1))
        && !is_short
        && (!has_syntax || plain_words > 3);
    let chinese_marks = ['。', '，', '？', '！', '：', '；', '、'];
    let chinese_words = [
        "是", "可以", "无法", "不能", "用于", "请", "命令", "吗", "需要", "用来", "会", "你", "您",
        "我",
    ];
    let is_chinese = |word: &&str| {
        let is_name = word.contains(['.', '/', '*']) && !word.contains(chinese_marks);
        word.contains(is_cjk)
            && !is_name
            && (word.contains(chinese_marks) || chinese_words.iter().any(|w| word.contains(w)))
    };

    // Only the words that nothing explains count: not an option's value, nor what `echo` prints.
    let (mut strong, mut weak, mut previous, mut in_text) = (0, 0, program, takes_text);
    for word in arguments {
        let plain = word.trim_end_matches([',', '.', '?', '!', ':']).to_lowercase();
        let is_explained = in_text || is_option(previous) || previous.ends_with([';', '|']);
        let is_contraction = plain.contains('\'') || plain.contains('’');
        if !is_explained && (lists(SENTENCE_WORDS, &plain) || is_contraction) && plain != "i"
            || *word == "I" && !is_explained
        {
            *if lists(AMBIGUOUS_WORDS, &plain) { &mut weak } else { &mut strong } += 1;
        }
        in_text = (in_text && !word.ends_with([';', '|', '&'])) || lists(TAKES_TEXT, word);
        previous = word;
    }
    let is_wordy = match (has_syntax, lists(ENGLISH_PROGRAMS, program) || !is_known) {
        (true, _) => strong >= 2 || (strong == 1 && weak >= 1 && !lists(KEYWORDS, last)),
        (false, true) => strong + weak >= 1,
        (false, false) => strong >= 1 && arguments.len() > 1,
    };
    ends_like_one || is_wordy || (arguments.iter().any(is_chinese) && !takes_text)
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
