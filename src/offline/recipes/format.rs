//! A notebook's text, and the recipes in it. `docs/notebooks.md` describes the format.

use std::ops::Range;

use super::template;
use super::value::{TYPES, Type, Value};
use crate::text;
use crate::text::entries::first_word;

const KEYS: [&str; 11] =
    ["ask", "recipe", "does", "run", "also", "slot", "gnu", "bsd", "fish", "more", "in"];
pub const MOST_SLOTS: usize = 6;

#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    pub kind: Type,
    pub default: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Form {
    /// `run`, `gnu`, `bsd` or `fish`.
    pub key: &'static str,
    pub template: String,
}

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub id: String,
    pub asks: Vec<String>,
    pub also: String,
    pub slots: Vec<Slot>,
    pub forms: Vec<Form>,
    pub does: String,
    /// The one folder that it is for, if it is not for all.
    pub folder: Option<String>,
    /// Its bytes in the notebook.
    pub span: Range<usize>,
}

impl Recipe {
    /// What it does, or else how it is asked for.
    pub fn summary(&self) -> &str {
        if self.does.is_empty() { &self.asks[0] } else { &self.does }
    }
}

/// A line that could not be read, by its number. The recipe that it stands in is left out.
pub struct Fault {
    pub line: usize,
    pub cause: String,
}

pub fn parse(text: &str) -> (Vec<Recipe>, Vec<Fault>) {
    // Each recipe's first line, or `None` if one of its lines has a fault.
    let (mut recipes, mut first_lines) = (Vec::<Recipe>::new(), Vec::new());
    let (mut faults, mut offset) = (Vec::new(), 0);
    for (line, raw) in (1..).zip(text.split_inclusive('\n')) {
        let start = offset;
        offset += raw.len();
        let (key, rest) = first_word(raw.trim_start_matches('\u{feff}').trim());
        if key.is_empty() || key.starts_with('#') {
            continue;
        } else if !KEYS.contains(&key) && text::nearest(key, KEYS) == Some("recipe") {
            // The fault is the new recipe's, and not that of the one before it.
            faults.push(Fault {
                line,
                cause: format!("there is no key `{key}`; did you mean `recipe`?"),
            });
            recipes.push(Recipe::default());
            first_lines.push(None);
            continue;
        } else if key == "recipe" {
            recipes.push(Recipe { id: rest.into(), span: start..offset, ..Recipe::default() });
            first_lines.push(Some(line));
            continue;
        }
        let Some((recipe, first_line)) = recipes.last_mut().zip(first_lines.last_mut()) else {
            faults.push(Fault { line, cause: "this comes before any `recipe` line".into() });
            continue;
        };
        recipe.span.end = offset;
        // The indentation of a command's further line can matter, as in a here-document.
        let rest = if key == "more" {
            raw.trim_start()[key.len()..]
                .trim_end_matches(['\r', '\n'])
                .get(2..)
                .unwrap_or_default()
        } else {
            rest
        };
        if let Err(cause) = recipe.add(key, rest) {
            faults.push(Fault { line, cause });
            *first_line = None;
        }
    }
    let mut first_lines = first_lines.into_iter();
    recipes.retain_mut(|recipe| {
        let Some(line) = first_lines.next().flatten() else { return false };
        let fault = recipe.add_named_slots().and_then(|()| recipe.check()).err();
        faults.extend(
            fault
                .as_ref()
                .map(|cause| Fault { line, cause: format!("the recipe `{}` {cause}", recipe.id) }),
        );
        fault.is_none()
    });
    (recipes, faults)
}

impl Recipe {
    fn add(&mut self, key: &str, text: &str) -> Result<(), String> {
        match (KEYS.iter().find(|known| **known == key).copied(), self.forms.last_mut()) {
            (Some("more"), Some(form)) => form.template.extend(["\n", text]),
            (Some("more"), None) => return Err("`more` has no command to go on from".into()),
            (Some(_), _) if text.is_empty() => return Err(format!("`{key}` has no text")),
            (Some("ask"), _) => self.asks.push(text.into()),
            (Some("also"), _) if self.also.is_empty() => self.also = text.into(),
            (Some("also"), _) => self.also.extend([" ", text]),
            (Some("in"), _) => self.folder = Some(text.into()),
            (Some("does"), _) => self.does = text.into(),
            (Some("slot"), _) => self.slots.push(slot(text)?),
            (Some(key), _) => self.forms.push(Form { key, template: text.into() }),
            (None, _) if key.contains('\u{a0}') => {
                return Err(
                    "it has no-break spaces, as text from a web page does; type plain ones".into(),
                );
            }
            (None, _) => {
                let hint = text::nearest(key, KEYS)
                    .map_or(format!("the keys are {}", KEYS.join(", ")), |near| {
                        format!("did you mean `{near}`?")
                    });
                return Err(format!("there is no key `{key}`; {hint}"));
            }
        }
        Ok(())
    }

    /// Adds the slots that are named after their types.
    fn add_named_slots(&mut self) -> Result<(), String> {
        for name in self.asks.iter().flat_map(|ask| template::names(ask)) {
            if self.slots.iter().all(|slot| slot.name != name) {
                let kind = Type::named(name)
                    .ok_or_else(|| format!("has no `slot` line for `{{{name}}}`"))?;
                self.slots.push(Slot { name: kind.name().into(), kind, default: None });
            }
        }
        Ok(())
    }

    /// Checks what no one line shows.
    fn check(&self) -> Result<(), String> {
        if !is_id(&self.id) {
            return Err("needs an id of letters, digits and hyphens".into());
        } else if self.asks.is_empty() || self.forms.is_empty() {
            return Err("needs an `ask` line and a `run` line".into());
        }
        self.check_forms()?;
        let is_in = |ask: &str, slot: &Slot| template::names(ask).any(|name| name == slot.name);
        let lacks =
            |slot: &&Slot| slot.default.is_none() && !self.asks.iter().all(|ask| is_in(ask, slot));
        match self.slots.iter().find(lacks) {
            Some(slot) => Err(format!(
                "needs a default for `{{{}}}`, or that slot in each `ask` line",
                slot.name
            )),
            None if self.slots.len() > MOST_SLOTS => {
                Err(format!("has more than {MOST_SLOTS} slots"))
            }
            None => Ok(()),
        }
    }

    /// Braces in a command are left alone, so a slip in a slot's name would reach the shell.
    fn check_forms(&self) -> Result<(), String> {
        let slot_names = || self.slots.iter().map(|slot| &*slot.name);
        let used = || self.forms.iter().flat_map(|form| template::slots(&form.template));
        for (name, form) in used() {
            match self.slots.iter().find(|slot| slot.name == name) {
                Some(slot) if !slot.kind.has_form(form) => {
                    return Err(format!(
                        "asks for `{{{name}.{form}}}`, and a {} has no such form",
                        slot.kind.name()
                    ));
                }
                None if !self.slots.is_empty() && Type::named(name).is_some() => {
                    return Err(format!("has `{{{name}}}` in its command, but in no `ask` line"));
                }
                _ => {}
            }
        }
        match slot_names().find(|name| used().all(|(other, _)| other != *name)) {
            Some(name) => Err(format!("does not use `{{{name}}}` in its command")),
            None => Ok(()),
        }
    }
}

pub fn is_id(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(['-', '.'])
        && text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

fn slot(text: &str) -> Result<Slot, String> {
    let (name, rest) = first_word(text);
    let (kind, default) = first_word(rest);
    let types = || TYPES.map(|(name, _)| name).join(", ");
    let kind = Type::named(kind)
        .ok_or_else(|| format!("`{kind}` is no type; the types are {}", types()))?;
    let value = (!default.is_empty()).then(|| {
        kind.accept(default, true).ok_or_else(|| format!("`{default}` is no {}", kind.name()))
    });
    Ok(Slot { name: name.into(), kind, default: value.transpose()? })
}

/// The text of a recipe.
pub fn write(id: &str, ask: &str, command: &str, key: &str) -> String {
    let ask = ask.split_whitespace().collect::<Vec<_>>().join(" ");
    format!(
        "recipe {id}\n  ask   {ask}\n  {key:<5} {}\n",
        command.trim().replace('\n', "\n  more  ")
    )
}
