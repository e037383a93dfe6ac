//! Reading the REPL's entries: with an editor on a terminal that can take one, and else line by line.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};

use nix::sys::termios::{InputFlags, LocalFlags};
use reedline::{
    ColumnarMenu, CompletionResult, EditCommand, EditMode, Emacs, FileBackedHistory, History,
    HistoryItem, KeyCode, KeyModifiers, MenuBuilder, PromptEditMode, ReedlineEvent, ReedlineMenu,
    ReedlineRawEvent, Span, Suggestion, ValidationResult, Validator, default_emacs_keybindings,
};

use super::editor::{Editor, Entered};
use super::style::{Palette, is_dumb};
use super::tty::Tty;
use super::{Ui, is_interactive};
use crate::error::Result;
use crate::text::escape;

const REMEMBERED: usize = 2000;
const MENU: &str = "completions";
const MORE_PROMPT: &str = "... ";
const MARK_PASTES: &str = "\x1b[?2004h";
const PLAIN_PASTES: &str = "\x1b[?2004l";

/// Given the text before a word and the word so far, says what that word could be.
pub type Completer = Box<dyn Fn(&str, &str) -> Vec<String> + Send>;

/// What reedline does not report of the keys that made an entry.
#[derive(Default)]
struct Keys {
    ended_with_ctrl_d: bool,
    /// The text at each Enter that followed a backslash. A pasted backslash is not among them.
    continued: Vec<String>,
}

#[derive(Clone, Default)]
struct SharedKeys(Arc<Mutex<Keys>>);

impl SharedKeys {
    fn with<T>(&self, work: impl FnOnce(&mut Keys) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
    }
}

impl Validator for SharedKeys {
    fn validate(&self, text: &str) -> ValidationResult {
        if !text.ends_with('\\') {
            return ValidationResult::Complete;
        }
        self.with(|keys| keys.continued.push(text.to_owned()));
        ValidationResult::Incomplete
    }
}

/// Emacs keys, in which Ctrl-D submits and is noted.
struct Mode(Emacs, SharedKeys);

impl EditMode for Mode {
    fn parse_event(&mut self, event: ReedlineRawEvent) -> ReedlineEvent {
        let event = self.0.parse_event(event);
        let is_ctrl_d = event == ReedlineEvent::CtrlD;
        self.1.with(|keys| keys.ended_with_ctrl_d = is_ctrl_d);
        if is_ctrl_d { ReedlineEvent::Submit } else { event }
    }

    fn edit_mode(&self) -> PromptEditMode {
        self.0.edit_mode()
    }
}

struct Words(Completer);

impl reedline::Completer for Words {
    fn complete(&mut self, line: &str, cursor: usize) -> CompletionResult {
        let typed = line.get(..cursor).unwrap_or(line);
        let before = typed.trim_end_matches(|c: char| !c.is_whitespace());
        let suggestion = |value: String| Suggestion {
            append_whitespace: !value.ends_with('/'),
            value,
            span: Span::new(before.len(), typed.len()),
            ..Suggestion::default()
        };
        CompletionResult::fresh(
            self.0(before, &typed[before.len()..]).into_iter().map(suggestion).collect::<Vec<_>>(),
        )
    }
}

fn completing_keys() -> reedline::Keybindings {
    let mut bindings = default_emacs_keybindings();
    let complete =
        ReedlineEvent::UntilFound(vec![ReedlineEvent::Menu(MENU.into()), ReedlineEvent::MenuNext]);
    bindings.add_binding(KeyModifiers::NONE, KeyCode::Tab, complete);
    bindings.add_binding(KeyModifiers::SHIFT, KeyCode::BackTab, ReedlineEvent::MenuPrevious);
    bindings
}

impl Editor {
    fn completing(self, completer: Completer) -> Self {
        let menu = ColumnarMenu::default().with_name(MENU).with_marker("");
        self.with(|reedline| {
            reedline
                .with_completer(Box::new(Words(completer)))
                .with_menu(ReedlineMenu::EngineCompleter(Box::new(menu)))
                .with_quick_completions(true)
                .with_partial_completions(true)
        })
    }

    /// Tab completes the name of a file.
    pub(super) fn with_paths(self) -> Self {
        let editor = self.with(|it| it.with_edit_mode(Box::new(Emacs::new(completing_keys()))));
        editor.completing(Box::new(|_, word| crate::os::paths::completions(word)))
    }
}

fn can_edit() -> bool {
    is_interactive() && io::stdout().is_terminal() && !is_dumb()
}

pub struct ReplEditor {
    editor: Editor,
    keys: SharedKeys,
    /// Puts the terminal's mode back however the REPL ends.
    _terminal: Option<Tty>,
}

impl ReplEditor {
    /// `None` unless all three streams are a terminal that can take an editor. `history` is oldest first.
    pub fn new(history: impl FnOnce() -> Vec<String>, completer: Completer) -> Option<Self> {
        if !can_edit() {
            return None;
        }
        let mut remembered = FileBackedHistory::new(REMEMBERED).ok()?;
        for entry in history() {
            let _ = remembered.save(HistoryItem::from_command_line(escape::strip(&entry)));
        }
        let mut bindings = completing_keys();
        bindings.add_binding(
            KeyModifiers::CONTROL,
            KeyCode::Char('j'),
            ReedlineEvent::Edit(vec![EditCommand::InsertNewline]),
        );
        bindings.add_binding(KeyModifiers::ALT, KeyCode::Enter, ReedlineEvent::Submit);
        let keys = SharedKeys::default();
        let editor = Editor::new(true)
            .with(|reedline| {
                reedline
                    .with_ansi_colors(Palette::new(true).has_colour)
                    .with_edit_mode(Box::new(Mode(Emacs::new(bindings), keys.clone())))
                    .with_validator(Box::new(keys.clone()))
                    .with_history(Box::new(remembered))
            })
            .completing(completer);
        Some(Self { editor, keys, _terminal: Tty::open() })
    }

    /// The line starts with any message that was typed at the last question by mistake.
    pub fn read(&mut self, prompt: &str, ui: &Ui) -> Result<Entered> {
        self.editor.insert(&std::mem::take(&mut ui.state.borrow_mut().stray_words));
        let entered = self.editor.read(prompt)?;
        let Keys { ended_with_ctrl_d, mut continued } = self.keys.with(std::mem::take);
        Ok(match entered {
            Entered::Line(text) if text.is_empty() && ended_with_ctrl_d => Entered::End,
            // A shell reads its own backslashes.
            Entered::Line(mut text) if !text.trim_start().starts_with('!') => {
                continued.retain(|before| {
                    text.strip_prefix(before.as_str()).is_some_and(|rest| rest.starts_with('\n'))
                });
                continued.sort_by_key(String::len);
                continued.dedup();
                continued.iter().rev().for_each(|before| _ = text.remove(before.len() - 1));
                Entered::Line(text)
            }
            other => other,
        })
    }
}

/// Leaves pastes unmarked again, also after a panic.
struct Held(Tty);

impl Drop for Held {
    fn drop(&mut self) {
        self.0.write(PLAIN_PASTES);
    }
}

impl Ui {
    /// An entry from a pipe or a dumb terminal. A backslash at the end of a line adds another.
    pub fn read_plain_entry(&self, prompt: &str) -> Result<Entered> {
        let mut entry = String::new();
        loop {
            let prompt = if entry.is_empty() { prompt } else { MORE_PROMPT };
            let Some(line) = self.prompt_line(if is_interactive() { prompt } else { "" })? else {
                return Ok(if entry.is_empty() { Entered::End } else { Entered::Line(entry) });
            };
            match line.strip_suffix('\\') {
                Some(_)
                    if entry.trim_start().starts_with('!')
                        || line.trim_start().starts_with('!') =>
                {
                    entry.extend([&line, "\n"])
                }
                Some(start) => entry.extend([start, "\n"]),
                None => return Ok(Entered::Line(entry + &line)),
            }
        }
    }

    /// Keeps what is typed during `work` for the next prompt, as it was typed, and out of the answer.
    pub fn holding_keys<T>(&self, work: impl FnOnce() -> T) -> T {
        let _held = Tty::open().filter(|_| can_edit()).map(|tty| {
            tty.change_mode(|mode| {
                mode.local_flags.remove(LocalFlags::ICANON | LocalFlags::ECHO);
                mode.input_flags.remove(InputFlags::ICRNL);
            });
            tty.write(MARK_PASTES);
            Held(tty)
        });
        work()
    }
}
