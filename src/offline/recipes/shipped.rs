//! The recipes that come with xchat. `build/recipes.rs` compiles this file too.

macro_rules! notebooks {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("built-in/", $name, ".notebook")))),*] };
}

/// Each with its name. An earlier one wins a tie.
pub static NOTEBOOKS: [(&str, &str); 12] = notebooks!(
    "files" "text" "archives" "permissions" "system" "processes"
    "disks" "network" "git" "docker" "kubectl" "media"
);

pub const GRAMMAR: &str = include_str!("selection.grammar");
