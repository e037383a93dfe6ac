use super::*;

fn mask(text: &str) -> String {
    Masker::default().mask(text).into_owned()
}

/// A made-up line of a key.
fn key_line(width: usize, seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(|| rng.alphanumeric()).take(width).collect()
}

#[test]
fn every_rule_compiles() {
    for rule in shapes::RULES {
        assert!(!rule.compile().is_match(b""));
    }
}

#[test]
fn each_case_loses_its_secrets_and_nothing_else() {
    let cases =
        include_str!("cases.txt").lines().filter(|it| !it.is_empty() && !it.starts_with("##"));
    let mut faults = Vec::new();
    for case in cases.map(|case| case.replace('⏎', "\n").replace('→', "\t")) {
        let pieces = case.split(['«', '»']).enumerate();
        let expected: String = pieces.map(|(at, it)| if at % 2 == 1 { MASK } else { it }).collect();
        let masked = mask(&case.replace(['«', '»'], ""));
        if masked != expected || mask(&masked) != masked {
            faults.push(format!("{case}\n  gave {masked}\n  then {}", mask(&masked)));
        }
    }
    assert!(faults.is_empty(), "{} wrong:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn vendors_tokens_are_known_by_their_shape() {
    for prefix in ["sk-", "sk-ant-api03-", "ghp_", "github_pat_", "glpat-", "hf_", "xoxb-", "AIza"]
    {
        assert_eq!(mask(&format!("用 {prefix}{} now", key_line(36, 1))), format!("用 {MASK} now"));
    }
}

#[test]
fn any_part_of_a_private_key_is_masked_behind_any_prefix() {
    for width in [64, 70] {
        let body: Vec<_> =
            (0..9).map(|seed| key_line(width, seed)).chain(["Zq7w".into()]).collect();
        let mut key = vec!["-----BEGIN RSA PRIVATE KEY-----"];
        key.extend(body.iter().map(String::as_str).chain(["-----END RSA PRIVATE KEY-----"]));
        for (prefix, suffix) in [
            ("", "\n"),
            ("", "\r\n"),
            ("     7\t", "\n"),
            ("+", "\n"),
            ("./k.pem:3:", "\n"),
            ("web-1  | ", "\n"),
            ("", "\\n"),
            ("{\"log\":\"", "\\n\",\"stream\":\"stdout\"}\n"),
        ] {
            for part in [&key[..], &key[..5], &key[5..], &key[3..6]] {
                let text: String = part.iter().map(|it| format!("{prefix}{it}{suffix}")).collect();
                let masked = mask(&format!("{text}done"));
                assert!(body.iter().all(|line| !masked.contains(&line[..4])), "{masked}");
                assert_eq!(
                    masked.lines().count(),
                    text.lines().count() + usize::from(suffix != "\\n")
                );
                assert!(masked.ends_with("done"), "{masked}");
            }
        }
        assert!(!mask(&key.join(" ")).contains(&body[3]));
        let certificate = key.join("\n").replace("RSA PRIVATE KEY", "CERTIFICATE");
        for part in [&certificate[..], &certificate[..300], &certificate[28..]] {
            assert_eq!(mask(part), part);
        }
    }
}

#[test]
fn a_long_value_is_masked_to_its_end() {
    let value = key_line(5000, 2);
    assert_eq!(mask(&format!("a TOKEN={value} b")), format!("a TOKEN={MASK} b"));
    assert_eq!(mask(&format!("\"token\": \"{value}\", b")), format!("\"token\": \"{MASK}\", b"));
}

#[test]
fn a_piece_is_masked_by_what_came_before_it() {
    let masked = Masker::default().mask_part("- name: DB_PASSWORD\n  value: x\nTOKEN=y", 20..31);
    assert_eq!(masked, format!("  value: {MASK}\n"));
}

#[test]
fn known_values_are_masked_whatever_their_shape() {
    let mut masker = Masker::default();
    masker.add_key("plain words");
    masker.add_key("ollama");
    assert_eq!(masker.mask_keys("ollama, plain words"), format!("ollama, {MASK}"));
    for (name, value) in [
        ("DB_PASSWORD", "swordfish"),
        ("MY_TOKEN", "abc"),
        ("PGPASSWORD", "postgres"),
        ("PWD", "/home/me"),
        ("SSH_AUTH_SOCK", "/tmp/agent"),
        ("EDITOR", "vim-tiny"),
    ] {
        masker.add_variable(name, value);
    }
    assert_eq!(
        masker.mask("a swordfish\nabc\nabcd postgres /home/me /tmp/agent vim-tiny"),
        format!("a {MASK}\n{MASK}\nabcd postgres /home/me /tmp/agent vim-tiny")
    );
    assert!(!masker.holds_key("swordfish"), "the user's commands keep their variables");
}

#[test]
fn typed_secrets_come_back_in_the_command() {
    let mut typed = TypedSecrets::default();
    let hidden = typed.hide(&Masker::default(), "connect with PASSWORD=hunter2");
    assert_eq!(hidden, "connect with PASSWORD=[xchat:masked-1]");
    assert_eq!(typed.restore("db -w '[xchat:masked-1]'"), "db -w 'hunter2'");
    assert_eq!(typed.conceal("db -w hunter2"), format!("db -w {MASK}"));
}

#[test]
fn no_text_causes_a_panic_or_changes_the_number_of_lines() {
    let cases: Vec<_> = include_str!("cases.txt").lines().collect();
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..6000 {
        let mut text = cases[rng.usize(..cases.len())].replace('⏎', "\n");
        for _ in 0..3 {
            let at = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = if rng.u8(..4) == 0 { text.len() } else { at };
            text.replace_range(at..end, &crate::text::awkward(&mut rng));
        }
        assert_eq!(mask(&text).matches('\n').count(), text.matches('\n').count(), "{text:?}");
    }
}

#[test]
fn the_table_of_programs_has_only_keys_that_are_read() {
    let keys = "when until value joined pair last";
    crate::text::entries::assert_keys(&[include_str!("programs.table")], "program", keys);
}
