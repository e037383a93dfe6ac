//! The facts on one program, or on one of its subcommands, from the files in `spec/`.

use std::ops::Range;

use super::shipped::SPEC;
use super::{Role, Trait};
use crate::text::entries::entries;
use crate::text::wildcard::fits_any;

/// A name at the head of a block. Each field is a part of `SPEC`.
#[derive(Debug)]
struct Listing {
    name: Range<usize>,
    /// The first of the names in `sed|gsed`.
    usual_name: Range<usize>,
    block: Range<usize>,
}

/// In the order of the names. `build/programs.rs` writes it.
static LISTINGS: &[Listing] = &include!(concat!(env!("OUT_DIR"), "/programs.rs"));

fn part(bytes: &Range<usize>) -> &'static str {
    &SPEC[bytes.clone()]
}

fn listings(name: &str) -> &'static [Listing] {
    let from = &LISTINGS[LISTINGS.partition_point(|listing| part(&listing.name) < name)..];
    &from[..from.iter().take_while(|listing| part(&listing.name) == name).count()]
}

/// What follows an option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Takes {
    #[default]
    Nothing,
    /// A value may, but only in the same word.
    Attached,
    Values(usize),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct KnownOption {
    /// All its spellings, as in `-m|--mode`.
    pub names: &'static str,
    pub takes: Takes,
    /// That of its value.
    pub role: Role,
}

impl KnownOption {
    pub(super) fn parse(written: &'static str) -> Self {
        let (names, rest) = written.split_at(written.find(['=', '?']).unwrap_or(written.len()));
        let role = rest.trim_start_matches(['=', '?']);
        let takes = match rest.len() - role.len() {
            0 => Takes::Nothing,
            _ if rest.starts_with('?') => Takes::Attached,
            count => Takes::Values(count),
        };
        Self { names, takes, role: Role::named(role).unwrap_or(Role::Text) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// Such as `git`, or `git-stash` for its subcommand.
    pub name: String,
    listings: &'static [Listing],
    traits: Vec<Trait>,
}

impl Spec {
    /// For a name that no block has, it is empty.
    pub fn of(name: &str) -> Self {
        let mut others = listings(name).iter().map(|listing| part(&listing.usual_name));
        let name = others.find(|usual| *usual != name).unwrap_or(name);
        let spec = Self { name: name.to_owned(), listings: listings(name), traits: Vec::new() };
        Self { traits: spec.words("is").filter_map(Trait::named).collect(), ..spec }
    }

    /// That of a program's file, whose name may end in a version.
    pub fn of_program(name: &str) -> Self {
        let bare = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
        let versioned = (bare != name).then(|| Self::of(bare));
        versioned.filter(|spec| spec.is(Trait::Versioned)).unwrap_or_else(|| Self::of(name))
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn lines(&self, key: &'static str) -> impl Iterator<Item = &'static str> + use<> {
        let lines = self.listings.iter().flat_map(|listing| entries(part(&listing.block)));
        lines.filter(move |(own, _)| *own == key).map(|(_, text)| text)
    }

    /// The words of all its lines with this key.
    pub fn words(&self, key: &'static str) -> impl Iterator<Item = &'static str> + use<> {
        self.lines(key).flat_map(str::split_ascii_whitespace)
    }

    /// Among words that are written `name=value`, the value for `name`. A bare name has an empty one.
    pub fn value(&self, key: &'static str, name: &str) -> Option<&'static str> {
        let mut pairs = self.words(key).map(|word| word.split_once('=').unwrap_or((word, "")));
        pairs.find(|(listed, _)| *listed == name).map(|(_, value)| value)
    }

    pub fn subcommands(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.words("usual").chain(self.words("commands"))
    }

    pub(super) fn option(&self, name: &str) -> Option<KnownOption> {
        let names_it = |written: &&str| {
            fits_any(&written[..written.find(['=', '?']).unwrap_or(written.len())], name)
        };
        self.words("option").find(names_it).map(KnownOption::parse)
    }

    /// The names of its options that start with two dashes.
    pub fn long_options(&self) -> impl Iterator<Item = &'static str> + use<> {
        let names = self.words("option").flat_map(|it| KnownOption::parse(it).names.split('|'));
        names.filter(|name| name.starts_with("--") && !name.contains('*'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::{Call, Kind};
    use crate::text::entries::assert_keys;

    #[test]
    fn every_key_trait_and_role_exists() {
        let keys = "is option operands with dashed ends spares usual commands same takes undashed \
            rewrites borrows unlisted help settings try";
        assert_keys(&[SPEC], "program", keys);
        for (key, text) in entries(SPEC) {
            let said = text.split_once("=>").map_or(text, |(_, roles)| roles);
            for word in said.split_whitespace() {
                let role = word.rsplit(['=', '?']).next().unwrap().trim_end_matches("...");
                let exists = match key {
                    "is" => Trait::named(word).is_some(),
                    "option" if role == word => word.starts_with(['-', '+']),
                    "option" | "operands" | "with" => {
                        ["", "--"].contains(&role) || Role::named(role).is_some()
                    }
                    _ => true,
                };
                assert!(exists, "`{word}` in `{key} {text}`");
            }
        }
    }

    /// An example shows each argument whose role is known, and the subcommands.
    #[test]
    fn each_example_is_read_as_it_says() {
        let mut wrong = Vec::new();
        for (_, example) in entries(SPEC).filter(|(key, _)| *key == "try") {
            let (line, wanted) = example.split_once(" => ").unwrap();
            let call = Call::read(shlex::split(line).unwrap());
            let told = call.arguments.iter().filter_map(|it| match (it.kind, it.role) {
                (Kind::Subcommand, _) => Some(it.text.clone()),
                (_, Role::Any | Role::Text) => None,
                (_, role) => Some(format!("{role:?} {}", it.value()).to_lowercase()),
            });
            let told = told.reduce(|all, next| all + ", " + &next).unwrap_or("nothing".into());
            wrong.extend((told != wanted).then(|| format!("{example}, but got {told}")));
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}
