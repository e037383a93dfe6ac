use super::{digest, rendered, section, word};

fn flood(level: &str, numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| format!("{level} module {} stopped\n", word(number))).collect()
}

#[test]
fn a_flood_of_errors_pushes_out_nothing_that_matters() {
    let common = "ERROR timeout talking to db\n".repeat(500);
    let input = [
        &common,
        &flood("ERROR", 0..10_000),
        "FATAL ledger is corrupt\nERROR quota: none left for this tenant\n",
        &flood("ERROR", 10_000..20_000),
        &common,
    ];
    let digest = digest(input.concat());
    assert!(digest.patterns.len() <= 4097);
    let text = digest.render(9000, &str::to_owned);
    let errors = section(&text, "Errors");
    let expected = [
        "[1 time, line 10501] FATAL ledger is corrupt",
        "[1000 times, lines 1-21002] ERROR timeout talking to db",
        "[1 time, line 10502] ERROR quota: none left for this tenant",
    ];
    assert_eq!(errors[..3], expected);
    let number = |line: &str, at| line.split(' ').nth(at).unwrap().parse::<usize>().unwrap();
    let [shown @ .., unshown, dropped] = &errors[3..] else { panic!("{text}") };
    assert_eq!(shown.len() + number(unshown, 5) + number(dropped, 1), 20_000);
    assert!(text.ends_with("21002: ERROR timeout talking to db\n"));
    assert!((8000..=9000).contains(&text.len()), "{}", text.len());
}

#[test]
fn a_late_pattern_is_exact_unless_it_was_once_dropped() {
    let input = flood("ERROR", 0..10_000)
        + &flood("ERROR", 0..1).repeat(9)
        + &flood("ERROR", 50_000..50_001).repeat(7);
    let expected = [
        "[at least 9 times, lines 10001-10009] ERROR module gagaga stopped",
        "[7 times, lines 10010-10016] ERROR module gagana stopped",
    ];
    assert_eq!(section(&rendered(input), "Errors")[..2], expected);
}

#[test]
fn a_flood_of_fatal_lines_leaves_room_for_errors() {
    let text = rendered(flood("FATAL", 0..500) + &"ERROR lost\n".repeat(5));
    assert_eq!(section(&text, "Errors")[8], "[5 times, lines 501-505] ERROR lost");
}

#[test]
fn an_unusual_line_leads_the_rare_ones() {
    let input =
        flood("INFO", 0..6000) + "INFO leader changed: now b\n" + &flood("INFO", 6000..12_000);
    assert_eq!(
        section(&rendered(input), "Rare")[0],
        "[1 time, line 6001] INFO leader changed: now b"
    );
}
