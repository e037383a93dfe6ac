//! The `mdoc` macros of the BSDs, macOS, OpenSSH and tmux.

use super::Reader;
use crate::manual::lines::Kind;
use crate::text::lists;

const BLOCKS: &str = "Sh Ss Pp Lp Bl El It Bd Ed D1 Dl Nd Sm Dd Dt Os Bk Ek Tg Ex Rs Re";
/// These only choose a font.
const FONTS: &str =
    "Cm Ic Li Em Sy Dv Er Ev No Pa Va Tn Ad An Lk Mt Ms Sx Fn Fa Ft Cd St Ux Bx Ox Nx Fx Ta";
const SPECIAL: &str = "Fl Ar Nm Xr Ns Pf Ap Xo Xc";
/// What encloses the rest of a line, what opens, and what closes, with their marks.
const ENCLOSURES: [(&str, &str, &str, &str, &str); 9] = [
    ("Op", "Oo", "Oc", "[", "]"),
    ("Bq", "Bo", "Bc", "[", "]"),
    ("Pq", "Po", "Pc", "(", ")"),
    ("Brq", "Bro", "Brc", "{", "}"),
    ("Aq", "Ao", "Ac", "<", ">"),
    ("Dq", "Do", "Dc", "\"", "\""),
    ("Qq", "Qo", "Qc", "\"", "\""),
    ("Sq", "So", "Sc", "'", "'"),
    ("Ql", "", "", "'", "'"),
];

#[derive(Default)]
pub struct State {
    /// The page's own name, for which a bare `Nm` stands.
    name: String,
    /// A tag goes on until `Xc`.
    pub is_extended: bool,
    /// `Sm off`.
    is_spaceless: bool,
    in_synopsis: bool,
}

fn is_callable(name: &str) -> bool {
    let encloses = |(line, open, close, ..): &(&str, &str, &str, &str, &str)| {
        [*line, open, close].contains(&name)
    };
    matches!(name.len(), 2 | 3)
        && (lists(FONTS, name) || lists(SPECIAL, name) || ENCLOSURES.iter().any(encloses))
}

pub fn is_macro(name: &str) -> bool {
    name.ends_with(|c: char| !c.is_ascii_uppercase()) && (lists(BLOCKS, name) || is_callable(name))
}

fn is_closing_mark(word: &str) -> bool {
    matches!(word, "." | "," | ":" | ";" | ")" | "]" | "?" | "!")
}

impl Reader {
    pub(super) fn mdoc_macro(&mut self, name: &str, arguments: &[String]) {
        let words: Vec<_> = arguments.iter().map(String::as_str).collect();
        match name {
            "Sh" => {
                self.mdoc.in_synopsis = words == ["SYNOPSIS"];
                self.start_heading(Kind::Section, arguments);
            }
            "Ss" => self.start_heading(Kind::Subsection, arguments),
            "Pp" | "Lp" => self.end_paragraph(),
            "Bl" => self.open_block(),
            "El" => self.close_block(),
            "Bd" | "Ed" => {
                self.end_paragraph();
                self.is_verbatim = words.contains(&"-literal") || words.contains(&"-unfilled");
            }
            "It" => {
                self.start_tag();
                self.inline(&words);
                if !self.mdoc.is_extended {
                    self.end_paragraph();
                }
            }
            "D1" | "Dl" => {
                self.end_paragraph();
                self.inline(&words);
                self.end_paragraph();
            }
            "Nd" => self.add(&format!("- {}", words.join(" "))),
            "Sm" => (self.mdoc.is_spaceless, self.joins) = (words == ["off"], false),
            _ if is_callable(name) => {
                if name == "Nm" && self.mdoc.in_synopsis {
                    self.end_paragraph();
                }
                self.inline(&[&[name], words.as_slice()].concat());
                self.joins &= name != "Xc";
                self.end_input_line();
            }
            _ => {}
        }
    }

    fn inline(&mut self, words: &[&str]) {
        let punctuation = words.iter().rev().take_while(|word| is_closing_mark(word)).count();
        let (words, punctuation) = words.split_at(words.len() - punctuation);
        let (mut closers, mut current) = (Vec::new(), "No");
        for (at, word) in words.iter().copied().enumerate() {
            let next = words
                .get(at + 1)
                .copied()
                .filter(|next| !is_callable(next) && !is_closing_mark(next));
            if !is_callable(word) {
                self.mdoc_word(current, word, at > 0 && words[at - 1] == current);
                continue;
            }
            current = word;
            match word {
                "Ns" => self.joins = true,
                "Ap" => self.attach("'", true),
                "Xo" | "Xc" => self.mdoc.is_extended = word == "Xo",
                "Fl" if next.is_none() => {
                    self.put("-");
                    self.joins |= words.get(at + 1) == Some(&"Fl");
                }
                "Ar" if next.is_none() => self.put("\\fIfile ..."),
                "Nm" if next.is_none() => self.put(&self.mdoc.name.clone()),
                "Nm" if self.mdoc.name.is_empty() => {
                    self.mdoc.name = next.unwrap_or_default().chars().take(64).collect()
                }
                _ => {}
            }
            for (line, open, close, opener, closer) in ENCLOSURES {
                if word == line || word == open {
                    self.put(opener);
                    self.joins = true;
                    closers.extend((word == line).then_some(closer));
                } else if word == close {
                    self.attach(closer, false);
                }
            }
        }
        closers.iter().rev().chain(punctuation).for_each(|mark| self.attach(mark, false));
    }

    fn mdoc_word(&mut self, of_macro: &str, word: &str, is_first: bool) {
        match of_macro {
            _ if is_closing_mark(word) => self.attach(word, false),
            _ if word == "(" || word == "[" || (of_macro == "Pf" && is_first) => {
                self.put(word);
                self.joins = true;
            }
            "Fl" if word != "|" => self.put(&format!("-{word}")),
            "Ar" => self.put(&format!("\\fI{word}")),
            "Xr" if !is_first => self.attach(&format!("({word})"), false),
            _ => self.put(word),
        }
    }

    fn put(&mut self, text: &str) {
        self.add(text);
        self.joins |= self.mdoc.is_spaceless;
    }

    fn attach(&mut self, text: &str, joins_next: bool) {
        self.joins = true;
        self.put(text);
        self.joins |= joins_next;
    }
}
