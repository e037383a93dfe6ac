use super::{digest, masked, rendered, section};
use crate::offline::digest::Digester;

#[test]
fn lines_are_counted_with_or_without_a_last_newline() {
    assert_eq!(rendered(""), "0 lines, 0 bytes.\n");
    assert_eq!(["a", "a\n", "a\r\n\r\nb", "\n"].map(|input| digest(input).lines), [1, 1, 3, 1]);
}

#[test]
fn colours_and_progress_bars_are_shown_as_a_terminal_leaves_them() {
    let text = rendered("\x1b[1;31mERROR\x1b[0m lost\r\nERROR lost\n10%\r50%\r\x1b[K100%\r\nend");
    assert_eq!(section(&text, "Errors"), ["[2 times, lines 1-2] ERROR lost"]);
    assert_eq!(section(&text, "Last"), ["1: ERROR lost", "2: ERROR lost", "3: 100%", "4: end"]);
}

#[test]
fn binary_data_is_named_and_text_among_it_is_kept() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut input: Vec<u8> = (0..50_000).map(|_| rng.u8(..)).collect();
    input.extend(b"\n\0\0\0FATAL caf\xe9 closed\n");
    let text = rendered(input);
    assert_eq!(text.lines().nth(1), Some("This looks like binary data, not text."));
    assert!(section(&text, "Errors")[0].ends_with("] FATAL caf\u{fffd} closed"), "{text}");
    assert!(!text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
}

#[test]
fn a_line_with_no_end_takes_bounded_memory_and_shows_both_ends() {
    let mut digester = Digester::new();
    digester.push(b"ERROR start ");
    let filler = b"word ".repeat(20_000);
    (0..200).for_each(|_| digester.push(&filler));
    digester.push(b"the end");
    let digest = digester.finish();
    assert_eq!(digest.tail[0].text.len(), 6145);
    let text = digest.render(9000, &str::to_owned);
    assert!(text.contains("1: ERROR start word") && text.ends_with("word the end\n"), "{text}");
}

#[test]
fn a_secret_is_masked_wherever_a_line_is_cut() {
    let secret = format!("ghp_{}", "Zq7".repeat(12));
    for padding in (230..270).step_by(8).chain((4050..4100).step_by(8)) {
        for rest in [500, 2030, 9000] {
            let text =
                masked(format!("ERROR {} {secret} {}", "x".repeat(padding), "y".repeat(rest)));
            assert!(!text.contains("ghp_") && !text.contains("Zq7"), "{text}");
        }
    }
}

#[test]
fn no_part_of_a_private_key_is_shown() {
    let body = format!("{}Zq7+", "MIIEvQZq7/".repeat(6));
    let mut key = vec!["-----BEGIN RSA PRIVATE KEY-----"];
    key.extend([body.as_str(); 100]);
    key.extend(["Zq7w", "-----END RSA PRIVATE KEY-----"]);
    let wrapped = |start: &str, end: &str| -> String {
        key.iter().map(|line| format!("{start}{line}{end}\n")).collect()
    };
    for input in [
        wrapped("", "\r"),
        wrapped("10:00:00 app[1]: ", ""),
        wrapped(r#"{"log":""#, r#"\n","stream":"stdout"}"#),
        key.join("\\n"),
        key[..5].join("\\n"),
        key[50..].join("\n"),
        key[..50].join("\n"),
    ] {
        let text = masked(input + "\nFATAL cannot load the key");
        assert!(!text.contains("Zq7"), "{text}");
        assert!(section(&text, "Errors")[0].ends_with("] FATAL cannot load the key"), "{text}");
    }
}

#[test]
fn the_worst_of_a_long_line_counts_wherever_it_stands() {
    for filler in ["word ", "x", "{\"k\":1},"] {
        for before in (3000..20_000).step_by(997) {
            let [start, end] = [before, 20_000 - before].map(|it| filler.repeat(it / filler.len()));
            let text = masked(format!("INFO ok\n10:00:00 {start} FATAL disk gone {end}\n"));
            assert!(text.starts_with("2 lines") && text.contains("1 fatal, 0 error"), "{text}");
        }
    }
    let text = masked(format!("{0} FATAL disk gone {0}", "word ".repeat(2000)));
    assert!(section(&text, "Errors")[0].contains("FATAL disk gone"), "{text}");
}

#[test]
fn a_secret_that_another_line_names_is_masked() {
    let text = masked("ERROR bad spec\n- name: DB_PASSWORD\n  value: swordfish\n");
    assert!(text.contains("value: [xchat:masked]") && !text.contains("swordfish"), "{text}");
}

#[test]
fn chunks_do_not_matter_and_the_budget_holds() {
    let long = "long ".repeat(900);
    let pieces = [
        "\n",
        "\n",
        "\n",
        "\r",
        "\r\n",
        " ",
        "\t",
        "\0",
        "\x08",
        "\x1b",
        "\x1b[31m",
        "ERROR ",
        "0",
        "503",
        "status=",
        "错误",
        "\"",
        "/",
        ":",
        "-",
        "ab",
        "\tat a.B(B.java:1)",
        " --> a.rs",
        "Traceback (most recent call last):",
        "-----BEGIN PRIVATE KEY-----",
        "-----END ",
        &long,
    ];
    for seed in 0..60 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let input: String =
            (0..rng.usize(..400)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let (mut digester, mut rest) = (Digester::new(), input.as_bytes());
        let largest = [1, 7, 5000][rng.usize(..3)];
        while let Some(chunk) = rest.split_off(..rng.usize(1..=largest).min(rest.len()).max(1)) {
            digester.push(chunk);
        }
        let (chunked, whole) = (digester.finish(), digest(&input));
        for budget in [rng.usize(..2000), 24_000] {
            let text = chunked.render(budget, &str::to_owned);
            assert_eq!(text, whole.render(budget, &str::to_owned), "seed {seed}");
            assert!(text.len() <= budget, "seed {seed}");
        }
    }
}
