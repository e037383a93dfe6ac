//! `xchat doctor`: what works, what does not, and what to do about it.

mod machine;
mod model;
mod shell;

use super::arguments::Options;
use super::load;
use crate::config::{Config, Untrusted};
use crate::error::{Error, Result};
use crate::mcp;
use crate::terminal::{Health, Ui};
use crate::text;

struct Finding {
    topic: &'static str,
    health: Health,
    text: String,
    remedy: Option<String>,
}

impl Finding {
    fn good(topic: &'static str, text: impl Into<String>) -> Self {
        Self { topic, health: Health::Good, text: text.into(), remedy: None }
    }

    /// Something that is not there, and that xchat does without.
    fn absent(topic: &'static str, text: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { topic, health: Health::Absent, text: text.into(), remedy: Some(remedy.into()) }
    }

    fn broken(topic: &'static str, text: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { health: Health::Broken, ..Self::absent(topic, text, remedy) }
    }

    /// Ctrl-C is no finding.
    fn from_error(topic: &'static str, error: Error) -> Result<Self> {
        match error.ends_the_run() {
            true => Err(error),
            false => Ok(Self::broken(
                topic,
                error.message,
                error.hint.unwrap_or("Mend that, then run this again.".into()),
            )),
        }
    }
}

type Examination = fn(&mut Config, &Ui) -> Result<Vec<Finding>>;

fn mcp_servers(config: &mut Config, ui: &Ui) -> Result<Vec<Finding>> {
    let Some(servers) = mcp::Servers::start(config, ui)? else { return Ok(Vec::new()) };
    let good = servers.started().map(|(name, tools)| {
        Ok(Finding::good("MCP", format!("{name} has {}.", text::count(tools.unwrap_or(0), "tool"))))
    });
    good.chain(servers.faults.iter().map(|fault| Finding::from_error("MCP", fault.clone())))
        .collect()
}

pub fn run(options: &Options, ui: &Ui) -> Result<()> {
    let (mut config, fault) = match Config::load(options.config.as_deref(), Untrusted::Ignore) {
        Ok(config) => (config, None),
        Err(fault) => (Config::empty(), Some(fault)),
    };
    let mut findings = match fault.clone() {
        Some(fault) => vec![Finding::from_error("config", fault)?],
        None => model::config(options, &config),
    };
    config.warnings.clear();
    let (mut config, mut broken) = (load::completed(config, options, ui), 0);
    let others: [Examination; 5] =
        [model::provider, mcp_servers, shell::hooks, shell::capture, machine::all];
    let mut others = others.into_iter().skip(usize::from(fault.is_some()));
    // Each is printed as it comes, since the provider can take its time.
    loop {
        for Finding { topic, health, text, remedy } in findings {
            broken += usize::from(health == Health::Broken);
            let mask = |text: &str| config.mask(text);
            ui.print_finding(health, topic, &mask(&text), remedy.as_deref().map(mask).as_deref())?;
        }
        let Some(examine) = others.next() else { break };
        findings = examine(&mut config, ui)?;
    }
    if broken == 0 {
        Ok(())
    } else {
        Err(Error::failed(format!("found {}", text::count(broken, "fault"))))
    }
}
