use super::canvas::width;
use super::*;
use crate::text::escape;

const ANSWER: &str = r#"# Freeing space

Run `du -sh *` and **look closely**, as [the guide](https://example.com/du) says.

1. Find the files that take up the most room on the disk:
   - logs, which *usually* grow until they are rotated
   - [x] caches
2. Remove them:
   ```sh
   find . -name '*.log' -mtime +30 -print -delete
   ```

> 删除之前，请先确认这些文件已经不再需要了，否则无法恢复。

| Flag | Size | Meaning |
|:-:|--:|---|
| `-h` | 1 | Shows sizes that **people** can read easily |
| `a|b` | 200 | 管道 \| pipe |

---"#;

fn render_pieces(pieces: &[&str], columns: usize, has_colour: bool) -> String {
    let mut markdown = Markdown::new(Palette { has_colour });
    let shown: String = pieces.iter().map(|piece| markdown.push(piece, columns)).collect();
    shown + &markdown.finish(columns)
}

fn coloured(text: &str) -> String {
    let marked = render_pieces(&[text], 80, true).trim_end().replace("\x1b[0m", "»");
    marked.replace("m\x1b[", ";").replace("\x1b[", "«")
}

fn plain(text: &str, columns: usize) -> String {
    escape::strip(&render_pieces(&[text], columns, true))
}

fn screen(text: &str, columns: u16) -> String {
    let mut parser = vt100::Parser::new(99.try_into().unwrap(), columns.try_into().unwrap(), 0);
    parser.process(render_pieces(&[text], columns.into(), true).replace('\n', "\r\n").as_bytes());
    let rows: Vec<_> =
        parser.screen().rows(0, columns).map(|row| row.trim_end().to_owned()).collect();
    rows.join("\n").trim_end().to_owned()
}

#[test]
fn an_answer_at_80_columns() {
    let expected = "\
Freeing space

Run du -sh * and look closely, as the guide (https://example.com/du) says.

1. Find the files that take up the most room on the disk:
   ◦ logs, which usually grow until they are rotated
   [x] caches
2. Remove them:
─── sh
find . -name '*.log' -mtime +30 -print -delete
───

│ 删除之前，请先确认这些文件已经不再需要了，否则无法恢复。

Flag │ Size │ Meaning
─────┼──────┼────────────────────────────────────────
 -h  │    1 │ Shows sizes that people can read easily
a|b  │  200 │ 管道 | pipe

";
    assert_eq!(screen(ANSWER, 80), expected.to_owned() + &"─".repeat(80));
}

#[test]
fn an_answer_at_40_columns() {
    let expected = "\
Freeing space

Run du -sh * and look closely, as the
guide (https://example.com/du) says.

1. Find the files that take up the most
   room on the disk:
   ◦ logs, which usually grow until they
     are rotated
   [x] caches
2. Remove them:
─── sh
find . -name '*.log' -mtime +30 -print -
delete
───

│ 删除之前，请先确认这些文件已经不再需要
│ 了，否则无法恢复。

Flag │ Size │ Meaning
─────┼──────┼───────────────────────────
 -h  │    1 │ Shows sizes that people
     │      │ can read easily
a|b  │  200 │ 管道 | pipe

";
    assert_eq!(screen(ANSWER, 40), expected.to_owned() + &"─".repeat(40));
}

#[test]
fn shell_text_comes_out_as_written() {
    let lines = r#"*.log
rm *.a *.b
snake_case_name and _private_name
__init__.py, __main__ and __pycache__/
2 * 3 * 4 and 2*3*4 and 2**3**4 and 长*宽*高
a|b
| sort | uniq
<file> &amp; <b>
C:\dir C:\dir\_old C:\*.txt \\host\share
find . \( -name \*.a -o -name \*b\* \) -exec rm {} \;
find . -name *foo* -o -name '*bar*'
expr 2 \* 3; grep 'a\|b\.\[x\]' \$HOME \
~/x ~/y
#!/bin/sh
#include <stdio.h>
an unclosed ** or **this
an unclosed ` tick
ls **/*.rs src/**/*.c **/build/** *test*.py *a.*
f(*args, **kwargs) and int *a, *b
[ -f x ] && echo ${a[0]} h[k](a.b) [0-9](.*)
>file
>> file
>>> 1 + 1
+ set -x
* * * * *
* * * * * backup
* */2 * * * backup
-rf --force
~~~^^^
1.5 times  as   much
https://example.com/_a_/*b*/__c__
    * indented **code**"#;
    for line in lines.lines() {
        assert_eq!(coloured(line), line);
    }
}

#[test]
fn spans_are_styled() {
    for (text, expected) in [
        ("**a** *b* _c_ ~~d~~ `e`", "«1ma» «3mb» «3mc» «9md» «36me»"),
        ("***a*** __b c__", "«1;3ma» «1mb»«1m »«1mc»"),
        ("**a *b***", "«1ma»«1m »«1;3mb»"),
        ("***a** b*", "«1;3ma»«3m »«3mb»"),
        ("**`*.a`**, **-v**.", "«1;36m*.a», «1m-v»."),
        ("**r**ecursive, **a or x**y", "«1mr»ecursive, **a or x**y"),
        ("**rm *.a**", "«1mrm»«1m »«1m*.a»"),
        ("请**看：**这", "请«1m看：»这"),
        ("`` a`b `` `\\`", "«36ma`b» «36m\\»"),
        ("[a](http://b/c_(d)) ![e](f.png)", "a («4mhttp://b/c_(d)») e («4mf.png»)"),
        (r"\*a\* \*\*b\*\* c\_d \`e\`", "*a* **b** c_d `e`"),
        ("\\# a\n1\\. b\n\\- c", "# a\n1. b\n- c"),
        ("### a `b`", "«1ma»«1m »«1;36mb»"),
    ] {
        assert_eq!(coloured(text), expected);
    }
}

#[test]
fn code_is_highlighted() {
    for (language, code, expected) in [
        (
            "sh",
            "if ls -l $a 'b' 2 x#y # c",
            "«35mif» ls «33m-l» «36m$a» «32m'b'» «36m2» x#y «2m# c»",
        ),
        ("py", "'''a\nb''' or 1", "«32m'''a»\n«32mb'''» «35mor» «36m1»"),
        ("C", "/* a\n*/ \"\\\"\"", "«2m/* a»\n«2m*/» «32m\"\\\"\"»"),
        ("diff", "-a\n+b\n c", "«31m-a»\n«32m+b»\n c"),
        ("unknown", "if **a**", "if **a**"),
    ] {
        let shown = coloured(&format!("```{language}\n{code}"));
        assert_eq!(shown.split_once('\n').unwrap().1, expected);
    }
}

#[test]
fn code_can_be_copied() {
    assert_eq!(
        plain("- a\n  ~~~\n  b:\n  \tc\n\n  ```\n  ~~~", 40),
        "• a\n───\nb:\n\tc\n\n```\n───\n"
    );
    assert_eq!(plain("> ```\n>   a\n> > b\nc", 40), "───\n  a\n> b\nc\n");
    for words in [20, 2000] {
        let code = "ls *中* ".repeat(words) + "x";
        for text in [format!("- Run `{code}` now"), format!("```sh\n{code}\n```")] {
            assert!(plain(&text, 40).contains(&code));
        }
    }
    let address = format!("https://example.com/{}", "中文-a/".repeat(20));
    for text in [format!("见{address}。"), format!("see [this]({address})")] {
        assert!(plain(&text, 40).contains(&address));
    }
}

#[test]
fn quotes_and_lists_nest() {
    let text = "> - a\n>   b\n>> c\n\n10. d\n\n    > e\n\n    f\n- [ ] g\nh";
    assert_eq!(plain(text, 40), "│ ◦ a\n│   b\n│ │ c\n\n10. d\n\n    │ e\n\n    f\n[ ] g\nh\n");
    let deep: String = (0..40).map(|depth| "  ".repeat(depth) + "- some more words\n").collect();
    assert!(plain(&deep, 40).lines().all(|row| width(row) <= 40));
}

#[test]
fn a_table_that_cannot_fit_becomes_blocks() {
    let text = "|Path|Use|\n|-|-|\n|/var/lib/docker/overlay2/layers|Holds the layers of images and of containers|\n|b|c|extra|";
    let expected = "\
Path: /var/lib/docker/overlay2/layers
Use: Holds the layers of images and of
  containers

Path: b
Use: c
extra";
    assert_eq!(screen(text, 40), expected);
}

#[test]
fn a_long_table_is_drawn_before_it_ends() {
    let mut markdown = Markdown::new(Palette { has_colour: false });
    assert_eq!(markdown.push("|a|b|\n|-|-|\n|1|2|\n", 40), "");
    assert_eq!(markdown.push(&"|1|2|\n".repeat(60), 40).lines().count(), 63);
    assert_eq!(markdown.push("|3|4|\n|wider|5|\n", 40), "3 │ 4\na: wider\nb: 5\n");
}

#[test]
fn graphemes_stay_whole_and_punctuation_starts_no_row() {
    for emoji in ["👨‍👩‍👧", "❤️", "🇨🇳", "👍🏽"] {
        assert_eq!(plain(&emoji.repeat(21), 40), format!("{}\n{emoji}\n", emoji.repeat(20)));
    }
    let text = "他说：“好。”然后（用 `ls` ）看了 word ，**很好**！再见……".repeat(5);
    for columns in 12..=41 {
        for row in plain(&text, columns).lines() {
            assert!(!row.starts_with(['：', '。', '”', '）', '，', '！', '…']), "{row}");
            assert!(width(row) <= columns && !row.ends_with(['（', '“']), "{row}");
        }
    }
}

#[test]
fn only_what_is_undecided_is_held() {
    let mut markdown = Markdown::new(Palette { has_colour: false });
    for (piece, shown) in [
        ("-", ""),
        (" one tw", "• one"),
        ("o *.log **bo", " two *.log"),
        ("ld** 中文", " bold 中"),
        ("字\n```\nls", "文字\n```\n"),
        (" -l\n", "ls -l\n"),
    ] {
        assert_eq!(markdown.push(piece, 80), shown);
    }
}

#[test]
fn a_new_width_applies_at_once() {
    let mut markdown = Markdown::new(Palette { has_colour: false });
    assert_eq!(markdown.push("one two ", 80), "one two");
    assert_eq!(markdown.push("three four\n", 10), "\nthree four\n");
}

#[test]
fn without_colours_the_marks_that_carry_meaning_stay() {
    let shown = render_pieces(&["## a\n- **b** `c` ~~d~~\n```sh\nls -l\n```"], 80, false);
    assert_eq!(shown, "## a\n• b `c` ~~d~~\n```sh\nls -l\n```\n");
}

#[test]
fn huge_lines_are_not_held() {
    let starts = ["", "`", "**", "[", "|", "```\n", "```", "> ```\n"];
    let units = ["a", "a ", "中", "*", "`", "[", "*a ", "> ", "1. ", "\u{301}", "\\*", "-"];
    let small = starts.iter().flat_map(|start| units.map(|unit| (*start, unit, 6000)));
    for (start, unit, bytes) in small.chain([("**", "word ", 1 << 20)]) {
        let mut markdown = Markdown::new(Palette { has_colour: false });
        markdown.push(&(start.to_owned() + &unit.repeat(bytes / unit.len())), 80);
        assert!(markdown.finish(80).len() < 2048, "{start:?} {unit:?}");
    }
}

#[test]
fn any_text_in_any_pieces_is_drawn_the_same_and_loses_nothing() {
    let parts: Vec<_> = "\n¦\n¦\n¦\n\n¦ ¦ ¦ ¦  ¦\t¦*¦**¦_¦__¦~~¦`¦```¦\n```sh\n¦\n~~~py\n¦\\¦\\*¦|¦\n| ¦\
        \n|h|i|\n|-|:-:|\n|¦\n- ¦\n  - ¦\n12. ¦\n> ¦>¦\n# ¦[x] ¦[¦]¦](http://u.v)¦(¦)¦!¦---¦.¦/¦'¦\"¦\
        $¦#¦word¦a¦7¦é¦中文¦，¦（¦👨‍👩‍👧¦❤️¦\u{301}¦\u{3000}¦several more words "
        .split('¦')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: String =
            (0..random.usize(..60)).map(|_| parts[random.usize(..parts.len())]).collect();
        let (columns, has_colour) = ([1, 7, 40, 80][random.usize(..4)], random.bool());
        let whole = render_pieces(&[&text], columns, has_colour);
        let pieces: Vec<_> = text.split_inclusive(|_| random.bool()).collect();
        assert_eq!(render_pieces(&pieces, columns, has_colour), whole, "{text:?}");

        let shown = escape::strip_colours(&whole);
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{text:?}");
        // Counted, since a table's wrapped cells change the order.
        for c in text.chars().filter(|c| c.is_alphanumeric()) {
            assert!(shown.matches(c).count() >= text.matches(c).count(), "{c} of {text:?}");
        }
    }
}
