//! Sorts the names in the program spec, for `src/programs/spec.rs`.

use crate::spec::SPEC;
use crate::{blocks_of, span_in};

/// As Rust source.
pub fn listings() -> String {
    let mut listings = Vec::new();
    for (block, span) in blocks_of(SPEC) {
        for names in block.text.split(' ') {
            let usual = span_in(SPEC, names.split('|').next().unwrap_or(names));
            for name in names.split('|') {
                let own = span_in(SPEC, name);
                let source = format!(
                    "Listing {{ name: {own:?}, usual_name: {usual:?}, block: {span:?} }},\n"
                );
                listings.push((name, source));
            }
        }
    }
    listings.sort_by_key(|(name, _)| *name);
    format!("[{}]", String::from_iter(listings.into_iter().map(|(_, source)| source)))
}
