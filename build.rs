//! llama.cpp's crate builds its arithmetic for any processor with AVX2, or for the plainest Arm. This
//! builds that one part again for the processor at hand, unless `XCHAT_PORTABLE` is set. The engine
//! links it first, so it takes the place of the crate's.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=XCHAT_PORTABLE");
    println!("cargo::rustc-check-cfg=cfg(native_arithmetic)");
    #[cfg(all(feature = "engine", target_os = "linux"))]
    if let Some(folder) = native_arithmetic() {
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-cfg=native_arithmetic");
    }
}

#[cfg(all(feature = "engine", target_os = "linux"))]
fn native_arithmetic() -> Option<std::path::PathBuf> {
    use std::env::var;
    if var("XCHAT_PORTABLE").is_ok() || var("HOST") != var("TARGET") {
        return None;
    }
    // The crate says where it has built, and CMake has noted there where the source is.
    let built = std::path::PathBuf::from(var("DEP_LLAMA_GGML_CMAKE_DIR").ok()?);
    let notes = std::fs::read_to_string(built.join("../../build/CMakeCache.txt")).ok()?;
    let source =
        notes.lines().find_map(|line| line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL="))?;
    let mut config = cmake::Config::new(source);
    for part in ["COMMON", "TESTS", "TOOLS", "EXAMPLES", "SERVER", "APP"] {
        config.define(format!("LLAMA_BUILD_{part}"), "OFF");
    }
    config
        .define("BUILD_SHARED_LIBS", "OFF")
        .define("GGML_OPENMP", "OFF")
        .define("GGML_NATIVE", "ON");
    // The code for Intel's AMX crashes in a virtual machine that advertises it.
    config.cflag("-U__AMX_INT8__").cxxflag("-U__AMX_INT8__");
    let folder = config.profile("Release").build_target("ggml-cpu").build();
    std::fs::copy(folder.join("build/ggml/src/libggml-cpu.a"), folder.join("libnative.a")).ok()?;
    Some(folder)
}
