//! The text of the program spec. The build script compiles this file too.

pub static SPEC: &str = concat!(
    include_str!("spec/files.programs"),
    include_str!("spec/text.programs"),
    include_str!("spec/starters.programs"),
    include_str!("spec/system.programs"),
    include_str!("spec/network.programs"),
    include_str!("spec/git.programs"),
    include_str!("spec/containers.programs"),
    include_str!("spec/development.programs"),
    include_str!("spec/manuals.programs"),
    include_str!("spec/effects.programs"),
);
