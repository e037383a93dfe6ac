//! What is worked out once, at build time.

#[cfg(all(feature = "engine", target_os = "linux"))]
mod engine;
mod recipes;

// The parts of xchat that read words, under the names by which they know each other.
#[allow(dead_code)]
#[path = "../src/text"]
mod text {
    pub mod entries;
    #[path = "terms/lexicon.rs"]
    pub mod terms;
}
#[allow(dead_code)]
#[path = "../src/offline/recipes/phrasing.rs"]
mod phrasing;
#[path = "../src/offline/recipes/shipped.rs"]
mod shipped;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Whatever else it reads is compiled into it.
    println!("cargo::rerun-if-env-changed=XCHAT_PORTABLE");
    println!("cargo::rustc-check-cfg=cfg(native_arithmetic)");
    #[cfg(all(feature = "engine", target_os = "linux"))]
    engine::build();
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/recipes.rs", recipes::index())?)
}
