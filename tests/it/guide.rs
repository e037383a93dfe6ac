//! Types the screens of `docs/guide.md` into a shell that has no hooks yet, and expects each of their lines.

use regex::Regex;

use crate::support::shell::Setup;
use crate::support::terminal::CTRL_G;

crate::in_each_shell!(the_guide_holds_word_for_word);

fn the_guide_holds_word_for_word(mut setup: Setup) {
    setup.columns = 100;
    let mut command = setup.command();
    command.env_remove("OPENAI_BASE_URL").env_remove("OPENAI_API_KEY").env_remove("OPENAI_MODEL");
    command.env("SHELL", &setup.program);
    let file = format!("../home/{}", setup.pick(".bashrc", ".zshrc", ".config/fish/config.fish"));
    setup.world.write(&file, setup.world.read(&file).lines().next().unwrap());
    let shell = setup.start_as(command);

    let screens = include_str!("../../docs/guide.md").split("```console\n").skip(1);
    let lines: Vec<_> = screens.flat_map(|it| it.split("```").next().unwrap().lines()).collect();
    assert!(lines.len() > 30);
    // The rows that have been seen, and the one in which the latest key was pressed.
    let (mut seen, mut pressed) = (0, None);
    for line in lines {
        let (text, keys) =
            line.split_once('⟨').map_or((line, "Enter⟩"), |(text, keys)| (text.trim_end(), keys));
        if let Some(typed) = text.strip_prefix('$').map(str::trim) {
            shell.wait("a new prompt", |view| Some(view.row()) > pressed);
            let is_there = line.ends_with("⟨Enter⟩");
            shell.wait_for_line(if is_there { typed } else { "" });
            shell.send(if is_there { "" } else { typed });
            shell.wait_for_line(typed);
            seen = shell.text().lines().count();
        } else {
            let pieces: Vec<_> = text.split('…').map(regex::escape).collect();
            let wanted = Regex::new(&format!("^{} *$", pieces.join(".*"))).unwrap();
            let place =
                |screen: String| screen.lines().skip(seen).position(|row| wanted.is_match(row));
            shell.wait(line, |view| place(view.text()).is_some());
            seen += place(shell.text()).unwrap() + 1;
        }
        if line.starts_with('$') || line.contains('⟨') {
            pressed = Some(shell.look(|view| view.row()));
            shell.send(&keys.replace("Ctrl-G⟩", CTRL_G).replace("Enter⟩", "\r").replace(", ", ""));
        }
    }
}
