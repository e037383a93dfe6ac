//! The gate's question, and the few others, as they look and are answered on `/dev/tty`.

use rust_i18n::t;

use super::editor::Editor;
use super::report::{Layout, it_does, level_name, safer_way};
use super::style::{self, Palette, Tone};
use super::tty::Tty;
use super::{Ui, attached, clipboard};
use crate::error::Result;
use crate::gate::{Answer, Aside, Frontend, Launch, Permit, Question, Ran, Subject};
use crate::language;
use crate::review::risk::{Level, Rating};
use crate::text::escape::visible;
use crate::undo::promise::Promise;

/// A wider box is harder to read than a taller one.
const WIDEST_BOX: usize = 100;

impl Frontend for Ui {
    fn ask(&self, question: &Question<'_>) -> Result<Answer> {
        self.stop_spinner();
        let Some(tty) = Tty::open() else {
            self.announce(question);
            return Ok(Answer::Nobody);
        };
        let palette = Palette::new(true);
        tty.expect_line(true);
        tty.write(&render(question, &t!("press p"), palette, tty.columns()));
        loop {
            tty.write(&prompt(question, palette, tty.columns()));
            let Some(typed) = tty.read_answer()? else { return Ok(Answer::No) };
            if let Some(answer) = self.follow_up(&typed.to_lowercase(), question, &tty)? {
                if typed.contains(|c: char| c == ' ' || !c.is_ascii())
                    && !language::is_a_yes(&typed)
                {
                    self.state.borrow_mut().stray_words = typed;
                }
                return Ok(answer);
            }
        }
    }

    fn announce(&self, question: &Question<'_>) {
        self.stop_spinner();
        if let Some(tty) = &self.widget_tty {
            // An Enter typed during the wait must not run a command that nobody has seen.
            tty.discard_typed_keys();
        }
        let to_preview = match question.subject {
            Subject::Line(_) => t!("press the key again, then p"),
            _ => t!("run `xchat preview` on it first"),
        };
        self.write(&render(question, &to_preview, self.palette, self.columns()));
    }

    fn ask_text(&self, prompt: &str) -> Result<Option<String>> {
        self.ask_line(prompt, true)
    }

    fn ask_key(&self, prompt: &str) -> Result<Option<char>> {
        self.stop_spinner();
        let Some(tty) = Tty::open() else { return Ok(None) };
        tty.watch_keys();
        tty.discard_typed_keys();
        tty.write(prompt);
        let key = tty.read_key();
        let shown = key.as_ref().ok().copied().flatten().filter(|key| !key.is_control());
        tty.write(&format!("{}\n", shown.map(String::from).unwrap_or_default()));
        key
    }

    fn ask_value(&self, prompt: &str) -> Result<Option<String>> {
        self.stop_spinner();
        let Some(tty) = Tty::open() else { return Ok(None) };
        tty.expect_line(true);
        Ok(self
            .editor()
            .with_paths()
            .read_on(&tty, &visible(prompt), "")?
            .filter(|it| !it.is_empty()))
    }

    fn ask_revision(&self) -> Result<Option<String>> {
        let Some(tty) = Tty::open() else { return Ok(None) };
        tty.expect_line(true);
        Ok(self
            .editor()
            .read_on(&tty, &t!("what to change: "), "")?
            .filter(|words| !words.is_empty()))
    }

    fn run(&self, permit: &Permit<'_>, launch: &Launch<'_>) -> Result<Ran> {
        attached::run(permit, launch)
    }

    fn show(&self, aside: Aside<'_>) {
        // These two are asked for at a question, and so go where that is.
        let at_the_question = |draw: &dyn Fn(Layout) -> String| {
            self.stop_spinner();
            let Some(tty) = Tty::open() else { return };
            tty.write(
                &(draw(Layout { palette: Palette::new(true), columns: tty.columns() }) + "\n"),
            );
        };
        match aside {
            Aside::Explanation(explanation) => at_the_question(&|layout| layout.tree(explanation)),
            Aside::Preview(report, folder) => {
                at_the_question(&|layout| layout.preview(report, folder))
            }
            Aside::Text(text) => self.show_aside(text),
            Aside::Problems(findings) => self.show_problems(findings),
            Aside::Tokens(tokens) => self.show_tokens(tokens),
        }
    }
}

impl Ui {
    /// The answer that `typed` leads to, or `None` to ask again.
    fn follow_up(&self, typed: &str, question: &Question<'_>, tty: &Tty) -> Result<Option<Answer>> {
        let edit = |prompt: &str, initial: &str| {
            self.editor().read_on(tty, prompt, initial).map(|text| text.filter(|t| !t.is_empty()))
        };
        let command = match question.subject {
            Subject::Command(command) | Subject::Line(command) => Some(command),
            _ => None,
        };
        Ok(match (typed, command) {
            _ if language::is_a_whole_yes(typed) => Some(Answer::Yes),
            _ if language::is_a_yes(typed) && question.rating.level < Level::Danger => {
                Some(Answer::Yes)
            }
            ("a" | "always", _) if question.offers_reads => Some(Answer::YesToReads),
            ("e" | "edit", Some(command)) => {
                edit(&t!("edit: "), &visible(command))?.map(Answer::Edited)
            }
            ("r" | "revise", _) => edit(&t!("what to change: "), "")?.map(Answer::Revise),
            ("x" | "?" | "explain", _) if question.findings.is_some() => Some(Answer::Explain),
            ("p" | "preview", Some(_)) => Some(Answer::Preview),
            ("c" | "copy", Some(command)) => {
                tty.write(&format!("{}\n", clipboard::copy(command, tty)));
                Some(Answer::Copied)
            }
            _ if language::is_a_yes(typed) => {
                tty.write(&format!("{}\n", t!("Only the whole word `yes` agrees to this.")));
                Some(Answer::No)
            }
            _ => Some(Answer::No),
        })
    }

    fn editor(&self) -> Editor {
        Editor::new(self.widget_tty.is_none())
    }

    /// A plain question. With no terminal the answer is no.
    pub fn confirm(&self, question: &str) -> Result<bool> {
        let answer = self.ask_line(&format!("{question} [y/N] "), true)?;
        Ok(answer.is_some_and(|typed| language::is_a_yes(&typed)))
    }

    pub fn ask_secret(&self, prompt: &str) -> Result<Option<String>> {
        Ok(self.ask_line(prompt, false)?.filter(|secret| !secret.is_empty()))
    }

    fn ask_line(&self, prompt: &str, echoes: bool) -> Result<Option<String>> {
        self.stop_spinner();
        let Some(tty) = Tty::open() else { return Ok(None) };
        tty.expect_line(echoes);
        tty.write(&visible(prompt));
        tty.read_answer()
    }
}

fn prompt(question: &Question<'_>, palette: Palette, columns: usize) -> String {
    let others = match question.subject {
        Subject::FileChange { .. } | Subject::PrivateFile(_) | Subject::ServerCall { .. } => {
            t!("r revise")
        }
        Subject::Line(_) => t!("e edit, r revise, x explain, p preview"),
        _ if question.findings.is_some() => t!("e edit, r revise, x explain, p preview, c copy"),
        _ => t!("e edit, r revise, p preview, c copy"),
    };
    let others = match question.offers_reads {
        true => t!("a allow proved reads for this session, %{keys}", keys = others),
        false => others,
    };
    let asked = match question.subject {
        Subject::Command(_) | Subject::ServerCall { .. } => t!("Run it?"),
        Subject::Line(_) => t!("Put it on the line?"),
        Subject::FileChange { .. } => t!("Write it?"),
        Subject::PrivateFile(_) => t!("Let the model read it?"),
    };
    let (asked, end) = match question.rating.level {
        Level::Danger => (t!("%{question} Type yes", question = asked), t!(": ")),
        _ => (t!("%{question} [y/N]", question = asked), " ".into()),
    };
    let fits = style::width(&asked) + style::width(&others) + 12 < columns;
    let others = t!("(or %{keys})", keys = others);
    let rows = style::wrap(&others, columns.max(8));
    let others =
        rows.iter().map(|row| palette.paint(Tone::Dim, row)).collect::<Vec<_>>().join("\n");
    if fits { format!("{asked} {others}{end}") } else { format!("{others}\n{asked}{end}") }
}

fn render(question: &Question<'_>, to_preview: &str, palette: Palette, columns: usize) -> String {
    let findings = question.findings.map(|findings| Layout { palette, columns }.findings(findings));
    let consequences =
        question.consequences.map(|it| Layout { palette, columns }.consequences(it, to_preview));
    let doubt = question.is_unsure.then(|| {
        Layout { palette, columns }.bulleted(
            Tone::Caution,
            &t!("unsure: "),
            &t!("the model may have this wrong, so read it before you run it"),
        )
    });
    render_subject(question, palette, columns)
        + &doubt.unwrap_or_default()
        + &findings.unwrap_or_default()
        + &consequences.unwrap_or_default()
}

fn render_subject(question: &Question<'_>, palette: Palette, columns: usize) -> String {
    let summary = |text: Option<&str>| {
        let looks = question.rating.only_looks.then(|| t!("It only looks, over the network."));
        let sentences: Vec<_> = text.into_iter().chain(looks.as_deref()).collect();
        summary(question.rating.level, &sentences.join(" "), palette, columns)
    };
    let is_undoable =
        question.consequences.is_some_and(|it| matches!(it.undo, Some(Promise::Whole)));
    match question.subject {
        // What can be taken back whole needs no alarm.
        Subject::Command(command) | Subject::Line(command)
            if let ([reason], true) = (
                &question.rating.reasons[..],
                is_undoable && question.rating.level == Level::Danger,
            ) =>
        {
            let reason = self::summary(Level::Danger, &it_does(reason), palette, columns);
            format!("{reason}{}\n", palette.paint(Tone::Strong, &visible(command)))
        }
        Subject::Command(command) | Subject::Line(command)
            if question.rating.level == Level::Danger =>
        {
            danger_box(command, question.rating, question.explanation, palette, columns)
        }
        Subject::Command(command) => {
            format!(
                "{}{}\n",
                summary(question.explanation),
                palette.paint(Tone::Strong, &visible(command))
            )
        }
        Subject::Line(_) => summary(question.explanation),
        Subject::PrivateFile(name) => summary(Some(&t!(
            "%{file} may hold credentials or history, and masking may miss some.",
            file = name
        ))),
        Subject::ServerCall { server, tool, arguments } => {
            let what = t!(
                "`%{tool}` of the MCP server `%{server}`. xchat cannot undo it.",
                tool = visible(tool),
                server = server
            );
            format!(
                "{}{}\n",
                summary(Some(&what)),
                palette.paint(Tone::Strong, &visible(arguments))
            )
        }
        Subject::FileChange { name, creates, diff } => {
            let heading = format!("{} {name}", if creates { t!("creates") } else { t!("changes") });
            let lines = diff.split_terminator('\n').map(|line| {
                let tone = match line.chars().next() {
                    Some('+') => Tone::Safe,
                    Some('-') => Tone::Danger,
                    _ => Tone::Dim,
                };
                palette.paint(tone, &visible(line)) + "\n"
            });
            [summary(Some(&heading))].into_iter().chain(lines).collect()
        }
    }
}

/// The level, then the explanation beside it.
fn summary(level: Level, explanation: &str, palette: Palette, columns: usize) -> String {
    let label = format!("[{}]", level_name(level));
    let indent = " ".repeat(style::width(&label));
    let explanation = visible(explanation).replace(['\n', '\t'], " ");
    let rows = style::wrap(&explanation, columns.saturating_sub(indent.len() + 2).max(8));
    let rows: Vec<_> =
        rows.iter().map(|row| format!(" {}", palette.paint(Tone::Dim, row))).collect();
    let tone = match level {
        Level::Read => Tone::Safe,
        Level::Write => Tone::Caution,
        Level::Danger => Tone::Danger,
    };
    format!("{}{}\n", palette.paint(tone, &label), rows.join(&format!("\n{indent}")))
}

fn danger_box(
    command: &str,
    rating: &Rating,
    explanation: Option<&str>,
    palette: Palette,
    columns: usize,
) -> String {
    let room = columns.min(WIDEST_BOX).saturating_sub(5).max(12);
    let command = visible(command).replace('\t', "    ");
    let mut rows: Vec<_> = command
        .lines()
        .flat_map(|l| style::rows(l, room))
        .map(|row| (Tone::Strong, row.into()))
        .collect();
    rows.push((Tone::Plain, String::new()));
    // The reasons are ours. The model's account comes after them, and quietly.
    let reasons = rating.reasons.iter().flat_map(|reason| {
        let safer = reason.safer.map(|safer| (Tone::Plain, "  ", safer_way(safer)));
        [(Tone::Danger, "! ", it_does(reason))].into_iter().chain(safer)
    });
    for (tone, bullet, text) in
        reasons.chain(explanation.map(|text| (Tone::Dim, "  ", text.to_owned())))
    {
        let text = visible(&text).replace(['\n', '\t'], " ");
        let bullets = [bullet].into_iter().chain(std::iter::repeat("  "));
        rows.extend(
            bullets
                .zip(style::wrap(&text, room - 2))
                .map(|(bullet, row)| (tone, format!("{bullet}{row}"))),
        );
    }
    let inner = rows.iter().map(|(_, row)| style::width(row)).max().unwrap_or(0).max(12);
    let edge = |text: &str| palette.paint(Tone::Danger, text);
    let boxed = rows.iter().map(|(tone, row)| {
        let padding = " ".repeat(inner - style::width(row));
        format!("{} {}{padding} {}\n", edge("│"), palette.paint(*tone, row), edge("│"))
    });
    let title = level_name(Level::Danger);
    let top = edge(&format!("┌─ {title} {}┐", "─".repeat(inner - style::width(&title) - 1)));
    format!(
        "{top}\n{}{}\n",
        boxed.collect::<String>(),
        edge(&format!("└{}┘", "─".repeat(inner + 2)))
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::review::risk::Reason;

    #[test]
    fn the_danger_box_shows_every_byte_within_the_width() {
        let reasons = vec![Reason {
            rule: "r",
            message: "does a very great deal of harm".into(),
            safer: None,
        }];
        let rating = Rating { reasons, ..Rating::plain(Level::Danger) };
        let drawn = danger_box(
            "rm -r 很长的名字很长的名字\x1b[2K\nls",
            &rating,
            None,
            Palette::new(false),
            30,
        );
        let expected = "\
┌─ danger ─────────────────┐
│ rm -r 很长的名字很长的名 │
│ 字\\x1b[2K                │
│ ls                       │
│                          │
│ ! It does a very great   │
│   deal of harm.          │
└──────────────────────────┘
";
        assert_eq!(drawn, expected);
    }
}
