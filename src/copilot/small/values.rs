//! The values in a request: the paths, numbers and names that its command must have.

use crate::text::{is_cjk, lists};

const QUOTES: [(char, char); 6] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('「', '」')];
/// The word after one of these is a name, unless it is a common word.
const NAMING: &str = "namespace ns branch named called user host pod container service tag remote \
    deployment session context image volume network group package unit";

/// `is_common` tells the words of the language from names.
pub fn of(request: &str, is_common: &dyn Fn(&str) -> bool) -> Vec<String> {
    let (mut values, mut rest, mut bare) = (Vec::new(), request, String::new());
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let opens = !bare.ends_with(|before: char| before.is_ascii_alphanumeric());
        let closer = QUOTES.iter().find(|(opener, _)| *opener == c && opens);
        match closer.and_then(|(_, closer)| rest.split_once(*closer)) {
            Some((quoted, after)) => {
                values.push(quoted.to_owned());
                (rest, bare) = (after, bare + " , ");
            }
            None => bare.push(if c.is_ascii() { c } else { ' ' }),
        }
    }
    // Among Chinese, whatever is in Latin letters is a name, or else a term of the trade.
    let (is_chinese, mut previous) = (request.contains(is_cjk), "");
    for piece in bare.split_whitespace() {
        let word =
            piece.trim_start_matches('(').trim_end_matches(['.', ',', ';', ':', '?', '!', ')']);
        let is_shaped = word.contains(['/', '.', '_', '@', '='])
            || word.starts_with(|c: char| c.is_ascii_digit());
        let may_be_a_name =
            is_chinese || lists(NAMING, previous) || word.contains(|c: char| c.is_ascii_digit());
        let is_prose = lists("e.g i.e etc and/or i/o", &word.to_lowercase());
        if (is_shaped && !is_prose)
            || (may_be_a_name
                && !word.ends_with("ing")
                && !word.ends_with("ed")
                && !is_common(word))
        {
            values.push(word.to_owned());
        }
        previous = piece;
    }
    values.retain(|value| value.contains(char::is_alphanumeric));
    values
}

/// The runs of letters, and the numbers, in lower case.
fn pieces(text: &str) -> Vec<String> {
    let chars: Vec<_> = text.to_lowercase().chars().collect();
    let kind = |c: &char| (c.is_alphanumeric(), c.is_numeric(), is_cjk(*c));
    let runs = chars.chunk_by(|a, b| kind(a) == kind(b));
    let runs = runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter);
    runs.map(|run| run.parse::<u64>().map_or(run.clone(), |number| number.to_string())).collect()
}

/// Whether a command may well have a value, in whatever form it needs it.
pub fn is_in(value: &str, command: &str, request: &str) -> bool {
    if let Some(path) = value.strip_prefix('~').or(value.starts_with('/').then_some(value)) {
        // With a piece of it missing, a path leads somewhere else.
        return command
            .replace(['\'', '"'], "")
            .contains(path.split('*').next().unwrap_or(path).trim_end_matches('/'));
    }
    let (own, given) = (pieces(value), pieces(command));
    let is_number = |piece: &String| piece.starts_with(char::is_numeric);
    if value.starts_with(|c: char| c.is_ascii_digit())
        && own.iter().filter(|it| is_number(it)).count() == 1
    {
        // Two weeks become 14 days, and "the first 1" needs no number.
        let asked = pieces(request);
        let has_converted = given.iter().any(|piece| is_number(piece) && !asked.contains(piece));
        return own[0] == "1" || own[0] == "0" || given.contains(&own[0]) || has_converted;
    }
    let lower = command.to_lowercase();
    own.iter().all(|piece| lower.contains(piece))
}

/// Whether a command has this very value, as it would if it had copied it.
pub fn stands_in(value: &str, text: &str) -> bool {
    let (own, given) = (pieces(value), pieces(text));
    !own.is_empty() && given.windows(own.len()).any(|run| run == own)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lacking(request: &str, command: &str) -> String {
        let mut values = of(request, &|word| lists("pod git logs with the", word));
        values.retain(|value| !is_in(value, command, request));
        values.join(" ")
    }

    #[test]
    fn a_dropped_value_is_found_and_a_converted_one_is_not() {
        for (request, command, dropped) in [
            ("apply a/b.yml to namespace blue", "kubectl apply -f a/b.yml", "blue"),
            ("apply a/b.yml to namespace blue", "kubectl -n blue apply -f ./a/b.yml", ""),
            ("用2222端口连接box7", "ssh box7", "2222"),
            ("查看blue里的pod", "kubectl get pods", "blue"),
            ("what's older than 2 weeks, e.g. logs", "find . -mtime +14", ""),
            ("copy it to /data/a.txt", "cp a.txt data/a.txt", "/data/a.txt"),
            ("list ~/notes/", "ls \"$HOME\"/notes", ""),
            ("files over 100MB", "find . -size +100M", ""),
            ("commit with \"fix login\"", "git commit -m fix", "fix login"),
            ("cut from 5 seconds", "ffmpeg -ss 00:00:05", ""),
            ("the container with the logs", "docker ps", ""),
        ] {
            assert_eq!(lacking(request, command), dropped, "{request}");
        }
        assert!(stands_in("a.jpg", "把a.jpg缩小") && !stands_in("a.jpg", "把ba.jpg缩小"));
    }
}
