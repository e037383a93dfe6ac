//! The tasks that a project's own files define.

use std::path::{Path, PathBuf};

use crate::os::fs::text_or_nothing;

fn is_plain(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "._-:/".contains(c))
}

/// The nearest file of one of these names, in `folder` or above it but not outside its repository.
pub fn file_above(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    let top = folder.ancestors().position(|it| it.join(".git").exists());
    let folders = folder.ancestors().take(top.map_or(usize::MAX, |at| at + 1));
    folders.flat_map(|dir| names.iter().map(|name| dir.join(name))).find(|file| file.is_file())
}

/// Those of `package.json`.
pub fn scripts(folder: &Path) -> Vec<String> {
    let text = file_above(folder, &["package.json"]).map(|file| text_or_nothing(&file));
    let package: serde_json::Value =
        serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default();
    let names = package["scripts"].as_object().into_iter().flat_map(|all| all.keys());
    names.filter(|name| is_plain(name)).cloned().collect()
}

/// Those of `make` or of `just`.
pub fn targets(program: &str, folder: &Path) -> Vec<String> {
    let file = match program {
        "just" => file_above(folder, &["justfile", "Justfile", ".justfile"]),
        _ => ["GNUmakefile", "makefile", "Makefile"]
            .iter()
            .map(|it| folder.join(it))
            .find(|it| it.is_file()),
    };
    let text = file.map(|file| text_or_nothing(&file)).unwrap_or_default();
    let heads =
        text.lines().filter(|line| !line.starts_with(['\t', ' ', '#'])).filter_map(|line| {
            let (head, rest) = line.split_once(':')?;
            let is_a_setting = rest.trim_start_matches(':').starts_with('=')
                || (program == "make" && head.contains('='));
            // A recipe of just's goes on with its parameters.
            let names = head
                .trim_start_matches('@')
                .split_whitespace()
                .take(if program == "just" { 1 } else { usize::MAX });
            (!is_a_setting).then_some(names)
        });
    heads.flatten().filter(|name| is_plain(name)).map(String::from).collect()
}

/// Each name with its command. What the project has written itself comes first.
pub fn of(folder: &Path) -> Vec<(String, String)> {
    let has = |names: &[&str]| file_above(folder, names).is_some();
    let named = |runner: &str, names: Vec<String>| {
        Vec::from_iter(names.into_iter().map(|it| (it.clone(), format!("{runner} {it}"))))
    };
    let mut tasks =
        [named("just", targets("just", folder)), named("make", targets("make", folder))].concat();
    let mut add = |pairs: &[(&str, &str)], prefix: &str| {
        tasks.extend(
            pairs.iter().map(|(name, command)| ((*name).to_owned(), format!("{prefix}{command}"))),
        );
    };
    if has(&["package.json"]) {
        let locks = [
            ("pnpm", "pnpm-lock.yaml"),
            ("yarn", "yarn.lock"),
            ("bun", "bun.lock"),
            ("bun", "bun.lockb"),
        ];
        let manager =
            locks.iter().find(|(_, lock)| has(&[lock])).map_or("npm", |(manager, _)| manager);
        for script in scripts(folder) {
            let run =
                if manager == "npm" && ["test", "start"].contains(&&*script) { "" } else { "run " };
            add(&[(&script, &script)], &format!("{manager} {run}"));
        }
        add(&[("deps", " install")], manager);
    }
    if has(&["Cargo.toml"]) {
        let own = [
            ("test", "test"),
            ("build", "build"),
            ("run", "run"),
            ("lint", "clippy"),
            ("format", "fmt"),
            ("clean", "clean"),
        ];
        add(&own, "cargo ");
    }
    if let Some(file) = file_above(folder, &["pyproject.toml"]) {
        let text = text_or_nothing(&file);
        let is_its = |tool: &&&str| {
            has(&[&format!("{tool}.lock")]) || text.contains(&format!("[tool.{tool}"))
        };
        let tool = ["uv", "poetry", "pdm"].iter().find(is_its);
        let run = tool.map(|tool| format!("{tool} run ")).unwrap_or_default();
        add(&[("test", "pytest")], &run);
        text.contains("ruff")
            .then(|| add(&[("lint", "ruff check"), ("format", "ruff format")], &run));
        match tool {
            Some(tool) => add(
                &[("build", " build"), ("deps", if *tool == "uv" { " sync" } else { " install" })],
                tool,
            ),
            None => add(&[("build", "build"), ("deps", "pip install -e .")], "python3 -m "),
        }
    }
    if has(&["go.mod"]) {
        add(&[("test", "test ./..."), ("build", "build ./..."), ("run", "run .")], "go ");
    }
    // Most makefiles build by their first target, whatever it is called.
    tasks.extend((!targets("make", folder).is_empty()).then(|| ("build".into(), "make".into())));
    tasks
}
