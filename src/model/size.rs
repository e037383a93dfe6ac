//! Whether a model is so small that it needs a short prompt, and no tools, to write a right command.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::failure::Failure;
use super::transport::read_up_to;
use super::{Client, Quirks};
use crate::config::Endpoint;
use crate::error::Result;
use crate::event::Observer;

/// Models of "7B" and "8B" have up to 8.5.
const MOST_PARAMETERS: u64 = 9_000_000_000;
const PATIENCE: Duration = Duration::from_secs(2);
const LARGEST_REPLY: usize = 4 << 20;

/// `None` if the server has yet to be asked.
pub fn is_known_to_be_small(endpoint: &Endpoint, quirks: &Quirks) -> Option<bool> {
    let is_hosted = endpoint.service().is_some_and(|service| service.is_well_known());
    match endpoint.is_small {
        _ if endpoint.is_local() => Some(true),
        None if !is_hosted => {
            quirks.parameters().map(|count| (1..=MOST_PARAMETERS).contains(&count))
        }
        said => said.or(Some(false)),
    }
}

impl Client {
    pub fn is_small(&mut self, observer: &dyn Observer) -> Result<bool> {
        if is_known_to_be_small(&self.endpoint, &self.quirks).is_none() {
            match self
                .waiter
                .wait(async { timeout(PATIENCE, self.parameters()).await }, observer)?
            {
                Ok(Ok(count)) => self.quirks.note_parameters(count),
                Ok(Err(Failure::Refused(_))) => self.quirks.note_parameters(0),
                // The request itself will tell what is wrong.
                _ => {}
            }
        }
        Ok(is_known_to_be_small(&self.endpoint, &self.quirks) == Some(true))
    }

    /// 0 if the server does not tell. llama.cpp does in its list, and Ollama in its own API.
    async fn parameters(&self) -> Result<u64, Failure> {
        let (listed, name) = (self.transport.get("/models").await?, self.model());
        let entries = listed["data"].as_array().map_or(&[][..], Vec::as_slice);
        let is_it = |entry: &&Value| {
            entry["id"]
                .as_str()
                .is_some_and(|id| id == name || id.strip_suffix(":latest") == Some(name))
        };
        // llama.cpp answers with its one model, whatever name it is asked for.
        let entry = match entries {
            [only] if only["meta"].is_object() => Some(only),
            _ => entries.iter().find(is_it),
        };
        let is_ollamas = self.endpoint.preset.is_some_and(|preset| preset.name == "ollama")
            || entry.is_some_and(|it| {
                it["owned_by"] == "library" || it["id"].as_str().is_some_and(|id| id.contains(':'))
            });
        match entry.and_then(|entry| entry["meta"]["n_params"].as_u64()) {
            None if is_ollamas => {
                let response = self.transport.post("/api/show", &json!({"model": name})).await?;
                let shown: Value = serde_json::from_str(&read_up_to(response, LARGEST_REPLY).await)
                    .unwrap_or_default();
                let exact = shown["model_info"]["general.parameter_count"].as_u64();
                Ok(exact
                    .or_else(|| rounded(shown["details"]["parameter_size"].as_str()?))
                    .unwrap_or(0))
            }
            count => Ok(count.unwrap_or(0)),
        }
    }
}

/// Such as `3.1B` or `135M`.
fn rounded(size: &str) -> Option<u64> {
    let unit = if size.ends_with('M') { 1e6 } else { 1e9 };
    Some((size.strip_suffix(['M', 'B'])?.parse::<f64>().ok()? * unit) as u64)
}
