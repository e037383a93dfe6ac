use super::{rendered, section};

/// The errors of a log in which `trace` comes twice, far from either end.
fn errors(trace: &str) -> Vec<String> {
    let quiet = "INFO ok\n".repeat(100);
    let text = rendered([quiet.as_str(); 3].join(&format!("{trace}\n")));
    section(&text, "Errors").into_iter().map(str::to_owned).collect()
}

#[test]
fn each_kind_of_trace_stays_under_its_head() {
    for trace in [
        "ERROR job died\nTraceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\nKeyError: 'a'\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  File \"a.py\", line 3, in f\napp.Gone: b",
        "ERROR job died\njava.lang.IllegalStateException: a\n\tat a.B.c(B.java:1)\nCaused by: java.io.IOException: b\n\tat a.D.e(D.kt:2)\n\t... 9 more",
        "TypeError: a is not a function\n    at f (/app/a.js:1:2)\n    at /app/b.js:3:4",
        "panic: nil map\n\ngoroutine 1 [running]:\nmain.(*A).b(0x1, 0x2)\n\t/app/a.go:9 +0x1d\ncreated by main.main",
        "thread 'main' panicked at src/a.rs:2:5:\nno value\nstack backtrace:\n   0: a::b\n             at ./src/a.rs:2:5",
        "error[E0308]: mismatched types\n  --> src/a.rs:12:5\n   |\n12 |     panic!()\n   |     ^ here\n   = note: why",
        "a.c:3:5: error: too few arguments\n    3 |   f();\n      |   ^\na.c:1:6: note: declared here\n    1 | void f(int);",
    ] {
        let errors = errors(trace);
        let mut lines = trace.lines().filter(|line| !line.is_empty());
        let last = 201 + trace.lines().count();
        assert_eq!(errors[0], format!("[2 times, lines 101-{last}] {}", lines.next().unwrap()));
        let rest: Vec<_> = lines.map(|line| format!("    {line}")).collect();
        assert_eq!(errors[1..=rest.len()], rest);
    }
}

#[test]
fn a_deep_trace_keeps_its_ends_and_its_exception() {
    let frames: String = (0..500).map(|n| format!("  File \"a.py\", line {n}, in f\n")).collect();
    let errors = errors(&format!("Traceback (most recent call last):\n{frames}KeyboardInterrupt"));
    assert_eq!(errors[0], "[2 times, lines 602-1204] KeyboardInterrupt");
    assert_eq!(
        errors[1..3],
        ["    in full, from line 101:", "    Traceback (most recent call last):"]
    );
    assert_eq!(errors[8], "      … 491 lines");
    assert_eq!(errors[12..], ["      File \"a.py\", line 499, in f", "    KeyboardInterrupt"]);
}

#[test]
fn an_indented_line_is_still_judged() {
    assert_eq!(errors("ERROR a\n  FATAL b")[0], "[2 times, lines 102-204] FATAL b");
}
