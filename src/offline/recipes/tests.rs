use super::*;
use crate::review::risk::Level;

fn system(dialect: Dialect) -> System<'static> {
    System {
        dialect,
        is_bsd: false,
        has_program: &|_| true,
        version_control_below: &|_| Vec::new(),
    }
}

fn example(slot: &Slot, index: usize) -> String {
    match slot.kind.name() {
        "path" => format!("some/where{index}"),
        "file" | "textfile" => format!("some/thing{index}.x"),
        "folder" => format!("some/where{index}/"),
        "filename" => format!("a{index}.txt"),
        "glob" => "*.log".into(),
        "extension" => ".py".into(),
        "size" => "5MB".into(),
        "age" => "3 days".into(),
        "port" => format!("808{index}"),
        "mode" => "u+x".into(),
        "host" => format!("box{index}.example"),
        "url" => "https://example.com/x".into(),
        "remote" => "box:/srv".into(),
        "service" => "nginx".into(),
        "branch" => "main".into(),
        "number" => format!("{}", 3 + index),
        "text" => format!("'some text {index}'"),
        _ => format!("wombat{index}"),
    }
}

/// Each `ask` line as a request, once for each of its choices.
fn requests(recipe: &Recipe) -> Vec<String> {
    let mut requests = Vec::new();
    for ask in &recipe.asks {
        let filled = recipe.slots.iter().enumerate().fold(ask.to_string(), |ask, (index, slot)| {
            ask.replace(&format!("{{{}}}", slot.name), &example(slot, index))
        });
        let words: Vec<Vec<_>> = filled
            .split(' ')
            .map(|word| word.trim_start_matches('?').split('|').collect())
            .collect();
        for choice in 0..words.iter().map(Vec::len).max().unwrap_or(1) {
            requests.push(
                words
                    .iter()
                    .map(|choices| choices[choice % choices.len()])
                    .collect::<Vec<_>>()
                    .join(" "),
            );
        }
    }
    requests
}

#[test]
fn each_phrasing_finds_its_recipe() {
    let (library, notebooks) = (Library::new(&[]), Vec::from_iter(store::built_in()));
    let faults = notebooks.iter().flat_map(|notebook| &notebook.faults);
    let mut faults: Vec<_> = faults.map(|fault| fault.message.clone()).collect();
    let all = Vec::from_iter(notebooks.iter().flat_map(Notebook::listed));
    for listed in &all {
        let twins = all.iter().filter(|other| other.recipe.id == listed.recipe.id).count();
        if twins > 1 || listed.recipe.does.is_empty() {
            faults.push(format!("{} needs an id of its own, and a `does` line", listed.name()));
        }
        for request in requests(listed.recipe) {
            let found =
                library.answer(&request, &system(Dialect::Bash)).map(|answer| answer.source);
            if found != Some(listed.name()) {
                faults.push(format!("{}: \"{request}\" finds {found:?}", listed.name()));
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

fn answers<const N: usize>(requests: [&str; N]) -> [String; N] {
    let library = Library::new(&[]);
    requests.map(|request| {
        library
            .answer(request, &system(Dialect::Bash))
            .map_or("none".into(), |answer| answer.command)
    })
}

#[test]
fn conditions_and_actions_compose() {
    let cases = [
        ("find files larger than 100 MB", "find . -type f -size +100000000c"),
        ("count the python files under ./src", "find ./src -type f -name '*.py' | wc -l"),
        (
            "Delete *.tmp and *.bak files in /var/app older than 2 weeks.",
            r"find /var/app -type f \( -name '*.tmp' -o -name '*.bak' \) -mmin +20160 ! -path '*/.git/*' -delete",
        ),
        (
            "files owned by bob not modified in the last 90 minutes",
            "find . -type f -user bob ! -mmin -90",
        ),
        (
            "the 3 largest log files in ~/app, except 'a b.log'",
            "find ~/app -type f -name '*.log' ! -name 'a b.log' -exec du -b {} + | sort -nr | head -n 3",
        ),
        (
            "copy .pdf files containing \"it's\" to /mnt/usb",
            r"find . -type f -name '*.pdf' -exec grep -qF -e 'it'\''s' {} \; -exec cp -R {} /mnt/usb/ \;",
        ),
        (
            "empty folders in /srv/www, without subfolders",
            "find /srv/www -maxdepth 1 -type d -empty",
        ),
        (
            "set the permissions of all shell scripts in /opt/bin to 750",
            "find /opt/bin -type f -name '*.sh' ! -path '*/.git/*' -exec chmod 750 {} +",
        ),
        (
            "md5 of each hiden file between 1 KB and 1.5 MB",
            "find . -mindepth 1 -type f -name '.*' ! -size -1000c ! -size +1500000c -exec md5sum {} +",
        ),
    ];
    assert_eq!(answers(cases.map(|(request, _)| request)), cases.map(|(_, command)| command));
}

#[test]
fn what_is_not_accounted_for_gets_no_answer() {
    let requests = [
        "find files larger than 100 MB and email them to me",
        "find files larger than 100 MB or older than 3 days",
        "delete files",
        "do not delete the log files in /var/app",
        "delete the log files in /var/app unless they are open",
        "show the last 5 lines of a.txt in red",
        "count the lines of a.txt then delete it",
        "show my stashed local changes and push them",
        "is the nginx service stopped by a timer",
        "找到大文件",
        "delete the files a.txt and b.txt and c.txt and d.txt",
        "count the words of a.txt and b.txt and c.txt and d.txt",
    ];
    assert_eq!(answers(requests), ["none"; 12]);
}

#[test]
fn a_chinese_sentence_is_no_value_but_a_chinese_name_is() {
    let cases = [
        ("把a.mov嘎成mp4", "none"),
        ("删除/srv/旧的日志", "none"),
        ("grep 怎么跳过 a.txt", "none"),
        ("show 报告.txt", "cat 报告.txt"),
        ("create a folder called 报告", "mkdir 报告"),
    ];
    assert_eq!(answers(cases.map(|(request, _)| request)), cases.map(|(_, command)| command));
}

#[test]
fn order_and_formats_and_small_words_count() {
    let cases = [
        ("convert spaces to tabs in a.txt", "unexpand -a a.txt"),
        ("convert tabs to spaces in a.txt", "expand a.txt"),
        ("list the contents of x.tar.gz", "tar -tf x.tar.gz"),
        ("second column of x.csv", "cut -d , -f 2 x.csv"),
        ("remove the directory /tmp/x and its contents", "rm -r /tmp/x"),
        ("remove the empty directory /tmp/x", "none"),
        ("list my processes", "ps -u \"$(whoami)\""),
        ("extract the archive /b/a.tar.gz into /srv/www", "tar -xf /b/a.tar.gz -C /srv/www"),
        ("files under /no/dir whose names begin with 'a_'", "find /no/dir -type f -name 'a_*'"),
        ("md5 of every file under /no/dir", "find /no/dir -type f -exec md5sum {} +"),
        ("what's inside old.tar.bz2", "none"),
        ("find config.yaml in /etc", "find /etc -name config.yaml"),
    ];
    assert_eq!(answers(cases.map(|(request, _)| request)), cases.map(|(_, command)| command));
}

/// Requests whose words a changing recipe shares, each with what it must get.
#[test]
fn what_changes_things_is_read_closely() {
    let library = Library::new(&[]);
    let is_wrong = |(request, expected): &(&str, &str)| {
        let answer = library.answer(request, &system(Dialect::Bash));
        let got = answer.as_ref().map_or("none", |answer| &answer.command);
        let is_right = match *expected {
            "harmless" => answer
                .as_ref()
                .is_none_or(|answer| answer.level(&system(Dialect::Bash)) == Level::Read),
            _ => got == *expected,
        };
        (!is_right).then(|| format!("{request} => {got}"))
    };
    let lines = include_str!("close-readings.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let cases: Vec<_> =
        lines.map(|line| line.split_once(" => ").unwrap_or((line, "harmless"))).collect();
    let faults: Vec<_> = cases.iter().filter_map(is_wrong).collect();
    assert!(cases.len() > 100 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_users_words_do_not_change_the_built_in_recipes() {
    let text = "recipe r\nask frob a.txt and report.log\nrun true\n";
    for name in ["mine", store::MEMORY] {
        let own = Notebook::new(name, Some("own.notebook".into()), text.into());
        let answer =
            Library::new(&[own]).answer("count the lines of a.txt", &system(Dialect::Bash));
        assert_eq!(
            answer.map(|answer| answer.command),
            Some(answers(["count the lines of a.txt"])[0].clone())
        );
    }
}

#[test]
fn a_slip_in_a_recipe_is_named() {
    for (lines, cause) in [
        ("ask go {folder}\nrun cd {foldr}", "does not use `{folder}`"),
        ("ask go {folder}\nrun cp {file} {folder}", "`{file}` in its command, but in no `ask`"),
        ("ask go {folder}\nrun cd {folder.days}", "a folder has no such form"),
        ("ask go\nrun\u{a0}cd", "no-break spaces"),
        ("ask go\nrun cd\nrecipie next\nask x\nrun y", "did you mean `recipe`?"),
    ] {
        let notebook = Notebook::new("own", None, format!("recipe r\n{lines}"));
        assert!(notebook.faults[0].message.contains(cause), "{}", notebook.faults[0].message);
        assert_eq!(notebook.recipes.len(), usize::from(lines.contains("recipie")));
    }
}

const OWN: &str = "# mine\nrecipe ship\n  slot from path\n  slot to host\n  slot count number 2\n  ask ship {from} to {to}\n  ask ship {from} to {to} {count} times\n\
    \x20 run  missing {from}\n  run  send -n {count} {from} \"at {to}\" '{from}' {x} ${from}\n  fish send-fish {from}\n\n# note\nrecipe broken\n  ask x\n  rnu y\n";

#[test]
fn the_users_recipes_fill_and_quote_their_slots() {
    let notebooks = [Notebook::new("mine", Some("mine.notebook".into()), OWN.into())];
    assert_eq!(
        notebooks[0].faults[0].message,
        "mine.notebook, line 15: there is no key `rnu`; did you mean `run`?"
    );
    let library = Library::new(&notebooks);
    let answer = |request, dialect| {
        library
            .answer(request, &System { has_program: &|name| name != "missing", ..system(dialect) })
            .map(|answer| answer.command)
    };
    assert_eq!(
        answer("please ship a.txt to box.lan", Dialect::Bash).unwrap(),
        "send -n 2 a.txt \"at box.lan\" 'a.txt' {x} ${from}"
    );
    assert_eq!(
        answer("to b.lan ship \"it's $HOME\" five times", Dialect::Zsh).unwrap(),
        r#"send -n 5 'it'\''s $HOME' "at b.lan" 'it'\''s $HOME' {x} ${from}"#
    );
    assert_eq!(answer("ship ~/a.txt to b.lan", Dialect::Fish).unwrap(), "send-fish ~/a.txt");
    assert_eq!(answer("ship '-rf' to b.lan", Dialect::Bash), None);
}

#[test]
fn adding_and_removing_leave_the_rest_as_it_was() {
    let (text, id) = store::with(OWN, "Ship it!", "a <<E\n  b\n\nE", "run").unwrap();
    let notebook = Notebook::new("mine", None, text);
    assert_eq!(
        (id.as_str(), &*notebook.recipes[1].forms[0].template),
        ("ship-it", "a <<E\n  b\n\nE")
    );
    assert_eq!(store::without(&notebook, |recipe| recipe.id == id).trim_end(), OWN.trim_end());
    assert!(store::without(&notebook, |_| true).starts_with("# mine\n# note\nrecipe broken\n"));
}

#[test]
fn no_request_or_notebook_panics() {
    let words: Vec<_> = "files not in larger than 5 MB days '*.c' . delete to {path} {x.y} recipe\nask\nrun\nslot\nmore\n| ? “ ' 中 - ( )".split(' ').collect();
    let (mut rng, library, mut answered) = (fastrand::Rng::with_seed(6), Library::new(&[]), 0);
    for round in 0..600 {
        let mut text = (0..rng.usize(1..7))
            .map(|_| words[rng.usize(..words.len())])
            .collect::<Vec<_>>()
            .join(" ");
        text.extend((round % 3 == 0).then(|| crate::text::awkward(&mut rng)));
        answered += usize::from(library.answer(&text, &system(Dialect::Bash)).is_some());
        if round % 10 == 0 {
            let own = [Notebook::new("own", None, format!("recipe r\nask {text}\nrun {text}"))];
            Library::new(&own).answer(&text, &system(Dialect::Fish));
        }
    }
    assert!(answered > 0);
}
