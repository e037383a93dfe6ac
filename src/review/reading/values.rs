//! The small languages inside arguments: sort keys, sizes, ages, modes, signals and formats.

use super::pages::{Documented, ManualPages};
use crate::text::{count, lists};

const SIGNALS: &[(&str, &str, &str)] = &[
    ("0", "0", "no signal, only test that the process exists"),
    ("1", "HUP", "SIGHUP, which many servers take as a call to reload"),
    ("2", "INT", "SIGINT, as Ctrl-C does"),
    ("3", "QUIT", "SIGQUIT, which ends a process with a core dump"),
    ("6", "ABRT", "SIGABRT, which aborts a process"),
    ("9", "KILL", "SIGKILL, which ends a process with no chance to clean up"),
    ("15", "TERM", "SIGTERM, which asks a process to end"),
    ("", "STOP", "SIGSTOP, which pauses a process"),
    ("", "TSTP", "SIGTSTP, as Ctrl-Z does"),
    ("", "CONT", "SIGCONT, which resumes a paused process"),
];
const OTHER_SIGNALS: &str =
    "USR1 USR2 ALRM PIPE CHLD WINCH SEGV BUS FPE ILL TRAP TTIN TTOU URG IO PWR SYS INFO";

pub fn signal(written: &str) -> Option<String> {
    let upper = written.to_uppercase();
    let name = upper.strip_prefix("SIG").unwrap_or(&upper);
    let known = SIGNALS
        .iter()
        .find(|(number, known, _)| !name.is_empty() && [*number, *known].contains(&name));
    known.map(|(.., meaning)| (*meaning).to_owned()).or_else(|| match name.parse::<u8>() {
        Ok(number) => Some(format!("signal {number}")),
        Err(_) => lists(OTHER_SIGNALS, name).then(|| format!("SIG{name}")),
    })
}

/// What an option's value says, where that is more than its placeholder tells.
pub fn decode(pages: &ManualPages<'_>, option: &Documented, value: &str) -> Option<String> {
    let is = |programs, options| pages.is_among(programs) && lists(options, &option.name);
    let entry = &option.entry;
    let own_entry = || entry.page.meaning(entry.page.tag(Some(entry.tag?), |tag| tag == value)?);
    match () {
        () if is("sort", "-k --key") => sort_key(pages, value),
        () if is("find", "-mtime -atime -ctime") => age(value, "day"),
        () if is("find", "-mmin -amin -cmin") => age(value, "minute"),
        () if is("find", "-size") => size(value),
        () if is("find", "-perm") => permission_test(value),
        () if is("set bash", "-o") && value == "pipefail" => {
            Some("A pipeline fails if any command in it fails".to_owned())
        }
        () if is("mkdir install", "-m --mode") => mode(value),
        () if is("kill pkill killall timeout", "-s --signal") => signal(value),
        () if is("tail", "-n --lines") && value.starts_with('+') => {
            Some(format!("From line {} on", &value[1..]))
        }
        () if is("head", "-n --lines") && value.starts_with('-') => {
            Some(format!("All but the last {}", &value[1..]))
        }
        () if is("find stat", "-printf -c --format --printf") => directives(pages, value),
        () => own_entry(),
    }
}

fn sort_key(pages: &ManualPages<'_>, key: &str) -> Option<String> {
    let position = |text: &str| {
        let number = text.trim_end_matches(char::is_alphabetic);
        match number.split_once('.') {
            Some((field, character)) => {
                Some(format!("character {character} of field {}", field.parse::<u32>().ok()?))
            }
            None => Some(format!("field {}", number.parse::<u32>().ok()?)),
        }
    };
    let range = match key.split_once(',').map(|(start, end)| (position(start), position(end))) {
        Some((start, end)) if start == end => format!("{} alone", start?),
        Some((start, end)) => format!("{} to {}", start?, end?),
        None => format!("{} to the end of the line", position(key)?),
    };
    let orderings = key.chars().filter(char::is_ascii_alphabetic).take(8).map(|letter| {
        let meaning = pages.listed(&format!("-{letter}")).and_then(|found| found.entry.meaning);
        format!("; {letter}: {}", meaning.as_deref().unwrap_or("?"))
    });
    Some(format!("Sort by {range}{}", orderings.collect::<String>()))
}

/// find drops the fraction, so `+7` means eight whole days or more.
fn age(value: &str, unit: &str) -> Option<String> {
    let number: usize = value.trim_start_matches(['+', '-']).parse::<u32>().ok()? as usize;
    Some(match value.chars().next()? {
        '+' if unit == "day" => {
            format!("At least {} ago (more than {number} whole days)", count(number + 1, unit))
        }
        '+' => format!("More than {} ago", count(number, unit)),
        '-' => format!("Less than {} ago", count(number, unit)),
        _ if unit == "day" => format!("Between {number} and {} ago", count(number + 1, unit)),
        _ => format!("About {} ago", count(number, unit)),
    })
}

fn size(value: &str) -> Option<String> {
    let digits = value.trim_start_matches(['+', '-']).trim_end_matches(char::is_alphabetic);
    let number: u64 = digits.parse().ok()?;
    let unit = match value.chars().next_back()? {
        'c' => "bytes",
        'w' => "two-byte words",
        'k' => "KiB",
        'M' => "MiB",
        'G' => "GiB",
        'b' | '0'..='9' => "blocks of 512 bytes",
        _ => return None,
    };
    Some(match value.chars().next()? {
        '+' => format!("More than {number} {unit}"),
        '-' => {
            format!("At most {} {unit}, since sizes are first rounded up", number.saturating_sub(1))
        }
        _ => format!("{number} {unit}, after rounding up"),
    })
}

fn permission_test(value: &str) -> Option<String> {
    let (how, bits) = match value.split_at_checked(1)? {
        ("-", bits) => ("All of these bits", bits),
        ("/", bits) => ("Any of these bits", bits),
        _ => ("Exactly this mode", value),
    };
    Some(format!("{how}: {}", mode(bits)?))
}

/// A mode for chmod, in digits or in letters.
pub fn mode(written: &str) -> Option<String> {
    if let Some(bits) = u16::from_str_radix(written, 8).ok().filter(|_| !written.starts_with('+')) {
        let granted = |names: [&'static str; 3], shift: u16| -> Vec<_> {
            [4, 2, 1]
                .into_iter()
                .zip(names)
                .filter(|(bit, _)| bits >> shift & bit != 0)
                .map(|(_, name)| name)
                .collect()
        };
        let classes = [("owner", 6), ("group", 3), ("others", 0)].map(|(who, shift)| {
            let rights = granted(["read", "write", "execute"], shift).join(", ");
            format!("{who}: {}", if rights.is_empty() { "nothing" } else { &rights })
        });
        let special = granted(["setuid", "setgid", "sticky"], 9).into_iter().map(String::from);
        return Some(classes.into_iter().chain(special).collect::<Vec<_>>().join("; "));
    }
    let named = |letters: &str, names: &[(char, &str)]| {
        let name = |letter| names.iter().find(|(known, _)| *known == letter).map(|(_, name)| *name);
        letters.chars().map(name).collect::<Option<Vec<_>>>().map(|names| names.join(" and "))
    };
    let clause = |clause: &str| {
        let (who, change) = clause.split_at(clause.find(['+', '-', '='])?);
        let who = named(
            who,
            &[('u', "the owner"), ('g', "the group"), ('o', "others"), ('a', "everyone")],
        )?;
        let rights = [
            ('r', "read"),
            ('w', "write"),
            ('x', "execute"),
            ('X', "execute on folders"),
            ('s', "set-id"),
            ('t', "sticky"),
        ];
        let rights = named(&change[1..], &rights)?;
        let verb = match &change[..1] {
            "+" => "add",
            "-" => "remove",
            _ if rights.is_empty() => "allow nothing",
            _ => "allow only",
        };
        let who = if who.is_empty() { "all that the umask allows" } else { &who };
        Some(format!("{} for {who}", [verb, &rights].join(" ").trim_end()))
    };
    written.split(',').map(clause).collect::<Option<Vec<_>>>().map(|clauses| clauses.join("; "))
}

/// The `%` directives of a format, each with its entry in the manual.
pub fn directives(pages: &ManualPages<'_>, format: &str) -> Option<String> {
    let mut described = Vec::new();
    for piece in format.replace("%%", "").split('%').skip(1).take(12) {
        let Some(letter) = piece.chars().find(char::is_ascii_alphabetic) else { continue };
        let name = format!("%{letter}");
        let entry = pages.tagged(|tag| tag == name || tag == format!("{name}k"));
        described.extend(
            entry
                .and_then(|entry| entry.meaning)
                .map(|meaning| format!("{name} {}", meaning.trim_end_matches('.'))),
        );
    }
    described.dedup();
    (!described.is_empty()).then(|| format!("Format: {}", described.join("; ")))
}
