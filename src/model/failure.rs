//! The ways in which a request fails: what is worth another try, and what to say.

use std::fmt;
use std::time::Duration;

use super::refusal::Refusal;
use super::reply::Ending;
use crate::config::Endpoint;
use crate::error::{Error, ErrorKind};
use crate::text::{self, clip};

const MOST_RETRIES: u32 = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MODELS_NAMED: usize = 6;

#[derive(Debug)]
pub enum Failure {
    Refused(Refusal),
    Unreachable {
        cause: String,
        /// The connection was made and lost, which the next one may not be.
        was_dropped: bool,
    },
    TimedOut(Duration),
    CutOff,
    Stopped(String),
    Empty(Ending),
    /// There is no answer, and the service has read only this many tokens of the request.
    Overfull(u64),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(refusal @ Refusal { status: Some(status), is_in_stream: false, .. }) => {
                write!(f, "answered {status}: {}", refusal.summary())
            }
            Self::Refused(refusal) => write!(f, "reported an error: {}", refusal.summary()),
            Self::Unreachable { cause, .. } => write!(f, "cannot be reached: {cause}"),
            Self::TimedOut(limit) => write!(f, "has said nothing for {limit:?}"),
            Self::CutOff => f.write_str("cut its reply off before the end"),
            Self::Stopped(reason) => write!(f, "stopped the reply ({reason})"),
            Self::Empty(Ending::TokenLimit) => {
                f.write_str("reached its token limit before it had answered")
            }
            Self::Empty(Ending::Repeating) => f.write_str("kept repeating itself, and was cut off"),
            Self::Empty(_) => f.write_str("sent an empty reply"),
            Self::Overfull(read) => write!(f, "read only {read} tokens of the request"),
        }
    }
}

impl std::error::Error for Failure {}

pub const MORE_CONTEXT: &str = "Send less, or start Ollama with a larger OLLAMA_CONTEXT_LENGTH.";

impl Failure {
    pub fn refusal(&self) -> Option<&Refusal> {
        if let Self::Refused(refusal) = self { Some(refusal) } else { None }
    }

    pub fn is_too_long(&self) -> bool {
        matches!(self, Self::Overfull(_)) || self.refusal().is_some_and(Refusal::is_too_long)
    }

    /// How long to wait after this many retries, if the trouble may pass.
    pub fn retry_delay(&self, retries: u32, endpoint: &Endpoint) -> Option<Duration> {
        let backoff = Duration::from_millis((250 << retries) + fastrand::u64(..100));
        let delay = match self {
            // It has crashed, or has made way for a newer one.
            Self::Unreachable { .. } | Self::CutOff if endpoint.is_local() => {
                return (retries == 0).then_some(Duration::from_millis(50));
            }
            Self::Refused(refusal) if refusal.is_a_bad_call() && retries == 0 => backoff,
            Self::Refused(refusal) if refusal.may_pass() => refusal.retry_after.unwrap_or(backoff),
            Self::Unreachable { was_dropped: true, .. } => backoff,
            // A server here that is not running will not start by itself.
            Self::Unreachable { cause, .. }
                if cause.contains("refused") && !endpoint.is_loopback() =>
            {
                backoff
            }
            _ => return None,
        };
        (retries < MOST_RETRIES && delay <= LONGEST_WAIT).then_some(delay)
    }

    fn of_the_engine(&self) -> Option<Error> {
        let smaller = "Close other programs, or take a smaller model from `xchat model list`.";
        Some(match self {
            Self::Refused(refusal) => Error::failed(refusal.summary()).hint(match () {
                () if refusal.says(&["memory"]) => smaller,
                () if refusal.is_too_long() => "Send less, or start a new session.",
                () => "`xchat model install` downloads a sound model, or takes another file.",
            }),
            Self::Unreachable { .. } | Self::CutOff => {
                Error::failed("the model's engine has stopped twice")
                    .hint(format!("It may lack memory. {smaller}"))
            }
            _ => return None,
        })
    }

    /// `models` are those on offer, if they are known.
    pub fn into_error(self, endpoint: &Endpoint, models: &[String]) -> Error {
        if endpoint.is_local()
            && let Some(error) = self.of_the_engine()
        {
            return error;
        }
        let hint = match &self {
            Self::Refused(refusal) => remedy(refusal, endpoint, models),
            Self::Unreachable { cause, .. } if cause.contains("certificate") => {
                "For a private CA, name its file with ca_file in the provider's section, or in SSL_CERT_FILE.".into()
            }
            Self::Unreachable { cause, .. } if cause.contains("corrupt message") => {
                "It may not speak TLS. Try the base URL with http://.".into()
            }
            Self::Unreachable { .. } => match endpoint.service().and_then(|service| service.start) {
                Some(start) => format!("Is the server running? `{start}` starts it."),
                None if endpoint.is_loopback() => "Is the server running?".into(),
                None => "Check the network, any proxy, and the base URL.".into(),
            },
            Self::TimedOut(_) => "Try again. For a slow model, raise timeout in the provider's section.".into(),
            Self::Overfull(_) => MORE_CONTEXT.into(),
            Self::Empty(_) => "Try again, with a shorter prompt or another model.".into(),
            Self::Stopped(reason) if text::lists("content_filter sensitive", reason) => {
                "That is the service's content filter. Try other words.".into()
            }
            Self::CutOff | Self::Stopped(_) => String::from("Try again in a moment."),
        };
        let is_down = matches!(self, Self::Unreachable { .. } | Self::TimedOut(_))
            || self.refusal().is_some_and(|refusal| refusal.status >= Some(500));
        let kind = if is_down { ErrorKind::Unreachable } else { ErrorKind::Failed };
        Error::new(kind, format!("{} {self}", endpoint.address())).hint(hint)
    }
}

fn remedy(refusal: &Refusal, endpoint: &Endpoint, models: &[String]) -> String {
    let key = || {
        match &endpoint.key_place {
        Some(place) => format!("Check the API key, which came from {place}"),
        None => "No API key was sent. To send one, put `api_key = ${OPENAI_API_KEY}` in the provider's section, with the variable that holds it".into(),
    }
    };
    let has_version = endpoint.base_url.path().split('/').any(|part| {
        part.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    });
    match refusal.status {
        _ if refusal.has_no_credit() => {
            "The account has no credit or quota left. Add some, or choose another service with -p."
                .into()
        }
        _ if refusal.has_wrong_key() => format!("{}.", key()),
        Some(403) => {
            format!("{}. The account must also be allowed to use `{}`.", key(), endpoint.model)
        }
        _ if refusal.is_too_long() => "Send less, or set a lower [history] max_messages.".into(),
        _ if refusal.is_over_the_rate() => {
            "The request is larger than the account may send at once. Send less.".into()
        }
        _ if refusal.lacks_the_model() => {
            format!("It has no model `{}`. {}", endpoint.model, on_offer(&endpoint.model, models))
        }
        _ if refusal.has_wrong_path() && !has_version => {
            "Check the base URL: it probably lacks /v1 at its end.".into()
        }
        _ if refusal.has_wrong_path() => "Check the base URL: nothing answers at that path.".into(),
        Some(300..400) => {
            "It redirects to another address, where the key must not go. Check the base URL.".into()
        }
        _ if let Some(wait) = refusal.retry_after.filter(|wait| *wait > LONGEST_WAIT) => {
            format!(
                "It asks you to wait {:#}.",
                jiff::SignedDuration::from_secs(wait.as_secs().try_into().unwrap_or(i64::MAX))
            )
        }
        Some(status @ 400..429) if status != 408 => {
            "Check the model and the request parameters.".into()
        }
        _ => "Try again in a moment.".into(),
    }
}

/// The names that are most like the one asked for.
pub fn on_offer(wanted: &str, models: &[String]) -> String {
    if models.is_empty() {
        return "--model chooses another.".into();
    }
    let mut names: Vec<_> =
        models.iter().map(|name| (strsim::jaro_winkler(wanted, name), name)).collect();
    names.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let named: Vec<_> =
        names.iter().take(MODELS_NAMED).map(|(_, name)| clip::line(name, 60)).collect();
    let more = match models.len() - named.len() {
        0 => String::new(),
        more => format!(", and {more} more"),
    };
    format!("--model chooses one of: {}{more}.", named.join(", "))
}
