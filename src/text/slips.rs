//! How likely it is that one word was typed for another.

/// About ten for each edit, and less for those that fingers make most.
pub type Cost = u32;

const CASE: Cost = 1;
const REPEAT: Cost = 5;
pub const SWAP: Cost = 6;
pub const OMISSION: Cost = 8;
pub const NEIGHBOUR: Cost = 9;
pub const EXTRA: Cost = 11;
pub const OTHER_KEY: Cost = 13;
/// The best candidate must lead by this much, or it is a toss-up.
const MARGIN: Cost = 2;
const LONGEST_WORD: usize = 80;

const KEY_ROWS: [&str; 4] = ["1234567890-", "qwertyuiop", "asdfghjkl;", "zxcvbnm,./"];

fn are_neighbours(a: char, b: char) -> bool {
    // In half keys, as each row is set off from the one above.
    let place = |key: char| {
        let mut rows = KEY_ROWS.iter().enumerate();
        rows.find_map(|(row, keys)| Some((row, keys.find(key)? * 2 + row)))
    };
    place(a).zip(place(b)).is_some_and(|(a, b)| a.0.abs_diff(b.0) <= 1 && a.1.abs_diff(b.1) <= 2)
}

fn substitution(typed: char, meant: char) -> Cost {
    let both_in = |set: &str| set.contains(typed) && set.contains(meant);
    match () {
        () if typed == meant => 0,
        () if both_in("-_ ") => REPEAT,
        () if are_neighbours(typed, meant) => NEIGHBOUR,
        () if both_in("aeiouy") || both_in("ck") || both_in("csz") || both_in("-_.") => EXTRA - 1,
        () => OTHER_KEY,
    }
}

fn extra(typed: &[char], at: usize) -> Cost {
    let beside = || [at.wrapping_sub(1), at + 1].into_iter().filter_map(|near| typed.get(near));
    match () {
        () if beside().any(|other| *other == typed[at]) => REPEAT,
        () if beside().any(|other| are_neighbours(*other, typed[at])) => NEIGHBOUR,
        () => EXTRA,
    }
}

/// The cost of typing `typed` for `meant`, if it is at most `limit`.
pub fn cost(typed: &str, meant: &str, limit: Cost) -> Option<Cost> {
    let case = if typed == meant { 0 } else { CASE };
    let most_edits = (limit / REPEAT) as usize;
    // This runs for every name on PATH, and these tests turn nearly all of them away.
    let letters = |word: &str| word.bytes().fold(0u32, |set, byte| set | 1 << (byte & 31));
    if typed.len().abs_diff(meant.len()) > most_edits
        || typed.len() > LONGEST_WORD
        || (letters(typed) ^ letters(meant)).count_ones() > limit.div_ceil(4)
    {
        return None;
    }
    let lower = |word: &str| word.chars().flat_map(char::to_lowercase).collect::<Vec<_>>();
    let (typed, meant) = (lower(typed), lower(meant));
    let omission = |at: usize| match at {
        0 => OMISSION + 1,
        _ if meant[at - 1] == meant[at] => REPEAT,
        _ => OMISSION,
    };
    let width = meant.len() + 1;
    let mut table = vec![0; (typed.len() + 1) * width];
    for cell in 1..table.len() {
        let (i, j) = (cell / width, cell % width);
        let ends_in_swap = i > 1 && j > 1 && [typed[i - 1], typed[i - 2]] == meant[j - 2..j];
        // A letter that came two places early or late.
        let ends_in_shift = i > 2
            && j > 2
            && ([typed[i - 1], typed[i - 3], typed[i - 2]] == meant[j - 3..j]
                || [typed[i - 2], typed[i - 1], typed[i - 3]] == meant[j - 3..j]);
        let ways = [
            (i > 0).then(|| table[cell - width] + extra(&typed, i - 1)),
            (j > 0).then(|| table[cell - 1] + omission(j - 1)),
            (i > 0 && j > 0)
                .then(|| table[cell - width - 1] + substitution(typed[i - 1], meant[j - 1])),
            ends_in_swap.then(|| table[cell - 2 * width - 2] + SWAP),
            ends_in_shift.then(|| table[cell - 3 * width - 3] + EXTRA),
        ];
        table[cell] = ways.into_iter().flatten().min().unwrap_or(0);
    }
    table.last().filter(|cost| **cost <= limit).map(|cost| case.max(*cost))
}

/// The most that a slip in this word may cost. Among short words, everything is near something.
pub fn allowance(typed: &str) -> Cost {
    match typed.trim_start_matches('-').chars().count() {
        0 | 1 => CASE,
        2 => NEIGHBOUR,
        3 => EXTRA,
        4 => OTHER_KEY,
        5 | 6 => 16,
        _ => 20,
    }
}

/// The cheapest candidate, unless another comes close.
pub fn clear_winner<T: PartialEq>(ranked: impl IntoIterator<Item = (Cost, T)>) -> Option<T> {
    let mut ranked: Vec<_> = ranked.into_iter().collect();
    ranked.sort_by_key(|(cost, _)| *cost);
    let mut ranked = ranked.into_iter();
    let (least, best) = ranked.next()?;
    ranked.all(|(cost, other)| other == best || cost >= least + MARGIN).then_some(best)
}

/// The name that `typed` is surely a slip for. A name that is on the list is no slip.
pub fn meant<'a>(
    typed: &str,
    names: impl IntoIterator<Item = &'a str>,
    limit: Cost,
) -> Option<&'a str> {
    let ranked = names.into_iter().filter_map(|name| match name == typed {
        true => Some((0, name)),
        false => Some((cost(typed, name, limit)? + MARGIN, name)),
    });
    clear_winner(ranked).filter(|name| *name != typed)
}

/// `v2` for `v3` names another thing, however near the keys are.
pub fn differ_in_number(a: &str, b: &str) -> bool {
    let digits = |word: &str| word.chars().filter(char::is_ascii_digit).collect::<String>();
    digits(a) != digits(b) && !digits(b).is_empty()
        || a.ends_with(|c: char| c.is_ascii_digit()) && digits(b).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn likely_slips_win_and_toss_ups_do_not() {
        assert_eq!(meant("gti", ["gpi", "git"], 13), Some("git"));
        assert_eq!(meant("cst", ["cut", "cat"], 13), Some("cat"));
        assert_eq!(meant("ct", ["cut", "cat"], 13), None);
        assert_eq!(meant("cat", ["Cat", "cat"], 13), None);
    }
}
