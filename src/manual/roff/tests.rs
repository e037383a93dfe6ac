use crate::manual::{Page, Value, help};

fn page(source: &str) -> Page {
    Page::new("x(1)".into(), super::read(source))
}

/// An option's meaning, and then its value if it takes one.
fn option(page: &Page, name: &str) -> String {
    let entry = page.option(name).unwrap_or_else(|| panic!("{name} is missing"));
    let meaning = entry.line.and_then(|tag| page.meaning(tag)).unwrap_or_default();
    match entry.value {
        Value::None => meaning,
        Value::Optional(value) => format!("{meaning} ?{value}"),
        Value::Required(value) => format!("{meaning} ={value}"),
    }
}

#[test]
fn each_generators_way_of_listing_options_is_read() {
    for body in [
        ".TP\n\\fB\\-w\\fR, \\fB\\-\\-width\\fR=\\fI\\,COLS\\/\\fR\nSet the width.\n",
        ".TP 4\n.BI \\-w \" COLS\" \"\\fR,\\fP \\-\\^\\-width=\" COLS\nSet the\n.I width.\n",
        ".TP\n.B \\-w\\c\n.I \" COLS\"\n.TQ\n.BI \\-\\-width= COLS\nSet the width.\n",
        ".PP\n\\-w <COLS>, \\-\\-width=<COLS>\n.RS 4\nSet the width\\&.\n.RE\n",
        ".IP \"\\fB\\-w\\fR \\fICOLS\\fR\" 4\n.IX Item \"-w\"\n.PD 0\n.IP \"\\fB\\-\\-width=\\fR\\fICOLS\\fR\" 4\n.PD\nSet the width.\n",
        ".HP\n\\fB\\-w\\fR, \\fB\\-\\-width\\fR=COLS\n.IP\nSet the width.\n",
        ".IP \"\\[ci]\" 4\n\\fB\\-w\\fR/\\fB\\-\\-width COLS\\fR:\n.IP\nSet the width\\.\n",
        ".PP\n\\fB-w\\fP, \\fB--width\\fP=COLS\n\tSet the width.\n",
        ".SS \"\\-w, \\-\\-width COLS\"\nSet the width.\n",
        ".nf\n  \\-w, \\-\\-width=COLS   Set the width.\n.fi\n",
        ".ie n \\{\\\n.ds W width\n.\\}\n.el .ds W no\n.de XX\n.TP\n..\n.TP\n\\-w, \\-\\-\\*W=COLS\nSet the \\*W.\n",
        ".Bl -tag -width Ds\n.It Fl w Ar COLS , Fl Fl width Ns = Ns Ar COLS\nSet the\n.Em width .\n.El\n",
        ".Bl -tag\n.It Xo\n.Fl w , Fl -width\n.Ar COLS\n.Xc\nSet the width.\n.El\n",
    ] {
        let page = page(&format!(".TH X 1\n.SH NAME\nx \\- does things\n.SH OPTIONS\n{body}"));
        assert_eq!(page.summary().as_deref(), Some("does things"));
        for name in ["-w", "--width"] {
            assert_eq!(option(&page, name), "Set the width. =COLS", "{body}");
        }
    }
}

#[test]
fn a_short_name_takes_the_long_ones_value_unless_it_stands_for_one() {
    let page = page(
        ".SH OPTIONS\n.TP\n-p, --style=slash\nA.\n.TP\n--style=WORD\nB.\n.TP\n-u, -U NUM, --unified[=NUM]\nC.\n\
         .TP\n-F, --classify[=WHEN]\nD.\n",
    );
    assert_eq!(
        ["-p", "-u", "-U", "-F", "--classify"].map(|name| option(&page, name)),
        ["A.", "C.", "C. =NUM", "D.", "D. ?WHEN"]
    );
}

#[test]
fn an_mdoc_subcommand_has_the_options_of_its_usage() {
    let page = page(
        ".Dd x\n.Sh NAME\n.Nm x\n.Nd does things\n.Sh COMMANDS\n.Bl -tag\n.It Xo Ic new-thing\n.Op Fl dP\n\
         .Op Fl s Ar name\n.Xc\n.D1 Pq alias: Ic new\nMakes a thing for\n.Nm .\nWith\n.Fl d ,\nit is detached.\n.El\n",
    );
    let part = page.subcommand("new").unwrap();
    assert_eq!(part.synopsis().collect::<Vec<_>>(), ["new-thing [-dP] [-s name]"]);
    assert_eq!(option(&part, "-s"), " =name");
    assert_eq!(part.mention("-d").as_deref(), Some("With -d, it is detached."));
    assert!(part.option("-P").is_some() && part.option("-x").is_none());
}

#[test]
fn a_page_that_admits_to_gaps_is_not_exhaustive() {
    let with =
        |sentence| page(&format!(".SH DESCRIPTION\n{sentence}\n.TP\n-a\nAll.\n")).is_exhaustive();
    assert!(with("It has options."));
    assert!(!with("Only the most useful options are listed here."));
    assert!(!page(".SH DESCRIPTION\nIt does things.\n").is_exhaustive());
}

#[test]
fn help_text_is_read_like_a_page() {
    let text = "Usage: x [OPTION]... FILE\nDo things\nto files.\n\n  -a, --all      show all\n                   of them\n\
                \x20 -n, --quiet\n                 say less\n      --debug    say more\n  -w, --width=COLS  set it\n";
    let page = Page::new("x --help".into(), help::read(text));
    assert_eq!(page.summary().as_deref(), Some("Do things to files."));
    assert_eq!(
        ["-a", "-n", "--debug", "-w"].map(|name| option(&page, name)),
        ["show all of them", "say less", "say more", "set it =COLS"]
    );
}

#[test]
fn no_page_panics_the_reader() {
    let pieces: Vec<_> = "\n.SH |\n.SS |\n.TP\n|\n.IP |\n.RS\n|\n.RE\n|\n.BR |\n.nf\n|\n.if |\n.ie n |\n.el |\n.de |\n..\n|\n.ds a |\
        \n.Sh |\n.It |\n.Bl\n|\n.El\n|\n.Nm |\n.Sm off\n|SYNOPSIS|OPTIONS|COMMANDS| Fl | Ar | Op | Xo | Xc | Ns |\\f|\\*a|\\(|\\[|\\s|\\c|\
        \\N|\\{|\\}|\\|-a|--b|--[no|=|[|]|(|)|, |  |\t|. |\"|'|(alias: |中|\n|a"
        .split('|')
        .collect();
    let mut rng = fastrand::Rng::with_seed(4);
    let mut with_options = 0;
    for _ in 0..3000 {
        let mut source: String =
            (0..rng.usize(..50)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        source.insert_str(
            source.floor_char_boundary(rng.usize(..200)),
            &crate::text::awkward(&mut rng),
        );
        for page in [page(&source), Page::new("x --help".into(), help::read(&source))] {
            let digest = page.digest("--b", 500);
            assert!(!digest.contains(|c: char| c.is_control() && c != '\n'), "{source:?}");
            assert!(page.options().iter().all(|entry| page.option(&entry.name).is_some()));
            with_options += usize::from(!page.options().is_empty());
            let _ =
                (page.mention("-a"), page.subcommand("a"), page.search("a"), page.is_exhaustive());
        }
    }
    assert!(with_options > 100, "{with_options}");
}

#[test]
fn strings_and_blocks_cannot_grow_without_bound() {
    let doubling = format!(".ds a xx\n{}\\*a\n", ".ds a \\*a\\*a\n".repeat(1000));
    assert!(super::read(&doubling)[0].text.len() <= 100);
    let deep = format!("{}{}x\n", ".RS\n".repeat(100_000), ".if n ".repeat(100_000));
    assert_eq!(super::read(&deep).len(), 1);
}
