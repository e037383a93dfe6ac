//! Rewrites zsh's own forms as bash that starts the same programs: short loops and conditions,
//! glob qualifiers and groups, expansion flags and modifiers, `=(…)`, `>!` and `&!`.

use super::outline::Construct;
use super::qualifiers;
use super::source::{MAX_NESTING, Source};
use crate::text::{is_name_char, lists};

/// The words after which another command can start.
const BEFORE_COMMAND: &str = "then do else ! time noglob nocorrect coproc";

const OPERATORS: [(&str, &str); 7] = [
    ("&>!", "&>"),
    ("&>|", "&>"),
    (">>!", ">>"),
    (">>|", ">>"),
    (">!", ">|"),
    ("&!", "&"),
    ("&|", "&"),
];

#[derive(Clone, Copy, PartialEq)]
enum Until {
    End,
    Parenthesis,
    Brace,
    /// The end of a short loop's one command.
    Separator,
    /// The `end` of `foreach`.
    EndWord,
}

struct Rewriter<'s, 'a> {
    source: &'s mut Source<'a>,
    /// The delimiters of here-documents whose bodies start on the next line.
    heredocs: Vec<String>,
    depth: usize,
}

pub fn rewrite(source: &mut Source<'_>) {
    Rewriter { source, heredocs: Vec::new(), depth: 0 }.statements(Until::End);
}

impl<'a> Rewriter<'_, 'a> {
    fn rest(&self) -> &'a str {
        self.source.rest()
    }

    fn next_word(&self) -> &'a str {
        // No keyword is longer, and a search to the end at every level would be quadratic.
        let start = &self.rest()[..self.rest().floor_char_boundary(12)];
        start.split([' ', '\t', '\n', ';', '|', '&', '(', ')', '>']).next().unwrap_or_default()
    }

    fn blanks(&mut self) {
        self.source.copy_until(|c| c != ' ' && c != '\t');
    }

    fn nested(&mut self, work: impl FnOnce(&mut Self)) {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            self.source.copy(self.rest().len())
        } else {
            work(self)
        }
        self.depth -= 1;
    }

    fn statements(&mut self, until: Until) {
        self.nested(|this| {
            let mut at_command = true;
            while !this.rest().is_empty() && !this.has_reached(until, at_command) {
                at_command = this.token(at_command);
            }
            // zsh lets a block end with no separator before it.
            if !at_command && !matches!(until, Until::End | Until::Parenthesis) {
                this.source.insert(";");
            }
        });
    }

    fn has_reached(&self, until: Until, at_command: bool) -> bool {
        match until {
            Until::End => false,
            Until::Parenthesis => self.rest().starts_with(')'),
            Until::Brace => self.next_word() == "}",
            Until::Separator => {
                self.rest().starts_with([';', '\n', ')']) || self.next_word() == "}"
            }
            Until::EndWord => at_command && self.next_word() == "end",
        }
    }

    /// Deals with one token, and says whether a command can start after it.
    fn token(&mut self, at_command: bool) -> bool {
        let rest = self.rest();
        if let Some((zsh, bash)) = OPERATORS.iter().find(|(zsh, _)| rest.starts_with(zsh)) {
            self.source.replace(zsh.len(), bash);
            return *bash == "&";
        }
        match rest.as_bytes() {
            [b' ' | b'\t', ..] => self.blanks(),
            [b'\\', b'\n', ..] => self.source.copy(2),
            [b'#', ..] => self.source.copy_until(|c| c == '\n'),
            [b'\n', ..] => {
                self.source.copy(1);
                self.heredoc_bodies();
                return true;
            }
            [b'<', b'<', b'<', ..] => self.source.copy(3),
            [b'<', b'<', ..] => self.heredoc_start(),
            [b'&', b'>', ..] | [b'>' | b'<', b'&' | b'|', ..] => self.source.copy(2),
            [b';' | b'|' | b'&' | b')', ..] => {
                self.source.copy(1);
                return true;
            }
            [b'>' | b'<', next, ..] if *next != b'(' && number_range(rest).is_none() => {
                self.source.copy(1)
            }
            _ if at_command => return self.command_start(),
            _ => self.word(),
        }
        at_command && rest.starts_with([' ', '\t', '\\', '#'])
    }

    fn command_start(&mut self) -> bool {
        let (rest, word) = (self.rest(), self.next_word());
        match word {
            "for" | "foreach" | "select" => return self.for_loop(word),
            "if" | "elif" | "while" | "until" => return self.condition(word),
            "repeat" => return self.repeat(),
            "[[" => self.test(),
            "{" => self.block(),
            "function" => {
                self.source.copy_until(|c| matches!(c, '{' | '\n' | ';'));
                return true;
            }
            _ if rest.starts_with("((") => self.source.copy(balanced(rest)),
            // An anonymous function runs at once, like a group.
            _ if rest.starts_with("()") => {
                self.source.replace(2, "");
                return true;
            }
            _ if rest.starts_with('(') => self.substitution(1, "("),
            _ => {
                let start = self.source.position;
                self.word();
                let written = self.source.written(&(start..self.source.position));
                let after = self.rest().trim_start_matches(' ');
                if after.starts_with("()") {
                    self.source.copy(self.rest().len() - after.len() + 2);
                    return true;
                }
                return lists(BEFORE_COMMAND, written);
            }
        }
        false
    }

    fn block(&mut self) {
        self.source.copy(1);
        self.statements(Until::Brace);
        self.source.copy(1);
        if self.rest().starts_with(" always {") {
            self.source.replace(" always".len(), "; ");
            self.blanks();
            self.nested(Self::block);
        }
    }

    fn test(&mut self) {
        while !self.rest().is_empty() && self.next_word() != "]]" {
            match self.rest().starts_with([' ', '\t', '\n', '(', ')', '&', '|', '<', '>', ';']) {
                true => self.source.copy(1),
                false => self.word_with(false),
            }
        }
        self.source.copy(2);
    }

    /// The short form is a test or arithmetic, and then the body with no `then` or `do`.
    fn condition(&mut self, keyword: &str) -> bool {
        self.source.copy(keyword.len());
        self.blanks();
        match self.next_word() {
            "[[" => self.test(),
            _ if self.rest().starts_with("((") => self.source.copy(balanced(self.rest())),
            _ => return true,
        }
        self.blanks();
        if self.next_word().is_empty() || lists("then do", self.next_word()) {
            return false;
        }
        let is_branch = keyword.ends_with("if");
        self.source.insert(if is_branch { "; then " } else { "; do " });
        self.short_body();
        match self.next_word() {
            "elif" => {
                self.nested(|this| _ = this.condition("elif"));
                return false;
            }
            "else" => {
                self.source.copy("else".len());
                self.blanks();
                self.short_body();
            }
            _ => {}
        }
        self.source.insert(if is_branch { " fi" } else { " done" });
        false
    }

    fn short_body(&mut self) {
        if self.next_word() != "{" {
            return self.statements(Until::Separator);
        }
        self.source.replace(1, "");
        self.statements(Until::Brace);
        self.source.replace(1, "");
        self.blanks();
    }

    fn for_loop(&mut self, keyword: &str) -> bool {
        self.source.replace(keyword.len(), if keyword == "select" { keyword } else { "for" });
        self.blanks();
        if self.rest().starts_with("((") {
            self.source.copy(balanced(self.rest()));
            return self.loop_body(keyword);
        }
        self.source.copy_until(|c| !is_name_char(c));
        self.blanks();
        // Further variables take their values from the same list.
        while self.rest().starts_with(is_name_char) && !lists("in do", self.next_word()) {
            self.source.is_opaque |= self.rest().starts_with(|c: char| c.is_ascii_uppercase());
            self.source.replace(self.next_word().len(), "");
            self.blanks();
        }
        if self.rest().starts_with('(') {
            self.source.replace(1, " in ");
            self.words_until(&[')']);
            self.source.replace(1, "");
        } else if self.next_word() == "in" {
            self.words_until(&[';', '\n']);
        }
        self.loop_body(keyword)
    }

    fn repeat(&mut self) -> bool {
        self.source.replace("repeat".len(), "for _ in");
        self.blanks();
        self.word();
        self.loop_body("repeat")
    }

    /// Says whether a command can start next, as one can after `do`.
    fn loop_body(&mut self, keyword: &str) -> bool {
        self.source.insert("; ");
        let gap = self.rest().len() - self.rest().trim_start_matches([' ', '\t', ';', '\n']).len();
        self.source.replace(gap, "");
        if self.next_word() == "do" {
            self.source.copy(2);
            return true;
        }
        self.source.insert("do ");
        if keyword == "foreach" {
            self.statements(Until::EndWord);
            self.source.replace(self.next_word().len(), " done");
        } else {
            self.short_body();
            self.source.insert(" done");
        }
        false
    }

    fn words_until(&mut self, ends: &[char]) {
        while !self.rest().is_empty() && !self.rest().starts_with(ends) {
            if self.rest().starts_with('\n') { self.source.replace(1, " ") } else { self.word() }
        }
    }

    fn heredoc_start(&mut self) {
        self.source.copy(if self.rest().starts_with("<<-") { 3 } else { 2 });
        self.blanks();
        let start = self.source.position;
        self.word();
        let delimiter = self.source.written(&(start..self.source.position));
        self.heredocs.push(delimiter.replace(['\'', '"', '\\'], ""));
    }

    fn heredoc_bodies(&mut self) {
        for delimiter in std::mem::take(&mut self.heredocs) {
            for line in self.rest().split_inclusive('\n') {
                self.source.copy(line.len());
                if line.trim() == delimiter {
                    break;
                }
            }
        }
    }

    fn word(&mut self) {
        self.word_with(true);
    }

    /// Always gets past at least one character.
    fn word_with(&mut self, has_groups: bool) {
        let start = self.source.position;
        loop {
            let (rest, is_first) = (self.rest(), self.source.position == start);
            match rest.as_bytes() {
                [b'=' | b'<', b'(', ..] if is_first => self.substitution(2, "<("),
                [b'>', b'(', ..] if is_first => self.substitution(2, ">("),
                [b'=', b'(', ..] => {
                    self.source.copy(2);
                    self.nested(|this| this.words_until(&[')']));
                    self.source.copy(1);
                }
                [b'(', next, ..] if has_groups && *next != b')' => self.group(is_first),
                [b'<', ..] if let Some(length) = number_range(rest) => self.pattern(length),
                [] => return,
                [c, ..] if b" \t\n;&|<>()".contains(c) => {
                    return self.source.copy(usize::from(is_first));
                }
                [b'\'', ..] => {
                    self.source.copy(1);
                    self.source.copy_until(|c| c == '\'');
                    self.source.copy(1);
                }
                [b'$', b'\'', ..] => {
                    self.source.copy(2);
                    self.quoted('\'', |this| this.source.copy(1));
                }
                [b'"', ..] => {
                    self.source.copy(1);
                    self.quoted('"', Self::piece);
                }
                _ => self.piece(),
            }
        }
    }

    fn quoted(&mut self, closer: char, piece: fn(&mut Self)) {
        while !self.rest().is_empty() && !self.rest().starts_with(closer) {
            if self.rest().starts_with('\\') { self.source.copy(2) } else { piece(self) }
        }
        self.source.copy(1);
    }

    /// One of the things that mean the same inside and outside double quotes.
    fn piece(&mut self) {
        match self.rest().as_bytes() {
            [b'\\', ..] => self.source.copy(2),
            [b'$', b'(', b'(', ..] => self.source.copy(1 + balanced(&self.rest()[1..])),
            [b'$', b'(', ..] => self.substitution(2, "$("),
            [b'$', b'{', ..] => self.expansion(),
            [b'$', b'+' | b'=' | b'^' | b'#', c, ..] if c.is_ascii_alphabetic() => {
                self.source.replace(2, "$")
            }
            [b'$', c, ..] if c.is_ascii_alphabetic() || b"_~".contains(c) => {
                self.source.copy(2);
                self.source.copy_until(|c| !is_name_char(c));
                let rest = self.rest();
                let index = rest.strip_prefix('[').and_then(|rest| rest.split(']').next());
                self.source.is_opaque |= *c == b'~' || !index.is_none_or(is_plain_index);
            }
            _ => self.source.copy(1),
        }
    }

    fn substitution(&mut self, length: usize, opener: &str) {
        self.source.replace(length, opener);
        self.statements(Until::Parenthesis);
        self.source.copy(1);
    }

    /// Of a form that bash lacks, only the variable's name and any substitutions are kept.
    fn expansion(&mut self) {
        let length = 1 + balanced(&self.rest()[1..]);
        let body = &self.rest()[2..length];
        let operator = body.trim_start_matches('#').trim_start_matches(is_name_char);
        let is_shared = ["}", ":-", ":+", ":=", ":?", "#", "%", "/"];
        if is_shared.iter().any(|shared| operator.starts_with(shared)) {
            return self.source.copy(2);
        }
        self.source.is_opaque |= may_evaluate(body);
        self.source.mark(Construct::Expansion, length);
        let end = self.source.position + length;
        let unflagged = if body.starts_with('(') { &body[balanced(body)..] } else { body };
        let name = unflagged.split(|c| !is_name_char(c)).find(|name| !name.is_empty());
        self.source.replace(1, &format!("${}", name.unwrap_or("_")));
        while let Some(at) = self.source.written(&(self.source.position..end)).find("$(") {
            self.source.replace(at, "");
            self.piece();
        }
        self.source.replace(end.saturating_sub(self.source.position), "\"\"");
    }

    /// Parentheses in a word: alternatives, or at its end, qualifiers.
    fn group(&mut self, is_first: bool) {
        let length = balanced(self.rest());
        let (group, after) = self.rest().split_at(length);
        let ends_word = after.chars().next().is_none_or(|c| " \t\n;&|)<>".contains(c));
        let inside = group[1..].strip_suffix(')').unwrap_or(&group[1..]);
        if inside.contains("$(") || inside.contains('`') || !group.ends_with(')') {
            // As it stands it does not parse, and the parser then guesses at what it runs.
            return self.source.copy(length);
        }
        if is_first || !ends_word || (inside.contains('|') && !inside.contains(['\'', '"'])) {
            return self.pattern(length);
        }
        self.source.mark(Construct::GlobQualifiers, length);
        let code: Vec<_> = qualifiers::split(inside).filter_map(qualifiers::code).collect();
        self.source.is_opaque |= !code.is_empty() || inside.contains('$');
        let runs: String = code.iter().map(|code| format!("$({code})")).collect();
        self.source.replace(length, &(escaped(group) + &runs));
    }

    fn pattern(&mut self, length: usize) {
        self.source.mark(Construct::GlobGroup, length);
        self.source.replace(length, &escaped(&self.rest()[..length]));
    }
}

fn escaped(text: &str) -> String {
    format!("'{}'", text.replace('\'', ""))
}

/// The length up to and with the bracket that closes the one which `text` starts with.
fn balanced(text: &str) -> usize {
    let (opener, closer) = if text.starts_with('{') { ('{', '}') } else { ('(', ')') };
    let (mut depth, mut chars) = (0, text.char_indices());
    while let Some((at, c)) = chars.next() {
        depth += i32::from(c == opener) - i32::from(c == closer);
        match c {
            '\\' => _ = chars.next(),
            '\'' => _ = chars.find(|(_, c)| *c == '\''),
            _ if depth == 0 => return at + c.len_utf8(),
            _ => {}
        }
    }
    text.len()
}

/// The length of the `<1-20>` that `text` starts with.
fn number_range(text: &str) -> Option<usize> {
    let digits = |c: char| c.is_ascii_digit();
    let upper = text.strip_prefix('<')?.trim_start_matches(digits).strip_prefix('-')?;
    Some(text.len() - upper.trim_start_matches(digits).strip_prefix('>')?.len())
}

fn is_plain_index(index: &str) -> bool {
    index.chars().all(|c| c.is_ascii_digit() || "@*,-".contains(c))
}

/// Some flags evaluate the value, `::=` assigns, and subscripts and offsets are arithmetic.
fn may_evaluate(body: &str) -> bool {
    let mut flags = body.split('(').skip(1).filter_map(|rest| rest.split(')').next());
    let mut indexes = body.split('[').skip(1).filter_map(|rest| rest.split(']').next());
    body.contains(['~', '`'])
        || body.contains(":=")
        || body.contains(":$")
        || flags.any(|flags| flags.contains(['e', 'P', '%', '#']))
        || !indexes.all(is_plain_index)
}
