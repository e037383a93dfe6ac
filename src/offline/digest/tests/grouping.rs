use super::{digest, rendered, section, word};
use crate::offline::digest::severity::Severity::{self, Error, Fatal, Ordinary, Warning};

fn counts(lines: impl IntoIterator<Item = impl Into<String>>) -> Vec<u64> {
    let input = lines.into_iter().map(Into::into).collect::<Vec<String>>().join("\n");
    let mut counts: Vec<_> = digest(input).patterns.iter().map(|pattern| pattern.count).collect();
    counts.sort_unstable();
    counts
}

const JUDGED: &[(Severity, &str)] = &[
    (Fatal, "2026-01-02 10:00:00 FATAL disk gone"),
    (Fatal, "[2026-01-02 10:00:00] app.CRITICAL: disk gone"),
    (Fatal, "panic: runtime error: index out of range"),
    (Fatal, "Jan  2 10:00:00 web kernel: app[12]: segfault at 0 ip 00007f"),
    (Fatal, "Jan  2 10:00:00 web kernel: Out of memory: Killed process 12 (java)"),
    (Fatal, "Jan  2 10:00:00 web kernel: java invoked oom-killer: order=0"),
    (Fatal, "F0102 10:00:00.000001 1 main.go:9] no config"),
    (Fatal, r#"{"level":60,"msg":"bye"}"#),
    (Fatal, "<10>Jan  2 10:00:00 web raid: degraded"),
    (Error, "E0102 10:00:00.000001 1 main.go:9] no config"),
    (Error, r#"{"msg":"INFO lost","level":"error"}"#),
    (Error, "ts=1 level=error msg=\"no route\""),
    (Error, "2026/01/02 10:00:00 [error] 7#7: *1 upstream closed"),
    (Error, "10:00:00 ERROR 0 rows came back"),
    (Error, "10:00:00-ERROR-no rows came back"),
    (Error, "main.c:3:5: error: expected ';'"),
    (Error, "error[E0308]: mismatched types"),
    (Error, "npm ERR! code ELIFECYCLE"),
    (Error, "worker 0 failed"),
    (Error, "read failed: 0 bytes left"),
    (Error, "test result: 3 passed; 2 failed"),
    (Error, "sync error: null pointer"),
    (Error, "java.io.IOException: Broken pipe"),
    (Error, "cat: /etc/shadow: Permission denied"),
    (Error, r#"1.2.3.4 - - [02/Jan/2026:10:00:00 +0000] "GET / HTTP/1.1" 502 17"#),
    (Error, "INFO GET /cart 503 12ms"),
    (Error, "10:00:00 连接数据库失败"),
    (Warning, "10:00:00 WARN retry failed"),
    (Warning, "main.c:3:5: warning: unused variable 'error'"),
    (Ordinary, "Finished with 0 errors, 0 warnings"),
    (Ordinary, "test result: ok. 3 passed; 0 failed"),
    (Ordinary, "Tests run: 9, Failures: 0, Errors: 0"),
    (Ordinary, "done error=nil user=ann"),
    (Ordinary, r#"{"msg":"done","error":null}"#),
    (Ordinary, r#"1.2.3.4 - - "GET /error.html HTTP/1.1" 200 512"#),
    (Ordinary, "registered ErrorHandler"),
    (Ordinary, "Compiling quick-error v1.2.3"),
    (Ordinary, "entering critical section"),
    (Ordinary, "10:00:00 INFO recovered from an error"),
    (Ordinary, r#"{"msg":"ERROR is gone","level":"info"}"#),
    (Ordinary, "I0102 10:00:00.000001 1 main.go:9] probe failed"),
    (Ordinary, "构建完成，0 个错误，无异常"),
];

#[test]
fn lines_are_judged_by_their_level_and_then_by_their_words() {
    let judged = |line: &str| digest(line).patterns[0].severity;
    let wrong: Vec<_> = JUDGED.iter().filter(|(wanted, line)| judged(line) != *wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn ids_of_every_kind_make_one_pattern() {
    let makers: [fn(&mut fastrand::Rng) -> String; 10] = [
        |rng| format!("{:>8}", rng.i16(..)),
        |rng| format!("{:08x}", rng.u32(..)),
        |rng| format!("req-{:06x}", rng.u32(..1 << 24)),
        |rng| format!("10.0.{}.{}:{}", rng.u8(..), rng.u8(..), rng.u16(..)),
        |rng| [(); 6].map(|()| format!("{:02x}", rng.u8(..))).join(":"),
        |rng| [8, 4, 4, 4, 12].map(|n| (0..n).map(|_| rng.digit(16)).collect::<String>()).join("-"),
        |rng| (0..20).map(|_| rng.alphanumeric()).collect(),
        |rng| format!("token={}", (0..8).map(|_| rng.alphanumeric()).collect::<String>()),
        |rng| format!("/srv/{}/{}.db", word(rng.usize(..)), word(rng.usize(..))),
        |rng| format!("{} {:2} 10:00:00", ["Mon Jan", "Tue Feb"][rng.usize(..2)], rng.u8(1..29)),
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    for make in makers {
        let lines: Vec<_> =
            (0..3000).map(|_| format!("ERROR lost {} again", make(&mut rng))).collect();
        assert_eq!(counts(&lines), [3000], "{}", lines[0]);
    }
}

#[test]
fn what_happened_stays_distinct() {
    for (one, other) in [
        ("timeout talking to db", "timeout talking to cache"),
        ("timeout talking to db01:5432", "timeout talking to cache01:6379"),
        (r#""GET /a HTTP/1.1" 502 17"#, r#""GET /a HTTP/1.1" 503 17"#),
        (r#"{"status":200}"#, r#"{"status":404}"#),
        ("exit code 1", "exit code 137"),
        ("found 0 errors", "found 2 errors"),
        ("cannot open '/etc/a'", "cannot open '/etc/b'"),
    ] {
        assert_eq!(counts([one, other, one]), [1, 2], "{one}");
    }
}

#[test]
fn a_dominant_value_is_told_apart_from_many_others() {
    let path = |n: usize| if n.is_multiple_of(3) { word(n) } else { "config".to_owned() };
    let text =
        rendered((0..300).map(|n| format!("cannot open /etc/{}\n", path(n))).collect::<String>());
    let expected = [
        "[200 times, lines 2-300] cannot open /etc/config",
        "[100 times, lines 1-298, values vary] cannot open /etc/gagaga",
    ];
    assert_eq!(section(&text, "Errors"), expected);
}
