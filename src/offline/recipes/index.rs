//! The words of the built-in recipes, as `build/recipes.rs` has learnt them.

use std::ops::Range;
use std::sync::OnceLock;

use super::shipped::NOTEBOOKS;
use super::{Listed, Notebook};
use crate::text::terms::Class::{Filler, Link, Names, Plain, Reserved, Soft};
use crate::text::terms::{Concept, Lexicon};

struct Row {
    notebook: usize,
    /// Its bytes in that notebook.
    text: Range<usize>,
    /// These two are parts of `CONCEPTS`.
    vocabulary: Range<usize>,
    keywords: Range<usize>,
}

// `ROWS`, `CONCEPTS`, `CLAUSES` and `lexicon()`.
include!(concat!(env!("OUT_DIR"), "/recipes.rs"));

/// Each recipe's vocabulary and keywords.
pub fn words() -> impl Iterator<Item = (&'static [Concept], &'static [Concept])> {
    ROWS.iter().map(|row| (&CONCEPTS[row.vocabulary.clone()], &CONCEPTS[row.keywords.clone()]))
}

/// The keywords of each clause of the grammar.
pub fn clauses() -> impl Iterator<Item = &'static [Concept]> {
    CLAUSES.iter().map(|keywords| &CONCEPTS[keywords.clone()])
}

/// It is read when it is first needed, as a notebook of its own.
pub fn recipe(number: usize) -> Listed<'static> {
    static READ: [OnceLock<Box<Notebook>>; ROWS.len()] = [const { OnceLock::new() }; ROWS.len()];
    let row = &ROWS[number];
    let (name, text) = NOTEBOOKS[row.notebook];
    let read = || Box::new(Notebook::new(name, None, text[row.text.clone()].into()));
    let notebook = READ[number].get_or_init(read);
    Listed { notebook, recipe: &notebook.recipes[0] }
}

#[cfg(test)]
mod tests {
    use super::super::{phrasing, store};
    use super::*;

    /// The build script has a reader of its own, which is simpler than that of users' notebooks.
    #[test]
    fn it_holds_what_learning_the_notebooks_would_give() {
        let (notebooks, mut lexicon) = (Vec::from_iter(store::built_in()), lexicon());
        let all = Vec::from_iter(notebooks.iter().flat_map(Notebook::listed));
        assert_eq!(all.len(), ROWS.len());
        for (number, (listed, (vocabulary, _))) in all.iter().zip(words()).enumerate() {
            let (whole, alone) = (listed.recipe, recipe(number).recipe);
            assert_eq!((&alone.id, &alone.does), (&whole.id, &whole.does));
            assert_eq!(phrasing::learn(&whole.asks, &whole.also, &mut lexicon), vocabulary);
            assert!(whole.asks.concat().is_ascii(), "{} is not in English", whole.id);
        }
    }
}
