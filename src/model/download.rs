//! Fetching a model from Hugging Face, or from a mirror of it: resumed where it broke off, and checked.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::RANGE;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::transport::{self, read_up_to, root_cause};
use super::waiting::Waiter;
use crate::config::models::Offer;
use crate::config::{parse_url, variable};
use crate::error::{Error, Result};
use crate::event::{Event, Observer};
use crate::os::fs;
use crate::text;

const HUB: &str = "https://huggingface.co";
/// How long a connection may bring nothing. `HF_HUB_DOWNLOAD_TIMEOUT` changes it, as for the hub's own tools.
const SILENT_SECONDS: u64 = 20;
/// Tries in a row that get no further than an earlier one.
const MOST_FRUITLESS: u32 = 3;
const LARGEST_LISTING: usize = 4 << 20;
const HOW_TO_REACH: &str =
    "Check the network and any proxy. HF_ENDPOINT names a mirror, such as https://hf-mirror.com.";

struct Hub {
    http: reqwest::Client,
    address: String,
}

struct Listed {
    url: String,
    size: u64,
    sha256: String,
}

/// `target` comes to be only when it is whole and right.
pub fn download(offer: &Offer, target: &Path, observer: &dyn Observer) -> Result<()> {
    let (hub, waiter, partial) = (Hub::new()?, Waiter::new()?, target.with_extension("part"));
    observer.waiting("asking for the file");
    let listed = waiter.wait(hub.find(offer), observer)??;
    let unwritable = |error| Error::io("write", &partial, &error);
    let mut file = open(&partial).map_err(unwritable)?;
    if file.try_lock().is_err() {
        return Err(
            Error::failed("another xchat is downloading that model").hint("Wait for it to end.")
        );
    }
    let length = |file: &File| file.metadata().map_or(0, |found| found.len());
    refuse_without_room(&partial, listed.size.saturating_sub(length(&file)))?;
    let (mut furthest, mut fruitless) = (length(&file), 0);
    while length(&file) < listed.size {
        observer.waiting("downloading");
        let cause =
            waiter.wait(hub.fetch(&listed, &mut file, observer), observer)?.map_err(unwritable)?;
        fruitless = if length(&file) > furthest { 0 } else { fruitless + 1 };
        furthest = furthest.max(length(&file));
        if fruitless == MOST_FRUITLESS {
            let [done, all] = [length(&file), listed.size].map(text::size);
            return Err(Error::failed(format!(
                "the download has stopped at {done} of {all}: {cause}"
            ))
            .hint(format!("{HOW_TO_REACH}\nThe same command goes on from there.")));
        }
    }
    observer.waiting("checking the file");
    if sha256(&mut file, observer).map_err(|error| error.downcast().unwrap_or_else(unwritable))?
        != listed.sha256
    {
        let _ = std::fs::remove_file(&partial);
        return Err(Error::failed(
            "the download does not have the SHA-256 that the hub gives, so it is deleted",
        )
        .hint("Run the same command again, or name another mirror in HF_ENDPOINT."));
    }
    file.sync_all().and_then(|()| std::fs::rename(&partial, target)).map_err(unwritable)
}

fn open(partial: &Path) -> io::Result<File> {
    fs::create_private_dirs(partial.parent().unwrap_or(partial))?;
    File::options().read(true).append(true).create(true).open(partial)
}

fn refuse_without_room(file: &Path, needed: u64) -> Result<()> {
    let disk = nix::sys::statvfs::statvfs(file).ok();
    let free =
        disk.map(|disk| u128::from(disk.blocks_available()) * u128::from(disk.fragment_size()));
    match free.and_then(|free| u64::try_from(free).ok()).filter(|free| *free < needed) {
        Some(free) => Err(Error::failed(format!(
            "the model needs {}, and its disk has {} free",
            text::size(needed),
            text::size(free)
        ))
        .hint("Free some space, or set XDG_DATA_HOME to a folder on another disk.")),
        None => Ok(()),
    }
}

fn sha256(file: &mut File, observer: &dyn Observer) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 20]);
    file.rewind()?;
    loop {
        observer.pulse().map_err(io::Error::other)?;
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            length => hasher.update(&buffer[..length]),
        }
    }
}

impl Hub {
    fn new() -> Result<Self> {
        let address = variable("HF_ENDPOINT").unwrap_or(HUB.into());
        parse_url(&address).map_err(|_| {
            Error::failed("HF_ENDPOINT is not an http or https address")
                .hint("Write it whole, as in https://hf-mirror.com.")
        })?;
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|it| it.parse().ok());
        let silence = Duration::from_secs(seconds.unwrap_or(SILENT_SECONDS));
        let http = transport::builder().connect_timeout(silence).read_timeout(silence).build();
        let http = http.map_err(|error| {
            Error::failed(format!("cannot set up the connection: {}", root_cause(&error)))
        })?;
        Ok(Self { http, address: address.trim_end_matches('/').to_owned() })
    }

    /// Mirrors serve one or the other of the hub's two lists of a repository's files.
    async fn files(&self, repository: &str) -> Result<Value> {
        let failed = |cause: String| {
            Error::failed(format!("cannot list {repository}: {cause}")).hint(HOW_TO_REACH)
        };
        let mut status = StatusCode::NOT_FOUND;
        for list in ["/tree/main", "?blobs=true"] {
            let response = self
                .http
                .get(format!("{}/api/models/{repository}{list}", self.address))
                .send()
                .await;
            let response = response.map_err(|error| failed(root_cause(&error.without_url())))?;
            status = response.status();
            if status.is_success() {
                let json =
                    serde_json::from_str::<Value>(&read_up_to(response, LARGEST_LISTING).await);
                let mut json =
                    json.map_err(|_| failed("the reply is not that of a model hub".into()))?;
                return Ok(json.get_mut("siblings").map(Value::take).unwrap_or(json));
            }
        }
        Err(failed(format!("the hub answered {status}")))
    }

    async fn find(&self, Offer { repository, file_ending, .. }: &Offer) -> Result<Listed> {
        let listed = |entry: &Value| {
            let (name, stored) =
                (entry["path"].as_str().or(entry["rfilename"].as_str())?, &entry["lfs"]);
            name.to_lowercase().ends_with(file_ending).then_some(Listed {
                url: format!("{}/{repository}/resolve/main/{name}", self.address),
                size: stored["size"].as_u64().or(entry["size"].as_u64())?,
                sha256: stored["oid"].as_str().or(stored["sha256"].as_str())?.to_lowercase(),
            })
        };
        self.files(repository).await?.as_array().into_iter().flatten().find_map(listed).ok_or_else(
            || {
                Error::failed(format!(
                    "{repository} lists no file that ends in {file_ending}, with its SHA-256"
                ))
                .hint("Download a GGUF file yourself, and give its path to `xchat model install`.")
            },
        )
    }

    /// Adds what one connection brings, and says why that has ended. The error is the disk's.
    async fn fetch(
        &self,
        listed: &Listed,
        file: &mut File,
        observer: &dyn Observer,
    ) -> io::Result<String> {
        let (mut done, mut request) = (file.metadata()?.len(), self.http.get(&listed.url));
        if done > 0 {
            request = request.header(RANGE, format!("bytes={done}-"));
        }
        let mut response = match request.send().await {
            Ok(response) if response.status().is_success() => response,
            Ok(response) => return Ok(format!("the hub answered {}", response.status())),
            Err(error) => return Ok(root_cause(&error.without_url())),
        };
        if response.status() != StatusCode::PARTIAL_CONTENT {
            file.set_len(0)?;
            done = 0;
        }
        while done < listed.size {
            match response.chunk().await {
                Ok(Some(bytes)) => {
                    file.write_all(&bytes)?;
                    done += bytes.len() as u64;
                    let _ = observer.event(Event::Progress { done, total: listed.size });
                }
                Ok(None) => break,
                Err(error) => return Ok(root_cause(&error.without_url())),
            }
        }
        Ok("the connection has ended".into())
    }
}
