//! The rules in `rules/`, and what they make of a line.

use std::sync::LazyLock;

use super::edit::{self, Found};
use super::finders;
use super::scene::Scene;
use super::suspect::Suspect;
use crate::language;
use crate::text::entries::{Block, blocks};

/// In the order in which they are tried.
pub const FILES: [&str; 7] = [
    include_str!("rules/text.rules"),
    include_str!("rules/programs.rules"),
    include_str!("rules/words.rules"),
    include_str!("rules/git.rules"),
    include_str!("rules/files.rules"),
    include_str!("rules/tools.rules"),
    include_str!("rules/root.rules"),
];
const MOST_CALLS: usize = 24;

static RULES: LazyLock<Vec<Rule>> =
    LazyLock::new(|| FILES.into_iter().flat_map(blocks).map(Rule::new).collect());

pub struct Mend {
    #[cfg_attr(not(test), expect(dead_code, reason = "the examples check whose mend they get"))]
    pub rule: &'static str,
    pub line: String,
    pub reason: String,
    /// Where in the old line the failed command starts.
    pub at: usize,
    /// It adds a step, after which the disk is no guide to further slips.
    pub is_final: bool,
}

#[derive(Default)]
struct Rule {
    id: &'static str,
    /// With none, the rule is about the line's text and not about a command in it.
    shapes: Vec<&'static str>,
    /// Each kind of condition with its alternatives.
    conditions: Vec<(&'static str, Vec<&'static str>)>,
    edits: Vec<&'static str>,
    reason: &'static str,
}

/// What each rule that applies would make of the line, the earliest fault first.
pub fn mends<'a>(scene: &'a Scene<'a>) -> impl Iterator<Item = Mend> {
    let of_text = RULES.iter().filter(|rule| rule.shapes.is_empty());
    let may_have_failed =
        |call: &Suspect<'_>| !(scene.has_moved && matches!(call.name(), "cd" | "pushd"));
    let of_calls =
        Suspect::all(scene).take(MOST_CALLS).filter(may_have_failed).flat_map(move |call| {
            RULES.iter().filter_map(move |rule| {
                let fits = rule.shapes.iter().any(|shape| call.fits(shape));
                fits.then(|| rule.mend(scene, Some(&call))).flatten()
            })
        });
    of_text.filter_map(|rule| rule.mend(scene, None)).chain(of_calls)
}

impl Rule {
    fn new(block: Block) -> Self {
        let mut rule = Self { id: block.text, ..Self::default() };
        for (key, text) in block.entries() {
            match (key, rule.conditions.last_mut()) {
                ("when", _) => rule.shapes.push(text),
                ("edit", _) => rule.edits.push(text),
                ("why", _) => rule.reason = text,
                ("or", Some((_, alternatives))) => alternatives.push(text),
                ("exit" | "says" | "agrees" | "silent" | "if" | "unless", _) => {
                    rule.conditions.push((key, vec![text]));
                }
                // The rest are examples, which only the tests read.
                _ => {}
            }
        }
        rule
    }

    fn mend(&self, scene: &Scene<'_>, call: Option<&Suspect<'_>>) -> Option<Mend> {
        let mut found = call.map(Found::in_call).unwrap_or_default();
        for (kind, alternatives) in &self.conditions {
            holds(kind, alternatives, scene, call, &mut found).then_some(())?;
        }
        Some(Mend {
            rule: self.id,
            line: edit::apply(scene.line, &self.edits, call, &found)?,
            reason: found.as_prose(&language::translated(self.reason))?,
            at: call.map_or(0, |call| call.span().start),
            is_final: self.edits.iter().any(|edit| edit.starts_with("before")),
        })
    }
}

fn holds(
    kind: &str,
    alternatives: &[&str],
    scene: &Scene<'_>,
    call: Option<&Suspect<'_>>,
    found: &mut Found,
) -> bool {
    let mut any = |test: &dyn Fn(&str, &mut Found) -> bool| {
        alternatives.iter().any(|alternative| test(alternative, found))
    };
    let finds = |text: &str, found: &mut Found| finders::run(text, scene, call, found).is_some();
    let exited = |codes: &str, _: &mut Found| {
        scene.exit.is_none_or(|exit| codes.split(' ').any(|code| code.parse() == Ok(exit)))
    };
    match (kind, &scene.output) {
        ("if", _) => any(&finds),
        ("unless", _) => !any(&finds),
        ("exit", _) => any(&exited),
        ("silent", Some(output)) => !any(&|pattern, found| output.says(pattern, found)),
        (_, Some(output)) => any(&|pattern, found| output.says(pattern, found)),
        (_, None) => kind != "says",
    }
}
