//! The `man` macros, and those that the common generators of pages add to them.

use super::Reader;
use crate::manual::lines::{Kind, PLACEHOLDER};

impl Reader {
    pub(super) fn man_macro(&mut self, name: &str, arguments: &[String]) {
        match name {
            "SH" => self.start_heading(Kind::Section, arguments),
            "SS" => self.start_heading(Kind::Subsection, arguments),
            "TP" | "TQ" => self.start_tag(),
            "IP" => self.indented_paragraph(arguments.first().map_or("", String::as_str)),
            "PP" | "P" | "LP" | "HP" | "YS" => {
                self.end_paragraph();
                self.in_description = false;
            }
            "Sp" => self.end_paragraph(),
            "RS" | "INDENT" => self.open_block(),
            "RE" | "UNINDENT" => self.close_block(),
            "SY" => {
                self.end_paragraph();
                self.add(&arguments.join(" "));
            }
            "OP" => self.add(&format!("[{}]", arguments.join(" "))),
            "MR" => self.add(&format!(
                "{}({})",
                arguments.first().map_or("", |name| name),
                arguments.get(1).map_or("", |section| section)
            )),
            "B" | "SM" | "SB" | "FN" | "URL" | "MTO" => self.in_fonts("B", &[arguments.join(" ")]),
            "I" => self.in_fonts("I", &[arguments.join(" ")]),
            "BI" | "BR" | "IB" | "IR" | "RB" | "RI" => self.in_fonts(name, arguments),
            _ => {}
        }
    }

    fn indented_paragraph(&mut self, tag: &str) {
        self.start_tag();
        self.add(tag);
        let is_bullet =
            self.paragraph.trim_matches([' ', PLACEHOLDER, '•', '○', '·', '*']).is_empty();
        if is_bullet {
            self.paragraph.clear();
        }
        self.end_paragraph();
    }

    /// Sets the pieces side by side, in each of the fonts by turns.
    fn in_fonts(&mut self, fonts: &str, pieces: &[String]) {
        if pieces.iter().all(String::is_empty) {
            return;
        }
        let set = pieces
            .iter()
            .zip(fonts.chars().cycle())
            .map(|(piece, font)| format!("\\f{font}{piece}"));
        self.add(&set.collect::<String>());
        self.end_input_line();
    }
}
