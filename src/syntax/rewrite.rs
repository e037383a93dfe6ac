//! Making a command mean the same on an interactive line as it does in a script.

use tree_sitter::Tree;

use super::here_documents;
use super::tree::{MAX_BYTES, tree};

fn tree_if_it_has(line: &str, mark: char) -> Option<Tree> {
    (line.contains(mark) && line.len() <= MAX_BYTES)
        .then(|| tree(line, &here_documents::find(line)))?
}

/// Escapes each `!` that bash or zsh would replace with a piece of their history.
pub fn without_history_expansion(line: &str) -> String {
    let Some(tree) = tree_if_it_has(line, '!') else { return line.to_owned() };
    let rewrite = |(at, c): (usize, char)| {
        let is_live = c == '!'
            && !line[..at].ends_with(['\\', '$', '['])
            && line[at + 1..]
                .starts_with(|next: char| !next.is_whitespace() && !"=(".contains(next));
        let node =
            is_live.then(|| tree.root_node().descendant_for_byte_range(at, at + 1)).flatten();
        match node.map(|node| node.kind()) {
            Some("word") => "\\!".to_owned(),
            Some("string_content") => "\"\\!\"".to_owned(),
            _ => c.to_string(),
        }
    };
    line.char_indices().map(rewrite).collect()
}

/// Splits a command from its comments, which an interactive zsh would take as words.
pub fn without_comments(line: &str) -> (String, Vec<&str>) {
    let Some(tree) = tree_if_it_has(line, '#') else {
        return (line.to_owned(), Vec::new());
    };
    let (mut code, mut comments, mut done) = (String::new(), Vec::new(), 0);
    for (at, _) in line.match_indices('#') {
        let node = tree.root_node().descendant_for_byte_range(at, at + 1);
        let starts_word = line[..at].chars().next_back().is_none_or(char::is_whitespace);
        let Some(comment) = node.filter(|n| n.kind() == "comment" && starts_word && at >= done)
        else {
            continue;
        };
        code.push_str(line[done..at].trim_end_matches([' ', '\t']));
        done = line.floor_char_boundary(comment.end_byte());
        comments.push(line[at..done].trim_start_matches('#').trim());
        if (code.is_empty() || code.ends_with('\n')) && line[done..].starts_with('\n') {
            done += 1;
        }
    }
    code.push_str(&line[done..]);
    (code, comments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_live_exclamation_mark_is_escaped() {
        for (line, escaped) in [
            ("echo !!", r"echo \!!"),
            (r##"echo "#!/bin/sh" "hi!""##, r##"echo "#"\!"/bin/sh" "hi"\!"""##),
        ] {
            assert_eq!(without_history_expansion(line), escaped);
        }
        let inert = r#"! [ a != b ] && echo "$(awk '!x')" $! ${!a} [!b] \!c"#;
        assert_eq!(without_history_expansion(inert), inert);
    }
}
