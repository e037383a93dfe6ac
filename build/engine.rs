//! llama.cpp's crate builds its arithmetic for any processor with AVX2, or for the plainest Arm. For a
//! release, this builds that one part again: with the better compiler, and for the processor at hand
//! unless `XCHAT_PORTABLE` is set. The engine links it first, so it takes the place of the crate's.

pub fn build() {
    if let Some(folder) = native_arithmetic() {
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-cfg=native_arithmetic");
    }
}

fn native_arithmetic() -> Option<std::path::PathBuf> {
    use std::env::var;
    if var("PROFILE").ok()? != "release" || var("HOST") != var("TARGET") {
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
    let is_portable = var("XCHAT_PORTABLE").is_ok();
    config
        .define("BUILD_SHARED_LIBS", "OFF")
        .define("GGML_OPENMP", "OFF")
        .define("GGML_NATIVE", if is_portable { "OFF" } else { "ON" });
    // These count only in a portable build for x86-64.
    for instructions in ["SSE42", "AVX", "AVX2", "BMI2", "FMA", "F16C"] {
        config.define(format!("GGML_{instructions}"), "ON");
    }
    #[cfg(target_arch = "x86_64")]
    if (is_portable || !is_x86_feature_detected!("avx512f")) && has_clang() {
        // With only AVX2's 16 registers, clang's code reads a prompt a third faster than GCC's.
        config.define("CMAKE_C_COMPILER", "clang").define("CMAKE_CXX_COMPILER", "clang++");
    }
    // The code for Intel's AMX crashes in a virtual machine that advertises it.
    config.cflag("-U__AMX_INT8__").cxxflag("-U__AMX_INT8__");
    // CMake drops the other settings when it finds those of another compiler.
    let _ = std::fs::remove_dir_all(std::path::Path::new(&var("OUT_DIR").ok()?).join("build"));
    let folder = config.profile("Release").build_target("ggml-cpu").build();
    std::fs::copy(folder.join("build/ggml/src/libggml-cpu.a"), folder.join("libnative.a")).ok()?;
    Some(folder)
}

/// On Ubuntu, clang is often installed without the C++ library that it looks for.
#[cfg(target_arch = "x86_64")]
fn has_clang() -> bool {
    let trial = ["-x", "c++", "-include", "vector", "-fsyntax-only", "/dev/null"];
    std::process::Command::new("clang++").args(trial).output().is_ok_and(|it| it.status.success())
}
