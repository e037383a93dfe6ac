//! Learns the words of the built-in recipes, for `src/offline/recipes/index.rs`. That would otherwise
//! take a third of the time of each request.

use crate::blocks_of;
use crate::phrasing::{self, Term};
use crate::shipped::{GRAMMAR, NOTEBOOKS};
use crate::text::entries::entries;
use crate::text::terms::{Class, Concept, Lexicon};

/// As Rust source.
pub fn index() -> String {
    let mut lexicon = Lexicon::new();
    let (mut rows, mut concepts) = (Vec::new(), Vec::<Concept>::new());
    let mut keep = |more: Vec<Concept>| {
        concepts.extend(&more);
        concepts.len() - more.len()..concepts.len()
    };
    let mut clauses = Vec::new();
    for (_, clause) in entries(GRAMMAR).filter(|(key, _)| *key == "clause") {
        let words = [clause.split("=>").next().unwrap_or(clause)];
        phrasing::learn(&words, "", &mut lexicon);
        clauses.push(keep(keywords(&words, &lexicon)));
    }
    for (notebook, (_, file)) in NOTEBOOKS.into_iter().enumerate() {
        for (recipe, text) in blocks_of(file) {
            let (asks, also) =
                (Vec::from_iter(recipe.all("ask")), Vec::from_iter(recipe.all("also")));
            let vocabulary = keep(phrasing::learn(&asks, &also.join(" "), &mut lexicon));
            let keywords = keep(keywords(&asks, &lexicon));
            rows.push(format!(
                "Row {{ notebook: {notebook}, text: {text:?}, vocabulary: {vocabulary:?}, keywords: {keywords:?} }}"
            ));
        }
    }
    format!(
        "static ROWS: [Row; {}] = [{}];\nstatic CONCEPTS: [Concept; {}] = {concepts:?};\n\
         static CLAUSES: &[Range<usize>] = &{clauses:?};\n\
         pub fn lexicon() -> Lexicon {{ {} }}\n",
        rows.len(),
        rows.join(",\n"),
        concepts.len(),
        lexicon.as_source()
    )
}

/// For each `ask` line, the choices of one word that it cannot do without. None if a line has no such word.
fn keywords(asks: &[&str], lexicon: &Lexicon) -> Vec<Concept> {
    let of_one = |ask: &&str| {
        let is_needed = |term: &Term| {
            matches!(term, Term::Word { is_optional: false, .. }) && !term.is(Class::Link)
        };
        let needed = phrasing::terms(ask, lexicon).into_iter().filter(is_needed);
        // Later concepts are the rarer ones.
        needed.map(|term| term.choices().to_vec()).max_by_key(|it| it.iter().min().copied())
    };
    asks.iter().map(of_one).collect::<Option<Vec<_>>>().unwrap_or_default().concat()
}
