//! The types of slots: what each takes from a request, and how that is written into a command.

use std::path::Path;

use super::known;
use super::request::{Token, USUAL_FOLDERS, is_word};
use crate::os::paths;
use crate::text::lists;
use crate::text::terms::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Path,
    /// A path that is not plainly a folder's.
    File,
    /// A file that is not plainly a picture, an archive or the like.
    TextFile,
    /// A path that is not plainly a file's.
    Folder,
    /// A file's name or a pattern for it, with no folder.
    Filename,
    Glob,
    Extension,
    Number,
    Size,
    Age,
    Port,
    Mode,
    Host,
    Url,
    User,
    Name,
    /// `host:path`, as scp and rsync take it.
    Remote,
    /// A name that needs no word beside it to say what it is, since it is known as such.
    Service,
    Branch,
    Text,
}

pub const TYPES: [(&str, Type); 20] = [
    ("path", Type::Path),
    ("file", Type::File),
    ("textfile", Type::TextFile),
    ("folder", Type::Folder),
    ("filename", Type::Filename),
    ("glob", Type::Glob),
    ("extension", Type::Extension),
    ("number", Type::Number),
    ("size", Type::Size),
    ("age", Type::Age),
    ("port", Type::Port),
    ("mode", Type::Mode),
    ("host", Type::Host),
    ("url", Type::Url),
    ("user", Type::User),
    ("name", Type::Name),
    ("remote", Type::Remote),
    ("service", Type::Service),
    ("branch", Type::Branch),
    ("text", Type::Text),
];

const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen twenty";
const ORDINALS: &str = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth";
/// "MB" is what xchat itself prints. A lone letter is what `find` and `ls -h` mean by it.
const SIZE_UNITS: [(&str, u64); 9] = [
    ("b byte bytes", 1),
    ("kb kilobyte kilobytes", 1000),
    ("mb meg megs megabyte megabytes", 1_000_000),
    ("gb gig gigs gigabyte gigabytes", 1_000_000_000),
    ("tb terabyte terabytes", 1_000_000_000_000),
    ("k kib", 1 << 10),
    ("m mib", 1 << 20),
    ("g gib", 1 << 30),
    ("t tib", 1 << 40),
];
const AGE_UNITS: [(&str, u64); 7] = [
    ("second seconds sec secs s", 1),
    ("minute minutes min mins", 60),
    ("hour hours hr hrs h", 3600),
    ("day days d", DAY),
    ("week weeks w", 7 * DAY),
    ("month months", 30 * DAY),
    ("year years", 365 * DAY),
];
const DAY: u64 = 86_400;
/// Those that are taken for an extension even with no dot.
const EXTENSIONS: &str = "txt log md csv tsv json xml yaml yml toml ini conf cfg html htm css js jsx ts tsx php py pyc rb \
    pl sh c h cpp cc hpp java class jar go rs sql pdf doc docx xls xlsx ppt odt jpg jpeg png gif svg bmp webp mp3 wav \
    flac ogg mp4 mkv avi mov zip gz tgz bz2 xz tar iso deb rpm bak tmp swp orig dat exe dll so o tex";

pub const NOT_TEXT: &str = "pdf doc docx xls xlsx ppt pptx odt jpg jpeg png gif bmp webp mp3 wav flac ogg mp4 mkv avi mov \
    zip gz tgz bz2 xz zst tar 7z rar jar iso deb rpm exe dll so o pyc class";
/// A name that ends so is a host's, unless there is such a file.
const DOMAINS: &str = "com net org edu gov io";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub kind: Type,
    pub text: String,
    /// Bytes of a size, or seconds of an age.
    amount: u64,
}

/// A value, and how it stood in the request.
pub struct Found {
    pub value: Value,
    pub length: usize,
    /// It is a mere word, which only its neighbours can show to be a value.
    pub is_bare: bool,
}

impl Type {
    pub fn named(name: &str) -> Option<Self> {
        TYPES.iter().find(|(known, _)| *known == name).map(|(_, kind)| *kind)
    }

    pub fn name(self) -> &'static str {
        TYPES.iter().find(|(_, kind)| *kind == self).map_or("", |(name, _)| name)
    }

    pub fn is_path(self) -> bool {
        matches!(self, Self::Path | Self::Folder) || self.is_file()
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::File | Self::TextFile)
    }

    /// Whether `{slot.form}` means anything for this type.
    pub fn has_form(self, form: &str) -> bool {
        self.value("", 0).in_form(form).is_some()
    }

    /// The value that `tokens` start with.
    pub fn read(self, tokens: &[Token]) -> Option<Found> {
        let token = tokens.first().filter(|token| !token.is_sentence)?;
        let (text, is_quoted) = (token.text.as_str(), token.is_quoted);
        let is_bare = !is_quoted && (is_word(text) || token.concept.is_some());
        let is_plain = token.is_guess || token.class.is_none_or(|class| class == Class::Plain);
        let is_free = !is_bare || (is_plain && !token.is_translated);
        let value = match self {
            Self::Size => return measure(self, tokens, &SIZE_UNITS),
            Self::Age => return measure(self, tokens, &AGE_UNITS),
            Self::Number => {
                return Some(Found {
                    value: self.value(&number(text)?, 0),
                    length: 1,
                    is_bare: false,
                });
            }
            Self::Extension if is_bare => {
                let lower = Some(text.to_lowercase()).filter(|lower| lists(EXTENSIONS, lower))?;
                return Some(Found { value: self.value(&lower, 0), length: 1, is_bare: false });
            }
            Self::Path | Self::Folder
                if !is_quoted
                    && tokens.get(1).is_some_and(|next| {
                        lists("directory folder dir", &next.text.to_lowercase())
                    })
                    && lists("home root", text) =>
            {
                return Some(Found {
                    value: self.value(if text == "home" { "~" } else { "/" }, 0),
                    length: 2,
                    is_bare: false,
                });
            }
            Self::Service | Self::Branch if !token.is_translated => {
                return Some(Found { value: self.accept(text, false)?, length: 1, is_bare: false });
            }
            _ if !is_free => return None,
            Self::Path | Self::Folder
                if lists(USUAL_FOLDERS, text) && !Path::new(text).exists() =>
            {
                self.value(&format!("~/{text}"), 0)
            }
            // Between quotes it may be the home folder, or a folder that was made by mistake.
            _ if self.is_path() && is_quoted && text == "~" => return None,
            _ => self.accept(text, is_quoted)?,
        };
        Some(Found { value, length: 1, is_bare })
    }

    /// Text as a value of this type, if it can be one.
    pub fn accept(self, text: &str, is_quoted: bool) -> Option<Value> {
        let has_wildcard = text.contains(['*', '?', '[']);
        let is_one_word = !text.contains(char::is_whitespace);
        let is_numeric = text.parse::<f64>().is_ok()
            || (text.starts_with(|c: char| c.is_ascii_digit())
                && !text.contains(['.', '/', '-', '_', ':']));
        let ending = text.rsplit_once('.').map_or(String::new(), |(_, end)| end.to_lowercase());
        let is_remote = text.split_once(':').is_some_and(|(host, path)| {
            Self::Host.accept(host, false).is_some() && !path.starts_with("//")
        });
        // A list, a variable, another user's home or a host would be quoted into a name that nobody meant.
        let is_doubtful = || {
            let looks_so = text.starts_with('$')
                || (text.starts_with('~') && text != "~" && !text.starts_with("~/"))
                || (!is_quoted && (is_remote || text.contains(['{', ',', ';'])))
                || (!is_quoted && !text.contains('/') && lists(DOMAINS, &ending));
            looks_so && !Path::new(text).exists()
        };
        let is_path = !text.contains("://")
            && !has_wildcard
            && !is_doubtful()
            && (is_quoted || !(is_numeric || text.contains(['$', '@', '=', '|', '<', '>'])));
        let extension = text.trim_start_matches('*').strip_prefix('.').filter(|rest| {
            !rest.is_empty() && rest.chars().all(|c| c.is_ascii_alphanumeric() || c == '.')
        });
        let is_name = |also: &str| {
            text.chars().all(|c| c.is_alphanumeric() || "._-".contains(c) || also.contains(c))
        };
        let fits = match self {
            Self::Path => {
                is_path && !extension.is_some_and(|extension| lists(EXTENSIONS, extension))
            }
            Self::File => {
                Self::Path.accept(text, is_quoted).is_some()
                    && !text.ends_with('/')
                    && !paths::expand_home(text).is_dir()
            }
            Self::TextFile => {
                Self::File.accept(text, is_quoted).is_some() && !lists(NOT_TEXT, &ending)
            }
            Self::Folder => {
                is_path
                    && (paths::expand_home(text).is_dir()
                        || (Path::new(text).extension().is_none() && extension.is_none()))
            }
            Self::Filename => {
                !text.contains(['/', '[', '?']) && text != "*" && (is_quoted || !is_numeric)
            }
            // The brackets of `a[1].txt` are more likely part of a name.
            Self::Glob => text.contains(['*', '?']) && !text.contains('/'),
            Self::Extension => return extension.map(|extension| self.value(extension, 0)),
            Self::Port => text.parse::<u16>().is_ok(),
            Self::Mode => {
                let is_octal =
                    (3..=4).contains(&text.len()) && text.chars().all(|c| ('0'..='7').contains(&c));
                is_octal
                    || (text.contains(['+', '=', '-'])
                        && text.chars().all(|c| "ugoarwxXst+-=,".contains(c)))
            }
            Self::Host => {
                let has_path = text
                    .split_once(':')
                    .is_some_and(|(_, rest)| !rest.contains(':') && rest.parse::<u16>().is_err());
                is_name("@:") && !is_numeric && !has_path
            }
            Self::Url => is_one_word && (text.contains("://") || text.starts_with("www.")),
            Self::User => is_name(":") && !is_numeric && !text.contains('.'),
            Self::Name => {
                is_name("/:@+~^")
                    && !lists("txt deb rpm", &ending)
                    && !text.starts_with(['/', '~', '.'])
                    && (is_quoted || !text.chars().all(|c| c.is_ascii_digit()))
            }
            Self::Remote => is_remote && Self::Host.accept(text, false).is_none(),
            Self::Service => is_name("@") && (is_quoted || known::is_service(text)),
            Self::Branch => is_name("/") && (is_quoted || known::is_branch(text)),
            Self::Text => {
                let names_file = lists(EXTENSIONS, &ending);
                is_quoted || !(text.contains('/') || has_wildcard || is_numeric || names_file)
            }
            Self::Number => return number(text).map(|number| self.value(&number, 0)),
            Self::Size | Self::Age => {
                let token = |text: &str| Token { text: text.to_owned(), ..Token::default() };
                let tokens: Vec<_> = text.split_whitespace().map(token).collect();
                return self
                    .read(&tokens)
                    .filter(|found| found.length == tokens.len())
                    .map(|found| found.value);
            }
        };
        // A program would take it for an option.
        (fits && !text.is_empty() && !text.starts_with('-') && !text.contains(char::is_control))
            .then(|| self.value(text, 0))
    }

    fn value(self, text: &str, amount: u64) -> Value {
        Value { kind: self, text: text.to_owned(), amount }
    }
}

/// Whether a word is a number, a unit or an extension.
pub fn is_value_word(word: &str) -> bool {
    let units = SIZE_UNITS.iter().chain(&AGE_UNITS).map(|(names, _)| *names);
    [NUMBERS, ORDINALS, EXTENSIONS].into_iter().chain(units).any(|words| lists(words, word))
}

fn number(text: &str) -> Option<String> {
    let lower = text.to_lowercase();
    let spelt = [NUMBERS, ORDINALS]
        .iter()
        .find_map(|words| words.split_whitespace().position(|word| word == lower));
    let digits = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|ending| lower.strip_suffix(ending))
        .unwrap_or(&lower);
    spelt.map(|number| number.to_string()).or_else(|| {
        digits.parse::<u64>().is_ok().then(|| digits.trim_start_matches('+').to_owned())
    })
}

/// `100MB`, `1.5 GB`, `two days`, or for an age a lone `week`.
fn measure(kind: Type, tokens: &[Token], units: &[(&str, u64)]) -> Option<Found> {
    let first = tokens.first()?.text.to_lowercase();
    let unit_of =
        |word: &str| units.iter().find(|(names, _)| lists(names, word)).map(|(_, unit)| *unit);
    let (digits, attached) = first
        .split_at(first.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(first.len()));
    let next_unit = || unit_of(&tokens.get(1)?.text.to_lowercase());
    let (count, unit, length) = match unit_of(attached.trim_start_matches('-')) {
        Some(unit) if !digits.is_empty() => (digits.parse().ok()?, unit, 1),
        Some(unit) if kind == Type::Age && attached.len() > 2 && !attached.ends_with('s') => {
            (1.0, unit, 1)
        }
        _ => (
            first
                .parse::<f64>()
                .ok()
                .or_else(|| number(&first).filter(|_| !lists(ORDINALS, &first))?.parse().ok())?,
            next_unit()?,
            2,
        ),
    };
    let amount = Some((count * unit as f64).round()).filter(|it| (0.0..1e18).contains(it))? as u64;
    let text = match kind {
        // A recipe's `{size}` is for programs that know only the lone letters.
        Type::Size if unit.is_multiple_of(1000) => {
            with_letter((count * 1024_f64.powi(unit.ilog(1000).cast_signed())) as u64)
        }
        Type::Size => with_letter(amount),
        _ => {
            let units = [(" days", DAY), (" hours", 3600), (" minutes", 60)];
            let whole = units.into_iter().find(|(_, unit)| amount.is_multiple_of(*unit));
            let (name, unit) = whole.unwrap_or((" seconds", 1));
            format!("{}{name}", amount / unit)
        }
    };
    Some(Found { value: kind.value(&text, amount), length, is_bare: false })
}

/// `100M`, or a plain number where no letter is exact.
fn with_letter(bytes: u64) -> String {
    let units = [("G", 1 << 30), ("M", 1 << 20), ("k", 1 << 10)];
    let whole = units.into_iter().find(|(_, unit)| bytes > 0 && bytes.is_multiple_of(*unit));
    let (letter, unit) = whole.unwrap_or(("", 1));
    format!("{}{letter}", bytes / unit)
}

impl Value {
    /// The value as `{slot.form}` asks for it. `None` if it has no such form, as 90 minutes has no days.
    pub fn in_form(&self, form: &str) -> Option<String> {
        let whole =
            |unit| self.amount.is_multiple_of(unit).then(|| (self.amount / unit).to_string());
        let escaped = |special: &str| {
            self.text
                .chars()
                .flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c]))
                .collect()
        };
        match (self.kind, form) {
            (_, "") => Some(self.text.clone()),
            (Type::Size, "bytes") | (Type::Age, "seconds") => whole(1),
            (Type::Size, "find")
                if self.text == with_letter(self.amount)
                    && !self.text.ends_with(char::is_numeric) =>
            {
                Some(self.text.clone())
            }
            (Type::Size, "find") => Some(format!("{}c", self.amount)),
            (Type::Age, "days") => whole(DAY),
            (Type::Age, "minutes") => whole(60),
            (kind, "stem") if kind.is_path() => {
                Some(Path::new(&self.text).with_extension("").to_string_lossy().into())
            }
            (_, "regex") => Some(escaped("\\/.*[]^$")),
            (_, "replacement") => Some(escaped("\\/&")),
            _ => None,
        }
    }
}
