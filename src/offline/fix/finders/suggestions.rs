//! A tool's own "did you mean", of which one plain word is taken, and only if it is like ours.

use crate::offline::fix::edit::Found;
use crate::offline::fix::output::is_plain;
use crate::offline::fix::suspect::Suspect;
use crate::offline::fix::tables;
use crate::programs::Kind;
use crate::text::lists;
use crate::text::slips::{self, Cost};

const OFFERS: [&str; 8] = [
    "did you mean",
    "you meant",
    "similar command",
    "similar name",
    "similar argument",
    "similar subcommand",
    "similar value",
    "choose from",
];
const COMPLAINTS: [&str; 11] = [
    "unknown",
    "no such",
    "not a ",
    "unrecogni",
    "unexpected",
    "invalid",
    "missing script",
    "no available",
    "no command",
    "not defined",
    "target named",
];
const PROSE: &str = "this these one of is are exists or a the to for see run help tip usage";
/// How far from the offer its complaint and its suggestions may stand.
const REACH: usize = 300;

fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split([' ', '\'', ',', '?', '(', ')', '=', '[', ']']);
    let pieces = pieces.map(|piece| piece.trim_end_matches(['.', ':']));
    pieces.filter(|piece| is_plain(piece.trim_start_matches('-')) && !piece.contains(['/', '.']))
}

pub fn word(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let output = call.scene.output.as_ref()?;
    let (at, offer) = OFFERS.iter().filter_map(|o| Some((output.lower.find(o)?, o))).min()?;
    let start = output.text.floor_char_boundary(at.saturating_sub(REACH));
    let end = output.text.floor_char_boundary(at + REACH);
    COMPLAINTS.iter().find(|complaint| output.lower[start..at].contains(**complaint))?;
    let (complaint, offered) = (&output.text[start..at], &output.text[at + offer.len()..end]);
    let removes = call.invocation.words.iter().any(|w| tables::has("program", "destroys", &w.text));
    let operands =
        call.operands.iter().copied().filter(|_| !removes || call.subcommands.is_empty());
    let values = call.whole(call.of_kind(Kind::Value)).into_iter().filter(|_| !removes);
    let suspects = call.option_words().chain(operands.take(2)).chain(values);
    let mut ranked = Vec::new();
    for suspect in suspects {
        let typed = suspect.written.split('=').next().unwrap_or_default();
        if !words(complaint).any(|word| word == typed) {
            continue;
        }
        let limit = slips::allowance(typed).max(typed.len().min(6) as Cost * 4);
        let is_alike = |word: &&str| word.starts_with('-') == typed.starts_with('-');
        for meant in words(offered).filter(is_alike).filter(|w| *w != typed && !lists(PROSE, w)) {
            let is_cut_short = typed.len() > 2 && meant.starts_with(typed);
            let cost = slips::cost(typed, meant, limit).or(is_cut_short.then_some(limit));
            let rarity = if call.has_fact("usual", meant) { 0 } else { 3 };
            ranked.extend(cost.map(|cost| (cost + rarity, (suspect.span.start, typed, meant))));
        }
    }
    let (start, typed, meant) = slips::clear_winner(ranked)?;
    found.mark = Some(start..start + typed.len());
    found.set("old", typed);
    found.set("new", meant);
    Some(())
}

/// One of the commands that a tool lists for an abbreviation: the first that its spec has, or else the first.
pub fn choice(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let (output, word) =
        (call.scene.output.as_ref()?, call.subcommands.first().or(call.operands.first())?);
    let choices: Vec<_> = words(&output.text)
        .filter(|it| it.len() > word.text.len() && it.starts_with(&word.text))
        .collect();
    let meant =
        call.commands().find(|known| choices.contains(known)).or(choices.first().copied())?;
    // To stop or remove something is no matter for a guess.
    let removes = ["kill", "rem", "del", "rm", "unl"].iter().any(|verb| meant.starts_with(verb));
    (!removes).then(|| found.replace(word, meant))
}
