//! What the first characters of a line make of it.

/// A line that is still undecided after so much is plain text.
const HELD_BYTES: usize = 256;
/// With longer numbers or more marks, a narrow window would have no room left for the text.
const MOST_DIGITS: usize = 4;
const MOST_MARKS: usize = 4;
const TAB_STOP: usize = 4;

#[derive(PartialEq, Eq)]
pub enum Mark {
    Quote,
    /// A bullet or number as written, and a task's box.
    Item(String, Option<&'static str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    Blank,
    Rule,
    Fence,
    Heading(usize),
    Row,
    /// Text whose first backslash is there only to keep it from being one of the others.
    Escaped,
    Text,
}

pub struct Opening {
    /// Each with the column that it stands in.
    pub marks: Vec<(usize, Mark)>,
    pub body: Body,
    /// Where the body starts: in columns, and in bytes.
    pub column: usize,
    pub length: usize,
}

impl Opening {
    /// `None` while more of the line could change the answer.
    pub fn of(line: &str, has_ended: bool, follows_quote: bool) -> Option<Self> {
        let mut opening = Self { marks: Vec::new(), body: Body::Text, column: 0, length: 0 };
        loop {
            let rest = line[opening.length..].trim_start_matches(is_blank);
            opening.advance(&line[opening.length..line.len() - rest.len()]);
            if !has_ended && is_undecided(rest) {
                return (line.len() > HELD_BYTES).then_some(opening);
            }
            let body = body(rest);
            let has_room = body == Body::Text && opening.marks.len() < MOST_MARKS;
            let Some((mark, length)) = mark(rest, follows_quote).filter(|_| has_room) else {
                return Some(Self { body, ..opening });
            };
            opening.marks.push((opening.column, mark));
            opening.advance(&rest[..length]);
        }
    }

    pub fn starts_item(&self) -> bool {
        self.marks.iter().any(|(_, mark)| *mark != Mark::Quote)
    }

    fn advance(&mut self, text: &str) {
        self.column = text.chars().fold(self.column, column_after);
        self.length += text.len();
    }
}

pub fn is_blank(c: char) -> bool {
    c == ' ' || c == '\t'
}

pub fn column_after(column: usize, c: char) -> usize {
    if c == '\t' { (column / TAB_STOP + 1) * TAB_STOP } else { column + 1 }
}

/// How many times over the text starts with this ASCII character.
pub fn run_of(c: char, text: &str) -> usize {
    text.len() - text.trim_start_matches(c).len()
}

fn after_number(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (1..=MOST_DIGITS).contains(&(text.len() - rest.len())).then_some(rest)
}

fn is_undecided(text: &str) -> bool {
    let may_be_task = |rest: &str| {
        [" [ ] ", " [x] ", " [X] "].iter().any(|task| task.starts_with(rest) && *task != rest)
    };
    match text.chars().next() {
        None => true,
        Some(c @ ('-' | '*' | '_')) if is_all(c, text) => true,
        Some('-' | '*' | '+') => may_be_task(&text[1..]),
        Some(c @ ('`' | '~')) => run_of(c, text) == text.len() || is_fence(text),
        Some(c @ ('#' | '>')) => is_all(c, text),
        Some('\\') => text == "\\" || text == "\\*",
        Some(_) => after_number(text).is_some_and(|rest| {
            ["", "\\", "\\."].contains(&rest)
                || rest.strip_prefix(['.', ')']).is_some_and(may_be_task)
        }),
    }
}

fn is_all(mark: char, text: &str) -> bool {
    text.chars().all(|c| c == mark || is_blank(c))
}

fn is_fence(text: &str) -> bool {
    let label = |c| Some(run_of(c, text)).filter(|run| *run >= 3).map(|run| text[run..].trim());
    // Compilers underline with tildes and carets.
    label('`').is_some_and(|label| !label.contains('`'))
        || label('~').is_some_and(|label| !label.contains(['~', '^']))
}

fn body(text: &str) -> Body {
    let hashes = run_of('#', text);
    match text.chars().next() {
        None => Body::Blank,
        // The schedule of a crontab.
        _ if text.trim_end() == "* * * * *" => Body::Text,
        Some(c @ ('-' | '*' | '_')) if is_all(c, text) && text.matches(c).count() >= 3 => {
            Body::Rule
        }
        Some('#') if hashes <= 6 && text[hashes..].starts_with(' ') && !is_all('#', text) => {
            Body::Heading(hashes)
        }
        Some('|') => Body::Row,
        Some('\\') if text[1..].starts_with(['#', '>', '-', '+']) => Body::Escaped,
        _ if text.starts_with("\\* ") => Body::Escaped,
        _ if after_number(text).is_some_and(|rest| rest.starts_with("\\. ")) => Body::Escaped,
        _ if is_fence(text) => Body::Fence,
        _ => Body::Text,
    }
}

/// The mark that the text starts with, and its length.
fn mark(text: &str, follows_quote: bool) -> Option<(Mark, usize)> {
    if let Some(rest) = text.strip_prefix('>') {
        // `>file`, `>> file` and `>>> 1 + 1` are not quotes.
        let rest = if follows_quote { rest.trim_start_matches('>') } else { rest };
        return rest.chars().next().is_none_or(is_blank).then_some((Mark::Quote, 1));
    }
    // The start of a crontab's line.
    if text.starts_with("* * ") || text.starts_with("* */") {
        return None;
    }
    let rest = text
        .strip_prefix(['-', '*', '+'])
        .or_else(|| after_number(text)?.strip_prefix(['.', ')']))
        .filter(|rest| rest.starts_with(is_blank))?;
    let label = &text[..text.len() - rest.len()];
    let task = ["[ ] ", "[x] ", "[X] "].into_iter().find(|task| rest[1..].starts_with(task));
    Some((Mark::Item(label.to_owned(), task), label.len() + 1 + task.map_or(0, str::len)))
}
