//! `xchat init`, and what the hooks that it prints call back for.

use std::path::Path;
use std::{env, io};

use super::app::App;
use super::arguments::{Hook, Options};
use super::offer::{Decision, Destination, Settled, revision};
use super::{analyze, cmd, completions, explain, fix, guard};
use crate::config::{Config, Overrides, ShellSettings, Untrusted, variable};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::interrupt;
use crate::review::preview::overlay;
use crate::shell::LiveShell;
use crate::shell::capture::restart::{RESTART, Restart};
use crate::shell::capture::{self, Arrangement, Reach, recorder};
use crate::shell::hooks::{self, WIDGET_VARIABLES};
use crate::syntax::Dialect;
use crate::terminal::widget::{FishLayout, Widget};
use crate::terminal::{Ui, proxy};
use crate::transcript::handover::{self, Privacy};

pub fn init(options: &Options, dialect: Dialect, wants_proxy: bool, ui: &Ui) -> Result<()> {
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
    ui.print(&hooks::script(dialect, &settings, wants_proxy))
}

pub fn run(hook: Hook, ui: &Ui) -> Result<u8> {
    match hook {
        Hook::Start { pid, shell, reach, login } => {
            ui.print(&start(pid, shell.zip(reach), login)?)?
        }
        Hook::Proxy { shell, by_hand } => return proxy(shell, by_hand),
        Hook::Record { runtime_dir, terminal } => {
            recorder::run(io::stdin(), &runtime_dir, terminal)
        }
        Hook::Save { shell, entry } => guard::save(shell, entry, ui),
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
/// folder. Hooks that name no reach are not told of capture.
fn start(pid: i32, capture: Option<(Dialect, Reach)>, is_login: bool) -> Result<String> {
    let shell = LiveShell::of_process(pid);
    shell.create()?;
    if !LiveShell::dead().is_empty() {
        let _ = with_privacy(handover::recover_dead_shells);
    }
    let arranged = capture.map(|(dialect, reach)| {
        match capture::arrange(&shell, reach, || Restart::of(pid, dialect, is_login)) {
            Arrangement::None => "none ".to_owned(),
            Arrangement::Proxy(restart) => format!("proxy:{} ", restart.encode()),
            Arrangement::Token(token) => token + " ",
        }
    });
    Ok(format!(
        "{} {}{}\n",
        jiff::Timestamp::now().as_second(),
        arranged.unwrap_or_default(),
        shell.dir().display()
    ))
}

/// The shell has replaced itself with us, so its folder is ours to clear away.
fn proxy(dialect: Dialect, was_by_hand: bool) -> Result<u8> {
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
    let typed = was_by_hand
        .then(|| format!(" {}\n", hooks::loading_line(dialect, &binary.to_string_lossy(), "")));
    let greeting = "xchat: this is a fresh shell, with capture. Put that line in your start-up file to keep it.\n";
    proxy::run(&restart, typed.as_deref().map(|typed| (greeting, typed)))
}

/// After Ctrl-G the user may run the proposal, edit it first, or clear the line and do something else.
fn remember_proposal(shell: &LiveShell, privacy: &Privacy<'_>) {
    const LEAST_LIKENESS: f64 = 0.5;
    let (Some(request), Some(proposal), Some(ran)) =
        (shell.take_request(), shell.proposal(), handover::just_ran(shell))
    else {
        return;
    };
    let is_an_edit = ran.line.split(' ').next() == proposal.split(' ').next()
        && (ran.line.starts_with(&proposal)
            || strsim::sorensen_dice(&ran.line, &proposal) >= LEAST_LIKENESS);
    // "delete a.txt" must not come to mean `rm b.txt`.
    let named = request
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
    let mut operands = named.filter(|word| {
        proposal
            .split_whitespace()
            .skip(1)
            .any(|own| own.trim_matches(|c: char| c.is_ascii_punctuation()) == *word)
    });
    if ran.exit == Some(0) && is_an_edit && operands.all(|word| ran.line.contains(word)) {
        let _ = cmd::remember(
            &request,
            &ran.line,
            Dialect::of(&ran.shell),
            Path::new(&ran.cwd),
            privacy,
        );
    }
}

/// Without the config, what is private is not known, so the journal must wait.
fn with_privacy<T>(work: impl FnOnce(&Privacy<'_>) -> T) -> Result<T> {
    let config = Config::load(None, Untrusted::Ignore)?;
    Ok(work(&Privacy {
        settings: &config.settings.shell,
        masker: &config.masker(&Overrides::default()),
    }))
}

/// Prints the line's replacement and exits 0, or prints nothing, so that the typed words stay.
fn widget(dialect: Dialect, work: fn(&str, Dialect, &Ui) -> Result<String>) -> Result<u8> {
    let variable = |name| env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
    let [line, prompt, cursor, _] = WIDGET_VARIABLES.map(variable);
    let layout =
        FishLayout { prompt: &prompt, line: &line, cursor: cursor.parse().unwrap_or(usize::MAX) };
    let widget = Widget::open((dialect == Dialect::Fish).then_some(layout));
    let widget =
        widget.ok_or_else(|| Error::failed("the key binding has no terminal to draw on"))?;
    let outcome = work(&line, dialect, &widget.ui).and_then(|command| widget.hand_over(&command));
    // 130 would make some shells act as if they had been interrupted themselves.
    Ok(super::status(outcome.map(|()| 0), &widget.ui).min(1))
}

fn explain_line(line: &str, dialect: Dialect, ui: &Ui) -> Result<String> {
    let options = Options { no_tokens: true, ..Options::default() };
    let mut app = App::for_copilot(&options, ui)?;
    match line.trim() {
        "" => analyze::last_commands(&mut app, 1, "")?,
        _ => explain::explain(&mut app, line, Some(dialect))?,
    }
    Ok(String::new())
}

fn replace_line(line: &str, dialect: Dialect, ui: &Ui) -> Result<String> {
    let (words, shell) = (line.trim(), LiveShell::current());
    let options = Options { no_tokens: true, ..Options::default() };
    let mut app = App::for_copilot(&options, ui)?;
    let earlier = shell.as_ref().and_then(LiveShell::take_request);
    let (settled, request) = if words.is_empty() {
        let failed = app.command_to_fix()?.filter(|last| last.exit != Some(0));
        let failed =
            failed.ok_or_else(|| Error::usage("first type what you want, then press the key"))?;
        (fix::fix(&mut app, &failed, Destination::Line, Some(dialect))?, None)
    } else if shell.as_ref().is_some_and(|shell| shell.has_proposed(words)) {
        let revised = revision(words, &ui.ask_revision()?.ok_or_else(interrupt::ctrl_c)?);
        (
            cmd::settle(&mut app, Decision::Revise(revised), Destination::Line, Some(dialect))?,
            earlier,
        )
    } else {
        // A leading `#` keeps a stray Enter from running the words.
        let request = words.strip_prefix("# ").unwrap_or(words);
        (
            cmd::answer(&mut app, request, Destination::Line, Some(dialect))?,
            Some(request.to_owned()),
        )
    };
    let Settled::ForLine(command) = settled else { return Ok(String::new()) };
    // A line that was private stays so.
    let command = if app.is_private { format!(" {command}") } else { command };
    if let Some(shell) = shell {
        shell.set_proposal(command.trim(), app.is_private);
        guard::set(&shell, &command, dialect)
            .unwrap_or_else(|error| ui.warn(&format!("there will be no undo: {error}")));
        request.filter(|_| !app.is_private).inspect(|request| shell.set_request(request));
    }
    Ok(command)
}
