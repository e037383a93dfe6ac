//! From a file to a model in memory, or to the reason why there is none.

use std::ffi::{CStr, c_char, c_void};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Mutex;

use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_sys_2::{GGML_LOG_LEVEL_ERROR, ggml_log_level, llama_log_set};

use crate::template::Template;

// `build/engine.rs` says what this is.
#[cfg(native_arithmetic)]
#[link(name = "native", kind = "static", modifiers = "+whole-archive")]
unsafe extern "C" {}

/// What a context and its buffers take, beside the weights.
const WORKING_ROOM: u64 = 300 << 20;

/// llama.cpp tells why something failed only in its log.
static COMPLAINT: Mutex<String> = Mutex::new(String::new());

pub struct Loaded {
    pub model: LlamaModel,
    pub template: Template,
    pub backend: LlamaBackend,
}

pub fn model(path: &Path) -> Result<Loaded, String> {
    let name = path.display();
    let unreadable = |error| format!("cannot read {name}: {error}");
    let (mut file, mut magic) = (File::open(path).map_err(unreadable)?, [0; 4]);
    if file.read_exact(&mut magic).is_err() || &magic != b"GGUF" {
        return Err(format!("{name} is not a GGUF file"));
    }
    let needed = file.metadata().map_err(unreadable)?.len() + WORKING_ROOM;
    if let Some(free) = free_memory().filter(|free| *free < needed) {
        let [needed, free] = [needed, free].map(|bytes| bytes as f64 / 1e9);
        return Err(format!(
            "there is too little memory: the model needs {needed:.1} GB, and {free:.1} GB is free"
        ));
    }
    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("avx2") {
        return Err("this processor lacks AVX2, which the engine needs".into());
    }
    // SAFETY: `note` has the signature that is asked for, and uses no data of the caller's.
    unsafe { llama_log_set(Some(note), std::ptr::null_mut()) };
    let backend = LlamaBackend::init().map_err(|error| error.to_string())?;
    // A processor gets the weights in another order, so a mapping would hold them a second time.
    let settings = LlamaModelParams::default().with_use_mmap(backend.supports_gpu_offload());
    let model =
        LlamaModel::load_from_file(&backend, path, &settings).map_err(|_| match complaint() {
            said if said.contains("alloc") => format!("there is too little memory for {name}"),
            said if ["file bounds", "failed to read"].iter().any(|sign| said.contains(sign)) => {
                format!("{name} is cut off or damaged")
            }
            said => format!("cannot load {name}: {said}"),
        })?;
    let template = Template::of(&model)
        .ok_or(format!("{name} has no chat template, so it is no chat model"))?;
    Ok(Loaded { model, template, backend })
}

/// The first error that llama.cpp has logged since this was last called.
pub fn complaint() -> String {
    COMPLAINT.lock().map(|mut said| std::mem::take(&mut *said)).unwrap_or_default()
}

extern "C" fn note(level: ggml_log_level, text: *const c_char, _: *mut c_void) {
    if level == GGML_LOG_LEVEL_ERROR
        && let Ok(mut said) = COMPLAINT.lock()
        && said.is_empty()
    {
        // SAFETY: llama.cpp passes a string that ends in a NUL and lives for this call.
        *said = unsafe { CStr::from_ptr(text) }.to_string_lossy().trim().to_owned();
    }
}

/// Where the system does not tell, it pages, and the model is only slow.
fn free_memory() -> Option<u64> {
    let number_after = |path: &str, label: &str| {
        let text = std::fs::read_to_string(path).ok()?;
        text.split_once(label)?.1.split_whitespace().next()?.parse::<u64>().ok()
    };
    let machine = number_after("/proc/meminfo", "MemAvailable:").map(|kilobytes| kilobytes << 10);
    machine.into_iter().chain(number_after("/sys/fs/cgroup/memory.max", "")).min()
}
