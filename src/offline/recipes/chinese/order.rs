//! From the order of Chinese words to that of English ones. The recipes take words in any order, so only
//! this matters: that a link stands before its value, and a condition with what it is a condition of.

use super::Word::{self, Amount, Given, Known, Number, Unknown};
use crate::text::lists;

const VERBS: &str = "show list find search delete create copy move count calculate change sort replace rename \
    extract compress decompress archive zip unzip stop start restart kill remove install uninstall merge push pull \
    commit stash switch undo revert convert download upload empty set add compare follow enable disable build run \
    concatenate combine join resize describe clean prune reload enter watch scale checkout stage unstage mount";
const UNITS: &str = "seconds minutes hours days weeks months years bytes MB";
/// What says of a value what it is, and in English stands before it.
const LABELS: &str = "port container image service branch user group process pod namespace deployment package \
    host tag remote volume node repository command variable";
const PLACES: &str = "FILE DIRECTORY here system subdirectories tree archive and";
const CONDITIONS: &str = "larger smaller older containing named not without modified accessed owned matching match \
    last ending starting at newer except start end contain";
const LINKS: &str = "to with as into";

fn text(word: &Word) -> &str {
    match word {
        Known(it) => it,
        Given(it) | Number(it) | Amount(it) | Unknown(it) => it,
    }
}

/// Whether it is, or starts with, one of these known words.
fn is(word: &Word, words: &str) -> bool {
    matches!(word, Known(it) if it.split(' ').next().is_some_and(|first| lists(words, first)))
}

fn ends_in(word: &Word, words: &str) -> bool {
    matches!(word, Known(it) if it.rsplit(' ').next().is_some_and(|last| lists(words, last)))
}

pub(super) fn may_lead_a_value(word: &Word) -> bool {
    is(word, VERBS)
        || is(word, LINKS)
        || is(word, "all each DE BA POST and or except named extension count ASK")
}

fn participle(verb: &str) -> String {
    match verb.split(' ').next().unwrap_or(verb) {
        "run" => "running".into(),
        verb @ ("empty" | "set") => verb.into(),
        "copy" => "copied".into(),
        verb @ ("stop" | "commit" | "zip") => format!("{verb}{}ed", &verb[verb.len() - 1..]),
        verb => format!("{}ed", verb.trim_end_matches('e')),
    }
}

/// What a few neighbours come to, and how many of them that takes.
fn turned(words: &[Word]) -> Option<(Vec<Word>, usize)> {
    let measure = |word: &Word| {
        matches!(word, Amount(_)) || matches!(word, Given(it) if it.starts_with(char::is_numeric))
    };
    Some(match words {
        [Number(number), unit @ Known(name), ..] if lists(UNITS, name) => {
            (vec![Amount(format!("{number} {}", text(unit)))], 2)
        }
        [Known(it), ..] if it.starts_with(char::is_numeric) => (vec![Amount((*it).into())], 1),
        [Known("NTH"), from @ Number(_), Known("to"), Known("NTH"), rest @ ..] => {
            ([&[Known("NTH"), from.clone(), Known("to")], rest].concat(), words.len())
        }
        [Known("NTH"), from @ Number(_), Known("to"), to @ Number(_), noun @ Known(_), ..] => {
            (vec![noun.clone(), from.clone(), Known("to"), to.clone()], 5)
        }
        [Known("NTH"), Number(one), noun @ Known(_), ..] if one == "1" && text(noun) == "lines" => {
            (vec![Known("first line")], 3)
        }
        [Known("NTH"), number @ Number(_), Known(noun), ..] => {
            (vec![Known(noun.trim_end_matches('s')), number.clone()], 3)
        }
        // Before a span of time, 最近 only says where it ends, and ranks nothing.
        [Known("newest" | "latest" | "recent" | "recently"), age @ Amount(_), ..] => {
            (vec![Known("last"), age.clone()], 2)
        }
        [Known("last"), age @ Amount(_), Known("WITHIN"), ..] => {
            (vec![Known("last"), age.clone()], 3)
        }
        [age @ Amount(_), Known("WITHIN"), ..] => (vec![Known("last"), age.clone()], 2),
        [age @ Amount(_), Known("AGO"), ..] => (vec![Known("older than"), age.clone()], 2),
        [amount, Known("ABOVE"), ..] if measure(amount) => {
            (vec![Known("larger than"), amount.clone()], 2)
        }
        [amount, Known("BELOW"), ..] if measure(amount) => {
            (vec![Known("smaller than"), amount.clone()], 2)
        }
        [Known("modified"), Known("AT"), ..] => (vec![Known("modified")], 2),
        [Known("modified"), Known("older than"), ..]
        | [Known("older than"), Known("modified"), ..] => (vec![Known("older than")], 2),
        [Known("older than"), age, Known("modified"), ..] => {
            (vec![Known("older than"), age.clone()], 3)
        }
        [Known("last"), age @ Amount(_), done, ..] if is(done, "modified accessed") => {
            (vec![done.clone(), Known("last"), age.clone()], 3)
        }
        [Known("larger than" | "last"), age @ Amount(_), Known("not"), done, ..]
        | [age @ Amount(_), Known("not"), done, ..]
            if is(done, "modified accessed") =>
        {
            (
                vec![Known("not"), done.clone(), Known("larger than"), age.clone()],
                if words[0] == *age { 3 } else { 4 },
            )
        }
        [Known("today"), Known("modified"), ..] => (vec![Known("modified today")], 2),
        [value @ Given(_), side, ..]
            if is(side, "start starting end ending") && words.get(2) == Some(&Known("DE")) =>
        {
            (vec![side.clone(), Known("with"), value.clone()], 2)
        }
        [Known("first" | "top"), number @ Number(_), most, ..]
            if is(most, "largest smallest newest oldest") =>
        {
            (vec![number.clone(), most.clone()], 3)
        }
        [most, Known("DE"), rest @ ..] if is(most, "largest smallest newest oldest") => {
            match rest {
                [Known("first" | "top"), number @ Number(_), ..] => {
                    (vec![number.clone(), most.clone()], 4)
                }
                [number @ Number(_), ..] => (vec![number.clone(), most.clone()], 3),
                _ => (vec![most.clone()], 2),
            }
        }
        [Known("by"), key, order, sort, ..]
            if is(order, "reverse ascending") && is(sort, "sort") =>
        {
            (vec![Known("sorted by"), key.clone(), order.clone()], 4)
        }
        [Known("by"), key, Known("sort reverse"), ..] => {
            (vec![Known("sorted by"), key.clone(), Known("reverse")], 3)
        }
        [Known("by"), key, sort, ..] if is(sort, "sort") => {
            (vec![Known("sorted by"), key.clone()], 3)
        }
        // 已停止的容器 is no call to stop any.
        [Known("PAST"), verb @ Known(it), ..] if is(verb, VERBS) => {
            (vec![Unknown(participle(it))], 2)
        }
        [verb @ Known(it), Known("DE"), ..]
            if is(verb, VERBS) && !is(verb, "count list") && !it.contains(' ') =>
        {
            (vec![Unknown(participle(it))], 1)
        }
        [Known("PAST"), ..] => (Vec::new(), 1),
        _ => return None,
    })
}

/// Takes out each place, and each exception, to stand at the end.
fn take_places(words: &mut Vec<Word>) -> Vec<Word> {
    let mut taken = Vec::new();
    let is_part =
        |word: &Word| matches!(word, Given(_)) || ends_in(word, PLACES) || is(word, LABELS);
    while let Some(end) = words.iter().position(|word| *word == Known("POST")) {
        words.remove(end);
        // A place has one value, and what stands before that is something else.
        let value = words[..end].iter().rposition(|it| !is_part(it) || matches!(it, Given(_)));
        let start = match value.map(|at| (at, &words[at])) {
            Some((at, Given(_))) => {
                at - usize::from(
                    at > 0 && is_part(&words[at - 1]) && !matches!(words[at - 1], Given(_)),
                )
            }
            Some((at, it)) if at + 1 == end && !may_lead_a_value(it) => at,
            found => found.map_or(0, |(at, _)| at + 1),
        };
        let lead = start.checked_sub(1).map(|at| &words[at]);
        if lead.is_some_and(|it| ends_in(it, LINKS)) || start == end {
            continue;
        }
        let (is_led, link) = (
            lead.is_some_and(|it| is(it, "AT from")),
            if lead == Some(&Known("from")) { "from" } else { "in" },
        );
        words.drain(end..end + usize::from(words.get(end) == Some(&Known("DE"))));
        taken.push(Known(link));
        taken.extend(words.drain(start - usize::from(is_led)..end).skip(usize::from(is_led)));
    }
    while let Some(at) = words.iter().position(|word| *word == Known("AT")) {
        let length = words[at + 1..].iter().take_while(|it| is_part(it)).count();
        let place: Vec<_> = words.drain(at..=at + length).skip(1).collect();
        taken.extend((!place.is_empty()).then_some(Known("in")).into_iter().chain(place));
    }
    let marks =
        ["except", "BESIDES"].map(|mark| words.iter().position(|word| *word == Known(mark)));
    let end = marks[1].or_else(|| {
        Some(
            marks[0]?
                + words[marks[0]?..].iter().position(|it| is(it, "DE all") || is(it, VERBS))?,
        )
    });
    if let Some((start, end)) = marks[0].zip(end).filter(|(start, end)| start < end) {
        let marks = words[end..].iter().take_while(|it| is(it, "BESIDES DE")).count();
        taken.extend(words.drain(start..end + marks).filter(|it| !is(it, "BESIDES DE")));
    }
    taken
}

/// 把 A 移动到 B is "move A to B".
fn put_verb_first(words: &mut Vec<Word>) {
    let Some(at) = words.iter().position(|word| *word == Known("BA")) else { return };
    words.remove(at);
    let is_done_to = |pair: &[Word]| matches!(pair, [Known(_), link] if is(link, LINKS));
    let listed = words[at..].iter().rposition(|word| is(word, VERBS));
    let Some(place) = listed.or(words[at..].windows(2).position(is_done_to)).map(|it| at + it)
    else {
        return;
    };
    let Known(phrase) = words[place] else { return };
    let (verb, link) =
        phrase.rsplit_once(' ').filter(|(_, last)| lists(LINKS, last)).unwrap_or((phrase, "SKIP"));
    words[place] = Known(link);
    words.insert(at, Known(verb));
    words.retain(|word| *word != Known("SKIP"));
}

/// A modifier that has a value in it goes after its noun.
fn put_modifiers_last(mut words: Vec<Word>) -> Vec<Word> {
    let head = words
        .iter()
        .take_while(|it| is(it, VERBS) || is(it, "all recursive recursively only total"))
        .count();
    let mut parts: Vec<_> =
        words.split_off(head).split(|word| *word == Known("DE")).map(Vec::from).collect();
    let mut noun = parts.pop().unwrap_or_default();
    let is_a_link =
        |at: &usize| is(&noun[*at], LINKS) && !matches!(noun[..*at].last(), Some(Number(_)));
    let tail = noun.split_off((1..noun.len()).find(is_a_link).unwrap_or(noun.len()));
    let mut after = Vec::new();
    for part in parts {
        if !part.iter().any(|it| matches!(it, Given(_) | Amount(_))) {
            words.extend(part);
            continue;
        }
        let is_an_owner = part.first().is_some_and(|it| !is(it, CONDITIONS) && !is(it, LINKS));
        after.splice(..0, is_an_owner.then_some(Known("of")).into_iter().chain(part));
    }
    [words, noun, after, tail].concat()
}

fn clause(words: &[Word]) -> Vec<Word> {
    let (mut words, mut at) = (words.to_vec(), 0);
    while at < words.len() {
        match turned(&words[at..]) {
            Some((new, length)) => {
                words.splice(at..at + length, new);
                at = at.saturating_sub(2);
            }
            None => at += 1,
        }
    }
    let places = take_places(&mut words);
    put_verb_first(&mut words);
    let mut words = [put_modifiers_last(words), places].concat();
    for at in (1..words.len()).rev() {
        let is_free = !words.get(at + 1).is_some_and(|it| matches!(it, Given(_) | Number(_)));
        if matches!(words[at - 1], Given(_) | Number(_))
            && is(&words[at], LABELS)
            && is_free
            && !is_a_tool(&words[at - 1])
        {
            words.swap(at - 1, at);
        }
    }
    words
}

fn is_a_tool(word: &Word) -> bool {
    lists("git docker k8s kubernetes kubectl systemd compose ssh", &text(word).to_lowercase())
}

/// `None` if a mark is left that has found nothing to go with.
pub(super) fn in_english(mut words: Vec<Word>) -> Option<String> {
    for at in 0..words.len() {
        let is_counted =
            words.get(at + 1).is_some_and(|next| is(next, "line lines FILE DIRECTORY"));
        match words[at] {
            Known("MUCH") if is_counted => return None,
            Known("MUCH") => words[at] = Known("ASK"),
            _ => {}
        }
    }
    let is_a_question = words.iter().any(|word| is(word, "ASK"));
    let plain = words.into_iter().filter(|word| *word != Known("ASK")).map(|word| match word {
        Known(it) => Known(it.trim_start_matches("ASK ")),
        word => word,
    });
    let plain: Vec<_> = plain.collect();
    let clauses =
        plain.split(|word| *word == Known("THEN")).filter(|it| !it.is_empty()).map(clause);
    let words = clauses.collect::<Vec<_>>().join(&Known("and"));
    // Chinese has no plural, so a noun is one only beside a name.
    let is_a_name = |at: Option<usize>| {
        let is_a_kind = |it: &str| {
            it.contains('*')
                || super::super::value::is_value_word(&it.trim_matches(['"', '.']).to_lowercase())
        };
        matches!(at.and_then(|at| words.get(at)), Some(Given(it)) if !is_a_kind(it))
    };
    let spelt = words.iter().enumerate().map(|(at, word)| {
        let is_one = is_a_name(at.checked_sub(1))
            || is_a_name(Some(at + 1))
            || words.first().is_some_and(|it| is(it, "create"))
            || matches!(&words[..at], [.., before, most]
                if is(most, "newest oldest") && !matches!(before, Number(_)));
        Some(match word {
            Known("FILE") => {
                if is_one {
                    "file"
                } else {
                    "files"
                }
            }
            Known("DIRECTORY") => {
                if is_one {
                    "directory"
                } else {
                    "directories"
                }
            }
            Known(mark) if lists("AGO WITHIN NTH BESIDES ABOVE BELOW BA AT POST DE", mark) => {
                return None;
            }
            word => text(word),
        })
    });
    Some(
        is_a_question
            .then_some(Some("what is"))
            .into_iter()
            .chain(spelt)
            .collect::<Option<Vec<_>>>()?
            .join(" "),
    )
}
