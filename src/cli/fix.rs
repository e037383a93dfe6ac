//! `xchat fix`: a repair of the last command.

use rust_i18n::t;

use super::arguments::Options;
use super::{cmd, load, open};
use crate::copilot::{Request, last};
use crate::error::{Error, Result};
use crate::terminal::Ui;

pub fn run(options: &Options, only_print: bool, words: &[String], ui: &Ui) -> Result<u8> {
    if !words.is_empty() {
        let words = words.join(" ");
        return Err(Error::usage(t!("`xchat fix` repairs the last command, and takes no words"))
            .hint(t!(
                "To have the model work on that, run: xchat ask fix %{words}",
                words = words
            )));
    }
    let config = load::config(options, ui)?;
    let failed = last::to_fix(open::to_look(options, &config, ui)?)?;
    let failed = failed.ok_or_else(|| last::is_missing("fix"))?;
    if failed.exit == Some(0) {
        return Err(Error::failed(t!(
            "there is nothing to fix: `%{line}` succeeded",
            line = failed.brief()
        )));
    }
    let request = Request::repair(failed, &config, ui);
    cmd::answer(open::conversation(options, config, None, ui)?, request, only_print, ui)
}
