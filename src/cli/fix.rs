//! `xchat fix`: a repair of the last command.

use super::arguments::Options;
use super::{cmd, load, open};
use crate::copilot::{Request, last};
use crate::error::{Error, Result};
use crate::terminal::Ui;

pub fn run(options: &Options, only_print: bool, ui: &Ui) -> Result<u8> {
    let config = load::config(options, ui)?;
    let failed = last::to_fix(open::to_look(options, &config, ui)?)?;
    let failed = failed.ok_or_else(|| last::is_missing("fix"))?;
    if failed.exit == Some(0) {
        return Err(Error::failed(format!(
            "there is nothing to fix: `{}` succeeded",
            failed.brief()
        )));
    }
    let request = Request::repair(failed, &config, ui);
    cmd::answer(open::conversation(options, config, None, ui)?, request, only_print, ui)
}
