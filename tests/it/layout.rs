//! The order of imports, as the table in `docs/architecture.md` gives it.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::world::files_below;

/// Each library, with the only modules that may use it. A derive of `ValueEnum` is no use of clap.
const CONFINED: [(&str, &[&str]); 5] = [
    ("rmcp::", &["mcp", "cli"]),
    (r"clap(_complete)?::[A-UW-Za-z{]", &["cli", "terminal"]),
    ("reedline::", &["terminal"]),
    ("async_openai::", &["model"]),
    ("tree_sitter::", &["syntax"]),
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each Rust file, with the top module that it belongs to and its text.
fn sources() -> Vec<(PathBuf, String, String)> {
    let files = files_below(&root().join("src"));
    let read = |path: PathBuf| {
        let top = Path::new(path.strip_prefix(root().join("src")).unwrap().iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap().to_owned();
        let text = std::fs::read_to_string(&path).unwrap();
        (path, module, text)
    };
    files
        .into_iter()
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .map(read)
        .collect()
}

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page.split("\n\n").find(|block| block.starts_with("| `src/`")).unwrap();
    let rows: Vec<_> = table.lines().skip(2).map(|row| row.split('|').nth(1).unwrap()).collect();
    let row_of = |module: &str| {
        let names = [format!("`{module}`"), format!("`{module}/`")];
        let row = rows.iter().position(|row| names.iter().any(|name| row.contains(name)));
        row.unwrap_or_else(|| panic!("`{module}` is not in the table"))
    };
    let (import, mut count) = (Regex::new(r"crate::(\w*)").unwrap(), 0);
    for (path, module, text) in sources() {
        for (_, [other]) in import.captures_iter(&text).map(|found| found.extract()) {
            let (own, others) = (row_of(&module), row_of(other));
            // The first row is the base, whose parts may use each other.
            assert!(other == module || others < own || others == 0, "{path:?} imports `{other}`");
            count += 1;
        }
    }
    assert!(count > 1000, "only {count} imports were seen");
}

#[test]
fn each_large_library_stays_in_its_module() {
    let sources = sources();
    for (library, modules) in CONFINED {
        let pattern = Regex::new(library).unwrap();
        let users: Vec<_> = sources.iter().filter(|(.., text)| pattern.is_match(text)).collect();
        assert!(!users.is_empty(), "nothing uses {library}");
        for (path, module, _) in users {
            assert!(modules.contains(&module.as_str()), "{path:?} uses {library}");
        }
    }
}
