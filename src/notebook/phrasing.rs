//! An `ask` line, or a clause of the grammar for selecting files, as terms.

use super::template::slot_at;
use crate::search::{Class, Concept, Lexicon};

#[derive(Clone, Debug)]
pub enum Term {
    /// Any one of these.
    Word {
        choices: Vec<Concept>,
        class: Class,
        is_optional: bool,
    },
    Slot(String),
}

impl Term {
    pub fn choices(&self) -> &[Concept] {
        if let Self::Word { choices, .. } = self { choices } else { &[] }
    }

    pub fn is(&self, wanted: Class) -> bool {
        matches!(self, Self::Word { class, .. } if *class == wanted)
    }
}

/// Fillers are dropped, and a choice that offers one is optional.
pub fn terms(text: &str, lexicon: &mut Lexicon) -> Vec<Term> {
    let lower = text.to_lowercase();
    let words: Vec<_> =
        lower.split_whitespace().map(|word| word.trim_end_matches([',', '?', '.'])).collect();
    let (mut terms, mut at) = (Vec::new(), 0);
    while let Some(word) = words.get(at) {
        if let Some((_, _, length)) = slot_at(word) {
            let written = text.split_whitespace().nth(at).and_then(|word| word.get(1..length - 1));
            terms.push(Term::Slot(written.unwrap_or_default().to_owned()));
            at += 1;
            continue;
        }
        let (phrase, length) = lexicon
            .phrase(&words[at..])
            .map_or((None, 1), |(concept, length)| (Some(concept), length));
        let learnt = || {
            word.trim_start_matches('?')
                .split('|')
                .map(|choice| lexicon.learn(choice.trim_end_matches("'s")))
                .collect()
        };
        let mut choices: Vec<_> = phrase.map_or_else(learnt, |concept| vec![concept]);
        let offered = choices.len();
        choices.retain(|choice| lexicon.class(*choice) != Class::Filler);
        let classes = || choices.iter().map(|choice| lexicon.class(*choice));
        let class = classes()
            .find(|class| !matches!(class, Class::Link | Class::Soft))
            .or(classes().next());
        let is_optional = word.starts_with('?') || choices.len() < offered;
        terms.extend(class.map(|class| Term::Word { choices, class, is_optional }));
        at += length;
    }
    terms
}
