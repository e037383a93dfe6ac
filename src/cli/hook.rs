//! `xchat init`, and what the hooks that it prints call back for.

use std::{env, io};

use super::arguments::{Hook, Options};
use super::{analyze, cmd, completions, explain, load, open};
use crate::config::{Config, ShellSettings, Untrusted, WIDGET_VARIABLES, variable};
use crate::copilot::{Destination, KeyPress, last, remember_proposal};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::gate::guard;
use crate::review::preview::overlay;
use crate::shell::capture::restart::{RESTART, Restart};
use crate::shell::capture::{self, Arrangement, Reach, recorder};
use crate::shell::hooks::Extras;
use crate::shell::{LiveShell, Privacy, hooks};
use crate::syntax::Dialect;
use crate::terminal::widget::{FishLayout, Widget};
use crate::terminal::{Ui, proxy};
use crate::transcript::handover;

pub fn init(options: &Options, dialect: Dialect, extras: Extras, ui: &Ui) -> Result<()> {
    // The folder that a shell happens to start in has no say.
    let config = match options.config.as_deref() {
        Some(path) => Config::load(Some(path), Untrusted::Ignore),
        None => Config::users_own(),
    };
    // A fault in the config must not cost the user their hooks. Ctrl-G will name it again.
    let settings = config.map(|config| config.settings.shell).unwrap_or_else(|error| {
        ui.warn(&error.to_string());
        ShellSettings { capture: false, ..ShellSettings::default() }
    });
    ui.print(&hooks::script(dialect, &settings, extras))
}

pub fn run(hook: Hook, ui: &Ui) -> Result<u8> {
    match hook {
        Hook::Start { pid, shell, reach, login } => ui.print(&start(pid, shell, reach, login)?)?,
        Hook::Proxy { shell, by_hand, guard } => return proxy(shell, by_hand, guard),
        Hook::Record { runtime_dir, terminal } => {
            recorder::run(io::stdin(), &runtime_dir, terminal)
        }
        Hook::Save { shell, holds } => return Ok(guard::save(shell, holds, ui) as u8),
        Hook::Seal { status } => guard::seal(status, ui),
        Hook::Overlay => ui.print(&overlay::serve(io::stdin())?)?,
        Hook::Sync => with_privacy(|privacy| {
            LiveShell::hooked().map(|shell| {
                remember_proposal(&shell, privacy);
                // A line that is typed ahead may prove private, and its echo is in that output.
                (!ui.has_typed_keys()).then(|| handover::sync(&shell, privacy))
            })
        })
        .map(drop)?,
        Hook::End => with_privacy(|privacy| {
            LiveShell::hooked().map(|shell| handover::finish(shell, privacy))
        })
        .map(drop)?,
        Hook::Complete { words } => completions::complete(words, ui)?,
        Hook::Widget { shell } => return widget(shell, replace_line),
        Hook::Explain { shell } => return widget(shell, explain_line),
    }
    Ok(0)
}

/// Makes the shell's folder, and says on one line: the time, how its output is captured, and that
/// folder.
fn start(pid: i32, dialect: Dialect, reach: Reach, is_login: bool) -> Result<String> {
    let shell = LiveShell::of_process(pid);
    shell.create()?;
    if !LiveShell::dead().is_empty() {
        let _ = with_privacy(handover::recover_dead_shells);
    }
    let arranged = match capture::arrange(&shell, reach, || Restart::of(pid, dialect, is_login)) {
        Arrangement::None => "none".to_owned(),
        Arrangement::Proxy(restart) => format!("proxy:{}", restart.encode()),
        Arrangement::Token(token) => token,
    };
    Ok(format!("{} {arranged} {}\n", jiff::Timestamp::now().as_second(), shell.dir().display()))
}

/// The shell has replaced itself with us, so its folder is ours to clear away.
fn proxy(dialect: Dialect, was_by_hand: bool, guard: bool) -> Result<u8> {
    let former = LiveShell::of_process(std::process::id().cast_signed());
    let restart = variable(RESTART).and_then(|encoded| Restart::decode(&encoded));
    let mut restart = restart.unwrap_or_else(|| Restart::plain(dialect, false));
    if was_by_hand {
        // What the user has exported since is worth keeping, and no start-up file will redo it.
        restart.environment.clear();
    }
    match former.session() {
        Some(_) => _ = with_privacy(|privacy| handover::finish(former, privacy)),
        None => former.remove(),
    }
    let binary = env::current_exe().unwrap_or_default();
    let typed = was_by_hand.then(|| {
        format!(
            " {}\n",
            hooks::loading_line(
                dialect,
                &binary.to_string_lossy(),
                Extras { capture: false, guard }
            )
        )
    });
    let greeting = "xchat: this is a fresh shell, with capture. Put that line in your start-up file to keep it.\n";
    proxy::run(&restart, typed.as_deref().map(|typed| (greeting, typed)))
}

/// Without the config, what is private is not known, so the journal must wait.
fn with_privacy<T>(work: impl FnOnce(&Privacy<'_>) -> T) -> Result<T> {
    Ok(work(&Privacy::of(&Config::for_hook()?)))
}

/// Prints the line's replacement and exits 0, or prints nothing, so that the typed words stay.
fn widget(dialect: Dialect, work: fn(&str, Dialect, &Ui) -> Result<String>) -> Result<u8> {
    let variable = |name| env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
    let [line, prompt, cursor, ..] = WIDGET_VARIABLES.map(variable);
    let layout =
        FishLayout { prompt: &prompt, line: &line, cursor: cursor.parse().unwrap_or(usize::MAX) };
    let widget = Widget::open(dialect.language().repaints_in_place.then_some(layout));
    let widget =
        widget.ok_or_else(|| Error::failed("the key binding has no terminal to draw on"))?;
    let outcome = work(&line, dialect, &widget.ui).and_then(|command| widget.hand_over(&command));
    // 130 would make some shells act as if they had been interrupted themselves.
    Ok(super::status(outcome.map(|()| 0), &widget.ui).min(1))
}

fn explain_line(line: &str, dialect: Dialect, ui: &Ui) -> Result<String> {
    let options = Options { no_tokens: true, ..Options::default() };
    let config = load::config(&options, ui)?;
    match line.trim() {
        "" => analyze::last_commands(&options, config, 1, ("", false), ui),
        _ => explain::explain(&options, config, line, Some(dialect), ui).map(|()| String::new()),
    }
}

fn replace_line(line: &str, dialect: Dialect, ui: &Ui) -> Result<String> {
    let options = Options { no_tokens: true, ..Options::default() };
    let config = load::config(&options, ui)?;
    let pressed =
        KeyPress::on(line, || last::to_fix(open::to_look(&options, &config, ui)?), &config, ui)?;
    open::with(open::conversation(&options, config, Some(dialect), ui)?, ui, |conversation| {
        cmd::with_copilot(conversation, Destination::Line, ui, |copilot| {
            copilot.answer_key(pressed)
        })
    })
}
