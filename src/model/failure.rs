//! The ways in which a request fails: what is worth another try, and what to say.

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use rust_i18n::t;

use super::refusal::Refusal;
use super::reply::Ending;
use crate::config::{Endpoint, Service};
use crate::error::{Error, ErrorKind, Hint};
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
        f.write_str(&match self {
            Self::Refused(refusal @ Refusal { status: Some(status), is_in_stream: false, .. }) => {
                t!("answered %{status}: %{said}", status = status, said = refusal.summary())
            }
            Self::Refused(refusal) => t!("reported an error: %{said}", said = refusal.summary()),
            Self::Unreachable { cause, .. } => t!("cannot be reached: %{cause}", cause = cause),
            Self::TimedOut(limit) => {
                t!("has said nothing for %{time}", time = format!("{limit:?}"))
            }
            Self::CutOff => t!("cut its reply off before the end"),
            Self::Stopped(reason) => t!("stopped the reply (%{reason})", reason = reason),
            Self::Empty(Ending::TokenLimit) => {
                t!("reached its token limit before it had answered")
            }
            Self::Empty(Ending::Repeating) => t!("kept repeating itself, and was cut off"),
            Self::Empty(_) => t!("sent an empty reply"),
            Self::Overfull(read) => t!("read only %{n} tokens of the request", n = read),
        })
    }
}

impl std::error::Error for Failure {}

pub const MORE_CONTEXT: Hint =
    Hint(|| t!("Send less, or start Ollama with a larger OLLAMA_CONTEXT_LENGTH."));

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
        let smaller = t!("Close other programs, or take a smaller model from `xchat model list`.");
        Some(match self {
            Self::Refused(refusal) => Error::failed(refusal.summary()).hint(match () {
                () if refusal.says(&["memory"]) => smaller,
                () if refusal.is_too_long() => t!("Send less, or start a new session."),
                () => t!("`xchat model install` downloads a sound model, or takes another file."),
            }),
            Self::Unreachable { .. } | Self::CutOff => {
                Error::failed(t!("the model's engine has stopped twice"))
                    .hint(t!("It may lack memory. %{remedy}", remedy = smaller))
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
                t!(
                    "For a private CA, name its file with ca_file in the provider's section, or in SSL_CERT_FILE."
                )
            }
            Self::Unreachable { cause, .. } if cause.contains("corrupt message") => {
                t!("It may not speak TLS. Try the base URL with http://.")
            }
            Self::Unreachable { .. } => {
                match endpoint.service().and_then(|service| service.start) {
                    Some(start) => {
                        t!("Is the server running? `%{start}` starts it.", start = start)
                    }
                    None if endpoint.is_loopback() => t!("Is the server running?"),
                    None => t!("Check the network, any proxy, and the base URL."),
                }
            }
            Self::TimedOut(_) => {
                t!("Try again. For a slow model, raise timeout in the provider's section.")
            }
            Self::Overfull(_) => String::from(MORE_CONTEXT).into(),
            Self::Empty(_) => t!("Try again, with a shorter prompt or another model."),
            Self::Stopped(reason) if text::lists("content_filter sensitive", reason) => {
                t!("That is the service's content filter. Try other words.")
            }
            Self::CutOff | Self::Stopped(_) => t!("Try again in a moment."),
        };
        let is_down = matches!(self, Self::Unreachable { .. } | Self::TimedOut(_))
            || self.refusal().is_some_and(|refusal| refusal.status >= Some(500));
        let is_unserved =
            |it: &Refusal| it.status == Some(429) || it.has_no_credit() || it.lacks_the_model();
        let kind = match self.refusal() {
            _ if is_down => ErrorKind::Unreachable,
            Some(refusal) if is_unserved(refusal) => ErrorKind::Unserved,
            _ => ErrorKind::Failed,
        };
        Error::new(kind, format!("{} {self}", endpoint.address())).hint(hint)
    }
}

fn remedy(refusal: &Refusal, endpoint: &Endpoint, models: &[String]) -> Cow<'static, str> {
    let key = || match &endpoint.key_place {
        Some(place) => t!("Check the API key, which came from %{place}", place = place),
        None => t!(
            "No API key was sent. To send one, put `api_key = ${OPENAI_API_KEY}` in the provider's section, with the variable that holds it"
        ),
    };
    let has_version = endpoint.base_url.path().split('/').any(|part| {
        part.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    });
    match refusal.status {
        _ if refusal.has_no_credit() => t!(
            "The account has no credit or quota left. Add some, or choose another service with -p."
        ),
        _ if refusal.has_wrong_key()
            && let Some(twin) = endpoint.service().and_then(Service::twin) =>
        {
            t!(
                "%{advice}. A key of the other region needs `-p %{preset}`.",
                advice = key(),
                preset = twin.name
            )
        }
        _ if refusal.has_wrong_key() => t!("%{advice}.", advice = key()),
        Some(403) => t!(
            "%{advice}. The account must also be allowed to use `%{model}`.",
            advice = key(),
            model = endpoint.model
        ),
        _ if refusal.is_too_long() => {
            t!("Send less, or set a lower [history] max_messages.")
        }
        _ if refusal.is_over_the_rate() => {
            t!("The request is larger than the account may send at once. Send less.")
        }
        _ if refusal.lacks_the_model() => t!(
            "It has no model `%{model}`. %{offer}",
            model = endpoint.model,
            offer = on_offer(&endpoint.model, models)
        ),
        _ if refusal.has_wrong_path() && !has_version => {
            t!("Check the base URL: it probably lacks /v1 at its end.")
        }
        _ if refusal.has_wrong_path() => {
            t!("Check the base URL: nothing answers at that path.")
        }
        Some(300..400) => {
            t!("It redirects to another address, where the key must not go. Check the base URL.")
        }
        _ if let Some(wait) = refusal.retry_after.filter(|wait| *wait > LONGEST_WAIT) => t!(
            "It asks you to wait %{time}.",
            time = format!(
                "{:#}",
                jiff::SignedDuration::from_secs(wait.as_secs().try_into().unwrap_or(i64::MAX))
            )
        ),
        Some(status @ 400..429) if status != 408 => {
            t!("Check the model and the request parameters.")
        }
        _ => t!("Try again in a moment."),
    }
}

/// The names that are most like the one asked for.
pub fn on_offer(wanted: &str, models: &[String]) -> String {
    if models.is_empty() {
        return t!("--model chooses another.").into();
    }
    let mut names: Vec<_> =
        models.iter().map(|name| (strsim::jaro_winkler(wanted, name), name)).collect();
    names.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let named: Vec<_> =
        names.iter().take(MODELS_NAMED).map(|(_, name)| clip::line(name, 60)).collect();
    let more = match models.len() - named.len() {
        0 => String::new(),
        more => t!(", and %{n} more", n = more).into_owned(),
    };
    t!("--model chooses one of: %{names}%{more}.", names = named.join(", "), more = more)
        .into_owned()
}
