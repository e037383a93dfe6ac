//! What only Ollama can do: fetch a model, and which one suits this machine.

use nix::libc;
use serde_json::{Value, json};

use super::Client;
use super::failure::Failure;
use super::refusal::Refusal;
use crate::error::Result;
use crate::event::{Event, Observer};

const GB: u64 = 1 << 30;
const LONGEST_LINE: usize = 1 << 20;

pub struct Suggestion {
    pub model: &'static str,
    pub download: &'static str,
    least_memory: u64,
}

/// The best first. Each leaves most of the memory to the user's own work.
const SUGGESTIONS: [Suggestion; 3] = [
    Suggestion { model: "qwen2.5-coder:7b", download: "4.7 GB", least_memory: 14 * GB },
    Suggestion { model: "qwen2.5-coder:3b", download: "1.9 GB", least_memory: 6 * GB },
    Suggestion { model: "qwen2.5-coder:1.5b", download: "1.0 GB", least_memory: 0 },
];

pub fn memory() -> u64 {
    // SAFETY: `sysconf` takes a number and returns one. nix does not name `_SC_PHYS_PAGES` on macOS.
    let read = |name| u64::try_from(unsafe { libc::sysconf(name) }).unwrap_or(0);
    let physical = read(libc::_SC_PHYS_PAGES) * read(libc::_SC_PAGESIZE);
    let allowed = std::fs::read_to_string("/sys/fs/cgroup/memory.max")
        .ok()
        .and_then(|text| text.trim().parse().ok());
    physical.min(allowed.unwrap_or(u64::MAX))
}

pub fn suggestion(memory: u64) -> &'static Suggestion {
    let [.., smallest] = &SUGGESTIONS;
    SUGGESTIONS.iter().find(|one| memory >= one.least_memory).unwrap_or(smallest)
}

impl Client {
    /// Has Ollama download a model. One that is stopped goes on from there the next time.
    pub fn pull(&self, model: &str, observer: &dyn Observer) -> Result<()> {
        let work = async {
            let mut response = self.transport.post("/api/pull", &json!({"model": model})).await?;
            let mut pending = Vec::new();
            while let Ok(Some(bytes)) = response.chunk().await {
                pending.extend_from_slice(&bytes);
                while let Some(end) = pending.iter().position(|byte| *byte == b'\n') {
                    let line: Value = serde_json::from_slice(&pending[..end]).unwrap_or_default();
                    pending.drain(..=end);
                    if let Some(refusal) = Refusal::in_chunk(&line) {
                        return Err(Failure::Refused(refusal));
                    } else if line["status"] == "success" {
                        return Ok(());
                    } else if let Some(total) = line["total"].as_u64() {
                        let done = line["completed"].as_u64().unwrap_or(0);
                        let _ = observer.event(Event::Progress { done, total });
                    }
                }
                pending.truncate(LONGEST_LINE);
            }
            Err(Failure::CutOff)
        };
        observer.waiting(&format!("fetching {model}"));
        self.waiter.wait(work, observer)?.map_err(|failure| {
            let error = self.explain(failure, &[]);
            error.hint(format!("Check the name and the network. `ollama pull {model}` goes on from where this stopped."))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_larger_machine_gets_a_larger_model() {
        let sizes = [2, 8, 15, 128].map(|memory| suggestion(memory * GB).model.rsplit(':').next());
        assert_eq!(sizes, ["1.5b", "3b", "7b", "7b"].map(Some));
    }
}
