//! Has the linker put side by side the code that the commonest runs need. The kernel then maps far
//! fewer pages for them, which saves about a seventh of their time.
//!
//! `benches/hot-code` writes the list. A name that no longer exists, or is missing, costs only speed.

use std::env::var;
use std::process::Command;

pub fn place(folder: &str) -> std::io::Result<()> {
    if var("PROFILE").is_ok_and(|it| it == "release") {
        let section = |start: &str| format!(".text.{start}*\n");
        let group =
            |starts: &str| format!("*({})\n", String::from_iter(starts.lines().map(section)));
        let groups = String::from_iter(include_str!("hot_code.txt").split("\n\n").map(group));
        let script = format!("{folder}/hot_code.ld");
        std::fs::write(
            &script,
            format!("SECTIONS {{ .text.hot : {{\n{groups}}} }} INSERT BEFORE .text;"),
        )?;
        std::fs::write(format!("{folder}/trial.rs"), "fn main() {}")?;
        if links_with(&script, folder) == Some(true) {
            println!("cargo::rustc-link-arg-bin=xchat=-T{script}");
        }
    }
    Ok(())
}

/// lld and GNU ld take such a script. Apple's linker, gold and mold do not.
fn links_with(script: &str, folder: &str) -> Option<bool> {
    let mut rustc = Command::new(var("RUSTC").ok()?);
    rustc.args([
        &format!("{folder}/trial.rs"),
        "--out-dir",
        folder,
        "--target",
        &var("TARGET").ok()?,
    ]);
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS").ok()?.split_terminator('\x1f'));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Some(rustc.arg(format!("-Clink-arg=-T{script}")).output().ok()?.status.success())
}
