//! Solved requests, and which of them are so close to a new one that a model should see them.

use std::ffi::OsStr;
use std::path::Path;

use foldhash::HashMap;

use crate::syntax::Dialect;
use crate::text::entries::blocks;
use crate::text::is_cjk;
use crate::text::terms::{self, Reader, Term};
use crate::text::wildcard::fits_listed;

const GENERAL: [&str; 6] = [
    include_str!("examples/basics.examples"),
    include_str!("examples/files.examples"),
    include_str!("examples/trees.examples"),
    include_str!("examples/text.examples"),
    include_str!("examples/pipelines.examples"),
    include_str!("examples/system.examples"),
];
/// "Which files differ" is no request about git, however like one it is. So these are shown only for
/// a request that has a word of their own trade.
const TRADES: [&str; 4] = [
    include_str!("examples/git.examples"),
    include_str!("examples/containers.examples"),
    include_str!("examples/remote.examples"),
    include_str!("examples/media.examples"),
];
/// The least share of a word's uses that makes it a trade's own.
const OWN_SHARE: f64 = 0.6;
/// What a general example is still worth for a request that has such a word.
const LAY: f64 = 0.8;
/// The words of a path are mere names, unless every system has it.
const SYSTEM_PATHS: &str = "/etc* /var* /proc* /dev* /sys/* ~/.*";
/// Each takes a processor about a second to read.
const MOST_SHOWN: usize = 2;
/// The least likeness of an example that is shown, from 0 to 1.
const CLOSE: f64 = 0.28;
/// What a term is still worth once an earlier example has it.
const COVERED: f64 = 0.5;
/// A word that stands in so many requests is part of the language, and no name.
const COMMON: usize = 4;

struct Example {
    request: String,
    command: String,
    terms: Vec<Term>,
    /// The same, with those of its other wordings and of its command.
    related: Vec<Term>,
    /// Its place in [`TRADES`].
    trade: Option<usize>,
}

pub struct Examples {
    all: Vec<Example>,
    /// How many examples have each term in their request.
    holders: HashMap<Term, usize>,
    reader: std::cell::RefCell<Reader>,
}

impl Examples {
    /// The user's `own` come first, and so win a tie.
    pub fn new(own: Vec<(String, String)>, dialect: Dialect, is_bsd: bool) -> Self {
        let mut examples =
            Self { all: Vec::new(), holders: HashMap::default(), reader: Reader::new().into() };
        own.iter().for_each(|(request, command)| examples.add(&[request], command, None));
        let trades = TRADES.into_iter().enumerate().map(|(trade, file)| (file, Some(trade)));
        let files = GENERAL.into_iter().map(|file| (file, None)).chain(trades);
        for (block, trade) in
            files.flat_map(|(file, trade)| blocks(file).map(move |it| (it, trade)))
        {
            let (for_bsd, for_shell) =
                (block.all("bsd").next().filter(|_| is_bsd), block.all(dialect.name()).next());
            if for_bsd != Some("none") {
                examples.add(
                    &block.all("ask").collect::<Vec<_>>(),
                    for_shell.or(for_bsd).unwrap_or(block.text),
                    trade,
                );
            }
        }
        examples
    }

    fn add(&mut self, requests: &[&str], command: &str, trade: Option<usize>) {
        let related = self.terms(&format!("{} {command}", requests.join(" ")));
        for request in requests {
            let terms = self.terms(request);
            terms.iter().for_each(|term| *self.holders.entry(*term).or_default() += 1);
            self.all.push(Example {
                request: (*request).into(),
                command: command.into(),
                terms,
                related: related.clone(),
                trade,
            });
        }
    }

    /// Numbers say nothing of what is wanted, and of most paths only the ending does.
    fn terms(&self, text: &str) -> Vec<Term> {
        let pieces = text.split(|c: char| !c.is_ascii_graphic() || "\"'".contains(c));
        let pieces = pieces.map(|piece| {
            let is_named = piece.starts_with(['/', '~', '.']) && piece.contains('/');
            match is_named && !fits_listed(SYSTEM_PATHS, piece) {
                true => Path::new(piece).extension().and_then(OsStr::to_str).unwrap_or_default(),
                false => piece,
            }
        });
        let (mut terms, words) =
            (Vec::new(), pieces.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric())));
        let mut reader = self.reader.borrow_mut();
        let is_number = |word: &&str| word.chars().all(|c| c.is_ascii_digit());
        words.filter(|word| !is_number(word)).for_each(|word| reader.terms(word, &mut terms));
        text.split(|c| !is_cjk(c)).for_each(|run| reader.terms(run, &mut terms));
        // Chinese words of like meaning often share only one character.
        terms.extend(text.chars().filter(|c| is_cjk(*c) && c.is_alphabetic()).map(terms::hash));
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    fn holders(&self, term: Term) -> usize {
        self.holders.get(&term).copied().unwrap_or(0)
    }

    /// Whether people use this word to say what they want, rather than to name a thing.
    pub fn is_common(&self, word: &str) -> bool {
        self.terms(word).iter().all(|term| self.holders(*term) >= COMMON)
    }

    /// Whether some example runs this program, which therefore exists.
    pub fn know_program(&self, name: &str) -> bool {
        self.all.iter().any(|example| example.command.split([' ', '(']).any(|word| word == name))
    }

    /// The trade that a term belongs to, if any does.
    fn trade_of(&self, term: Term) -> Option<usize> {
        let users = self.all.iter().filter(|it| it.related.binary_search(&term).is_ok());
        let trades: Vec<_> = users.map(|it| it.trade).collect();
        let uses = |trade| trades.iter().filter(|it| **it == Some(trade)).count() as f64;
        (0..TRADES.len()).find(|trade| uses(*trade) >= OWN_SHARE * trades.len() as f64)
    }

    /// Requests in its language, with their commands. The closest comes last, next to the request.
    pub fn close_to(&self, request: &str) -> Vec<(&str, &str)> {
        // A very rare term is as often a value that happens to be the same.
        let rarity = |term: &Term| terms::rarity(self.all.len(), self.holders(*term)).sqrt();
        let known = self.terms(request).into_iter().filter(|term| self.holders(*term) > 0);
        let mut wanted: Vec<_> = known.map(|term| (term, rarity(&term))).collect();
        let (whole, is_chinese) =
            (wanted.iter().map(|(_, worth)| worth).sum::<f64>(), request.contains(is_cjk));
        let trades: Vec<_> = wanted.iter().filter_map(|(term, _)| self.trade_of(*term)).collect();
        let mut chosen: Vec<&Example> = Vec::new();
        while chosen.len() < MOST_SHOWN {
            let likeness = |example: &Example| {
                let shared =
                    wanted.iter().filter(|(term, _)| example.related.binary_search(term).is_ok());
                let shared: f64 = shared.map(|(_, worth)| worth).sum();
                let fit = match example.trade {
                    Some(trade) => f64::from(trades.contains(&trade)),
                    None if trades.is_empty() => 1.0,
                    None => LAY,
                };
                // What an example has besides matters less, since much of that is its values.
                fit * shared / (0.7 * whole + 0.3 * example.terms.iter().map(rarity).sum::<f64>())
            };
            let open = self.all.iter().rev().filter(|it| {
                it.request.contains(is_cjk) == is_chinese
                    && chosen.iter().all(|other| other.command != it.command)
            });
            let ranked =
                open.map(|it| (likeness(it), it)).filter(|(likeness, _)| *likeness >= CLOSE);
            let Some((_, best)) = ranked.max_by(|(a, _), (b, _)| a.total_cmp(b)) else { break };
            let covered = wanted.iter_mut().filter(|(term, _)| best.related.contains(term));
            covered.for_each(|(_, worth)| *worth *= COVERED);
            chosen.push(best);
        }
        chosen.into_iter().rev().map(|it| (&*it.request, &*it.command)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Script;

    #[test]
    fn each_example_is_asked_in_both_languages_and_parses_with_nothing_to_fill_in() {
        let files = [&GENERAL[..], &TRADES].concat();
        crate::text::entries::assert_keys(&files, "run", "ask bsd fish");
        for block in files.into_iter().flat_map(blocks) {
            let languages: Vec<_> = block.all("ask").map(|ask| ask.contains(is_cjk)).collect();
            assert_eq!(languages, [false, true], "{}", block.text);
            assert!(!Script::parse(block.text, Dialect::Bash).has_errors, "{}", block.text);
            assert!(
                !block.text.contains("path/to") && !block.text.contains("{path}"),
                "{}",
                block.text
            );
        }
    }

    #[test]
    fn only_close_examples_are_shown_and_the_users_own_count() {
        let own = vec![("polish the wombats".to_owned(), "frob -d wombats".to_owned())];
        let examples = Examples::new(own, Dialect::Bash, false);
        let closest = |request| examples.close_to(request).pop().map(|(_, command)| command);
        assert_eq!(closest("polish some wombats now"), Some("frob -d wombats"));
        assert_eq!(closest("回到上一个 git 分支"), Some("git switch -"));
        assert_eq!(closest("zzz qqq"), None);
        let is_gits = |request| closest(request).is_some_and(|it| it.starts_with("git "));
        assert!(is_gits("names of files that differ between branches a and b"));
        assert!(!is_gits("names of files that differ between /git/a and /git/b"));
    }
}
